"""Reading annotation files as they are.

Bytes become tables (`formats`), the tables' columns get roles (`platforms`, or else `evidence`), the roles give one
response per answer (`responses`), the files' responses are joined (`linking`, `merging`), and each question's become
its labels (`building`).
"""

from dashboard.reading.assemble import read_again, read_dataset
from dashboard.reading.doubt import Doubt
from dashboard.reading.options import ReadOptions

__all__ = ["Doubt", "ReadOptions", "read_again", "read_dataset"]
