import socket
import sys
from urllib.request import urlopen

import pytest

from tests.browser.driver import Server
from tests.command import crowdcore

PANEL = (sys.executable, "-m", "panel", "serve", "dashboard")
CROWDCORE = (sys.executable, "-m", "dashboard", "serve", "--no-browser")


@pytest.mark.skipif(sys.platform != "linux", reason="Only Linux answers on 127.0.0.2 without being set up to")
@pytest.mark.parametrize("command", [PANEL, CROWDCORE], ids=["panel", "crowdcore"])
@pytest.mark.parametrize(("flags", "reachable"), [((), False), (("--address", "0.0.0.0"), True)])
def test_the_server_keeps_to_one_address_unless_told_otherwise(tmp_path, command, flags, reachable):
    # A second loopback address stands in for the machine's other interfaces.
    with Server(tmp_path, *command, *flags) as server, socket.socket() as probe:
        assert (probe.connect_ex(("127.0.0.2", server.port)) == 0) == reachable


def test_serve_opens_the_files_that_it_is_given(tmp_path):
    (tmp_path / "pets.csv").write_text("item,annotator,label\n1,ann,cat\n1,bob,dog\n2,ann,cat\n")
    with Server(tmp_path, *CROWDCORE, tmp_path / "pets.csv") as server, urlopen(server.url, timeout=60) as page:
        assert b"<title>Crowdcore</title>" in page.read()
        assert "Traceback" not in server.log


def test_a_busy_port_gets_a_message():
    with socket.create_server(("127.0.0.1", 0)) as taken:
        result = crowdcore("serve", "--no-browser", "--port", taken.getsockname()[1])
    assert result.code == 2
    assert "Pass another with --port" in result.err
