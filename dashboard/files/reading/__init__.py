"""Reading annotation files as they are.

Bytes become tables (`formats`), the tables' columns get roles (`platforms`, `guess`), the roles give one response
per answer (`responses`), and one question's responses become a dataset (`assemble`).
"""

from dashboard.files.options import ReadOptions
from dashboard.files.reading.assemble import each_option, read_again, read_dataset
from dashboard.files.reading.doubt import Doubt

__all__ = ["Doubt", "ReadOptions", "each_option", "read_again", "read_dataset"]
