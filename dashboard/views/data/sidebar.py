"""The choices about reading that apply to all the files, or to the question that is shown."""

from typing import Any

import param

from dashboard.components.controls import Choice, NumberField, Toggle
from dashboard.reading.dataset import Dataset
from dashboard.reading.options import ALL_SHEETS, CLASS_OPTIONS
from dashboard.views.data.edits import own_options, with_class_options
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
        self._question = ""
        kinds = {"ordered": Toggle, "merge_spellings": Toggle, "header_row": NumberField}
        self._controls = {name: kinds.get(name, Choice)(self.param[name]) for name in self.param if name != "name"}
        self._controls["repeats"].offer(_REPEATS)
        self._controls["encoding"].offer(_ENCODINGS)
        self._reset = Buttons()
        self.param.watch(self._edit, list(self._controls))

    def controls(self) -> list[Any]:
        return [*self._controls.values(), self._reset]

    def show(self, dataset: Dataset, name: str) -> None:
        """Show the options of the attempt that waits, if one does, and otherwise those of the dataset."""
        attempt, controls = self._intake.attempt, self._controls
        reading = dataset.reading if attempt.revises else None
        values = {option: getattr(attempt.options, option) for option in controls}
        relevant = dict.fromkeys(controls, bool(reading))
        relevant |= dict.fromkeys(("header_row", "encoding"), bool(attempt.sources))
        self._question = name
        if reading:
            question, known_as = dataset.question(name), reading.questions[name].known_as
            own, classes = own_options(dataset, name), question.data.classes
            values |= {option: getattr(own, option) for option in controls if option in CLASS_OPTIONS}
            sheets = dict.fromkeys(sheet for table in reading.tables for sheet in table.sheets)
            guessed = "" if own.positive else f": {classes[question.positive]}"
            controls["sheet"].offer({_AUTOMATIC: "", **{sheet: sheet for sheet in (*sheets, ALL_SHEETS)}})
            controls["positive"].offer({_AUTOMATIC + guessed: "", **{one: one for one in classes}})
            controls["known_as"].offer({_AUTOMATIC + f": {known_as}" * (not own.known_as): "", **_KNOWN_USES})
            controls["header_row"].show_automatic(reading.tables[0].header_row)
            values["ordered"] = question.ordered
            is_settled = not (self._intake.problem or self._intake.proposal) and question.pairs is None
            relevant |= {
                "header_row": any(table.format not in ("JSON", "Parquet") for table in reading.tables),
                "sheet": len(sheets) > 1,
                "known_as": bool(known_as),
                **dict.fromkeys(("positive", "ordered"), is_settled),
            }
        self._showing = True
        try:
            self.param.update(values, ordered=bool(values["ordered"]))
        finally:
            self._showing = False
        for option, control in controls.items():
            control.visible = relevant[option]
        self._reset.show({"Guess the columns again": self._intake.guess_again} if attempt.sources else {})

    def _edit(self, *events: Any) -> None:
        if self._showing:
            return
        changes, dataset = {event.name: event.new for event in events}, self._intake.attempt.revises
        if dataset and changes.keys() <= set(CLASS_OPTIONS):
            self._intake.read_with(with_class_options(dataset, self._question, **changes))
        else:
            self._intake.change(**changes)
