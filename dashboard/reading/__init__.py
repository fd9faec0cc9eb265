"""Reading annotation files as they are.

Bytes become tables (`formats`), the tables' columns get roles (`platforms`, `guess`), the roles give one response
per answer (`responses`), and each question's responses become its labels (`assemble`).
"""

from dashboard.reading.assemble import read_again, read_dataset
from dashboard.reading.doubt import Doubt
from dashboard.reading.options import ReadOptions

__all__ = ["Doubt", "ReadOptions", "read_again", "read_dataset"]
