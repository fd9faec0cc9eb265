"""Checks that an installed Crowdcore runs both main subcommands and finds its samples. Run outside the checkout."""

import json
import socket
import subprocess
import sys
import time
from importlib.resources import files
from pathlib import Path
from urllib.request import urlopen

command = Path(sys.executable).with_name("crowdcore")
sample = files("sample_data") / "carcinoma.csv"
assert Path(str(sample)).is_relative_to(sys.prefix), f"{sample} is not the installed sample"
subprocess.run([command, "analyze", str(sample), "--out", "results"], check=True)
assert json.loads(Path("results/summary.json").read_text())["labels"] == 118 * 7

with socket.create_server(("127.0.0.1", 0)) as probe:
    port = probe.getsockname()[1]
with subprocess.Popen([command, "serve", "--no-browser", "--port", str(port)]) as server:
    try:
        for _ in range(600):
            with socket.socket() as probe:
                if server.poll() is not None or probe.connect_ex(("127.0.0.1", port)) == 0:
                    break
            time.sleep(0.1)
        # A page that cannot be built, for want of a sample or a script, is answered with an error.
        with urlopen(f"http://127.0.0.1:{port}/dashboard?sample=caries", timeout=60) as page:
            assert b"<title>Crowdcore</title>" in page.read()
    finally:
        server.kill()
