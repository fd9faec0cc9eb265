"""The columns that say which item a table's row is about."""

import pandas as pd

from crowdcore import Question
from crowdcore.arrays import IntArray

_LONGEST_TEXT = 400


def item_columns(question: Question, items: IntArray) -> pd.DataFrame:
    """Each item's id and, where the file has them, its text or else its image's address, unless that is the id."""
    columns = {"Item": [question.data.item_ids[item] for item in items]}
    if shown := question.item_text or question.item_image:
        texts = [shown[item][:_LONGEST_TEXT] for item in items]
        if texts != columns["Item"]:
            columns["Text" if question.item_text else "Image"] = texts
    return pd.DataFrame(columns)
