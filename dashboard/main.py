"""What `panel serve dashboard` runs, once for each browser tab."""

import sys
from pathlib import Path

# Makes the packages importable from a checkout in which nothing is installed.
ROOT = str(Path(__file__).resolve().parent.parent)
if ROOT not in sys.path:
    sys.path.append(ROOT)

from dashboard.app import create_app  # noqa: E402

create_app().servable()
