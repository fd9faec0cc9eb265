"""A `panel serve --setup` script that keeps writing the number of live workspaces to a file."""

import gc
import os
import threading
import time
from pathlib import Path


def keep_counting(target):
    while True:
        gc.collect()
        target.with_suffix(".new").write_text(str(sum(type(each).__name__ == "Workspace" for each in gc.get_objects())))
        target.with_suffix(".new").replace(target)
        time.sleep(2)


threading.Thread(target=keep_counting, args=[Path(os.environ["CROWDCORE_HOME"]) / "workspaces"], daemon=True).start()
