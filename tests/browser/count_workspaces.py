"""A `panel serve --setup` script that keeps writing the number of live workspaces to a file."""

import os
import threading
import time
import weakref
from pathlib import Path

from dashboard.state.workspace import Workspace

alive, start = weakref.WeakSet(), Workspace.start
Workspace.start = lambda workspace: (alive.add(workspace), start(workspace))


def keep_counting(target):
    while True:
        target.with_suffix(".new").write_text(str(len(alive)))
        target.with_suffix(".new").replace(target)
        time.sleep(0.5)


threading.Thread(target=keep_counting, args=[Path(os.environ["CROWDCORE_HOME"]) / "workspaces"], daemon=True).start()
