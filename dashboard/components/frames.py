"""Making a table's frame ready for the page."""

from collections.abc import Mapping, Sequence
from typing import Any

import pandas as pd


def headed(columns: Mapping[str, Any], headings: Mapping[str, str]) -> pd.DataFrame:
    """Those of a table's columns that have a heading, under it and in its order."""
    return pd.DataFrame({heading: columns[name] for name, heading in headings.items() if name in columns})


def matching(frame: pd.DataFrame, sought: str, columns: Sequence[str] = ("Item", "Text")) -> pd.DataFrame:
    """The rows that hold what is sought in one of these columns, in any letter case."""
    if not (sought := sought.strip()) or frame.empty:
        return frame
    texts = frame[frame.columns.intersection(columns)].astype(str)
    return frame[texts.apply(lambda text: text.str.contains(sought, case=False, regex=False)).any(axis=1)]
