"""What can be dropped, for a page that has no files yet."""

import panel as pn

from dashboard.components.text import Text
from dashboard.views.data.parts import FRAMED, sample, section, side_by_side

_SHAPES = (
    ("A row for each label", "item,annotator,label", "photo 1,Ann,cat", "photo 1,Bob,dog", "photo 2,Ann,cat"),
    ("A column for each annotator", "item,Ann,Bob,Cy", "photo 1,cat,dog,cat", "photo 2,cat,,cat", "photo 3,dog,dog,"),
    ("A file or sheet for each annotator", "ann.csv,bob.csv", "id; label,id; label", "1; cat,1; dog", "2; cat,2; cat"),
    ("A survey, with a row for each person", "name,photo 1,photo 2", "Ann,cat,cat", "Bob,dog,cat", "Cy,cat,dog"),
    (
        "Ratings, and several questions",
        "text,rater,clear,correct",
        "essay 1,Ann,4,5",
        "essay 1,Bob,3,5",
        "essay 2,Ann,2,1",
    ),
    ("Choices between two", "left,right,judge,winner", "A,B,Ann,A", "B,C,Ann,tie", "A,C,Bob,C"),
)
_PLATFORMS = (
    "Drop an export as it is, from MTurk, Label Studio, Toloka, Prodigy, Appen, Zooniverse, Argilla, SageMaker Ground "
    "Truth, doccano, Google Forms or Qualtrics. Or drop a table in one of these shapes, under any column names."
)
_NEXT = (
    "This page then shows how the files were read, asks where that is not plain, and takes later batches and known "
    "answers. Nothing leaves this server."
)


def guide() -> pn.Column:
    cards = []
    for title, *lines in _SHAPES:
        headings, *rows = (line.split(",") for line in lines)
        cards.append(section(Text(title), sample(headings, rows), styles={**FRAMED, "height": "100%"}))
    heading = Text("What you can drop", "heading")
    return section(heading, Text(_PLATFORMS), side_by_side(*cards, least_width=290), Text(_NEXT, "hint"))
