"""The choices about reading that apply to all the files at once."""

from typing import Any

import param

from crowdcore import Question
from dashboard.components.controls import Choice, NumberField, Toggle
from dashboard.reading.dataset import Dataset
from dashboard.reading.options import ALL_SHEETS
from dashboard.views.data.intake import Intake
from dashboard.views.data.parts import Buttons

_AUTOMATIC = "Automatic"
_REPEATS = {
    "The last counts": "last",
    "The first counts": "first",
    "The most frequent counts": "majority",
    "None counts if they differ": "drop",
}
_KNOWN_USES = {"Gold: the fit uses them": "gold", "Truth: they only score it": "truth", "Not used": "unused"}
_ENCODINGS = {
    "Unicode or Western": "",
    "Central European": "cp1250",
    "Cyrillic": "cp1251",
    "Greek": "cp1253",
    "Turkish": "cp1254",
    "Hebrew": "cp1255",
    "Arabic": "cp1256",
    "Baltic": "cp1257",
    "Thai": "cp874",
    "Japanese": "cp932",
    "Chinese, simplified": "gb18030",
    "Chinese, traditional": "cp950",
    "Korean": "cp949",
    "Mac, Western": "mac_roman",
}


class ReadingSidebar(param.Parameterized):
    """Each parameter is the field of `ReadOptions` of its name."""

    sheet = param.String(label="Sheet", doc="Take all sheets if each holds one annotator, or one batch.")
    repeats = param.String(
        "last", label="Repeated labels", doc="An annotator has one vote per item, however many rows they have for it."
    )
    positive = param.String(label="Positive class", doc='The class that counts as "yes" in the ROC map and in AUC.')
    ordered = param.Boolean(
        None,
        allow_None=True,
        label="The classes are a scale",
        doc="On a scale, such as one to five stars, a near miss counts as partial agreement.",
    )
    merge_spellings = param.Boolean(
        True, label="Merge spellings", doc='Take "Cat" and "cat" as one label, and so "1" and "1.0".'
    )
    known_as = param.String(
        label="Known answers in the files",
        doc="Gold improves the labels and the verdicts. Truth is kept from the fit, and measures its accuracy.",
    )
    header_row = param.Integer(
        None, bounds=(0, None), label="Header row", doc="The row with the columns' names, or 0 if there is none."
    )
    encoding = param.String(label="Text encoding", doc="Change it if letters look wrong in the preview.")

    def __init__(self, intake: Intake) -> None:
        super().__init__()
        self._intake = intake
        self._showing = False
        kinds = {"ordered": Toggle, "merge_spellings": Toggle, "header_row": NumberField}
        self._controls = {name: kinds.get(name, Choice)(self.param[name]) for name in self.param if name != "name"}
        self._controls["repeats"].offer(_REPEATS)
        self._controls["encoding"].offer(_ENCODINGS)
        self._reset = Buttons(lambda _position: intake.guess_again(), texts=["Reset how the files are read"])
        self.param.watch(self._edit, list(self._controls))

    def controls(self) -> list[Any]:
        return [*self._controls.values(), self._reset]

    def show(self, dataset: Dataset, question: Question) -> None:
        """Show the options of the attempt that failed, if one did, and otherwise those of the dataset."""
        attempt, controls = self._intake.attempt, self._controls
        reading = dataset.reading if attempt.revises else None
        values = {name: getattr(attempt.options, name) for name in controls}
        relevant = {name: bool(reading) for name in controls}
        relevant |= dict.fromkeys(("header_row", "encoding"), bool(attempt.sources))
        if reading:
            sheets = dict.fromkeys(sheet for table in reading.tables for sheet in table.sheets)
            values["known_as"] = attempt.options.known_as
            automatic_use = (
                {f"{_AUTOMATIC}: {reading.questions[question.name].known_as}": ""}
                if not attempt.options.known_as
                else {}
            )
            guessed = "" if attempt.options.positive else f": {question.data.classes[question.positive]}"
            controls["sheet"].offer({_AUTOMATIC: "", **{name: name for name in (*sheets, ALL_SHEETS)}})
            controls["positive"].offer({_AUTOMATIC + guessed: "", **{name: name for name in question.data.classes}})
            controls["known_as"].offer((automatic_use or {_AUTOMATIC: ""}) | _KNOWN_USES)
            controls["header_row"].show_automatic(reading.tables[0].header_row)
            controls["ordered"].show_automatic(question.ordered)
            relevant |= {
                "header_row": any(table.format not in ("JSON", "Parquet") for table in reading.tables),
                "sheet": len(sheets) > 1,
                "known_as": bool(reading.questions[question.name].known_as),
            }
        self._showing = True
        try:
            self.param.update(values)
        finally:
            self._showing = False
        for name, control in controls.items():
            control.visible = relevant[name]
        self._reset.visible = bool(attempt.sources)

    def _edit(self, *events: Any) -> None:
        if not self._showing:
            self._intake.change(**{event.name: event.new for event in events})
