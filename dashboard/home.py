"""Where Crowdcore keeps files of its own: downloaded datasets and autosaved projects."""

import os
from pathlib import Path


def home() -> Path:
    return Path(os.environ.get("CROWDCORE_HOME") or Path.home() / ".crowdcore")
