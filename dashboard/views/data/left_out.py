"""The rows that gave no vote: counted, listed and overruled."""

from typing import Any

import pandas as pd
import panel as pn

from crowdcore import Question
from crowdcore.wording import count
from dashboard.components.table import Table
from dashboard.components.text import Text
from dashboard.reading.account import LeftOut
from dashboard.reading.cells import readable
from dashboard.reading.dataset import Dataset
from dashboard.views.data.intake import Intake
from dashboard.views.data.parts import Buttons

_MOST_LISTED = 5_000
_WHY = {
    "blank": "The label is empty. If counted, it becomes a class of its own.",
    "missing": "The label is a word that means there is none. Change that in the list of labels.",
    "repeated": "The annotator has another row for the item. Choose which counts under Repeated labels.",
    "known answer": "The platform marks it as the right answer. It is no vote, so that nobody is scored against it.",
    "no item": "The row does not say what was labelled.",
    "no annotator": "The row does not say who gave the label.",
    "blank row": "The row is empty.",
    "title": "The row stands above the header. Set the header row if it is data.",
    "repeated header": "The header comes again, as where two files were pasted together.",
    "footer": "The row is a total or a remark below the table.",
}


class LeftOutRows(pn.viewable.Viewer):
    def __init__(self, intake: Intake) -> None:
        super().__init__()
        self._intake = intake
        self._groups: tuple[LeftOut, ...] = ()
        self._overruled: list[str] = []
        self._listed: LeftOut | None = None
        self._summary, self._why = Text(style="hint"), Text(style="hint")
        self._reasons = Buttons(self._choose)
        self._overrule = Buttons(self._count_them, visible=False)
        self._table = Table(page_size=8)
        parts = (self._summary, self._reasons, self._why, self._table, self._overrule)
        self._layout = pn.Column(Text("Rows left out", "heading"), *parts, sizing_mode="stretch_width")

    def show(self, dataset: Dataset, question: Question) -> None:
        assert dataset.reading
        self._groups = dataset.reading.questions[question.name].left_out
        self._overruled = [
            word for word in dataset.options.keep if word not in dataset.reading.questions[question.name].doubtful_words
        ]
        total = sum(group.count for group in self._groups)
        self._summary.show(f"{count(total, 'row')} gave no vote. Choose a reason to list them." if total else "None.")
        texts = [f"{group.count:,} {group.reason}" for group in self._groups]
        texts += [f"Leave out the {reason} rows again" for reason in self._overruled]
        self._reasons.param.update(texts=texts, visible=bool(texts))
        self._list(None)

    def _choose(self, position: int) -> None:
        if position < len(self._groups):
            self._list(self._groups[position])
        elif reasons := self._overruled[position - len(self._groups) :]:
            self._intake.change(keep=tuple(word for word in self._intake.attempt.options.keep if word != reasons[0]))

    def _list(self, group: LeftOut | None) -> None:
        self._listed = group
        self._overrule.visible = bool(group and group.can_keep)
        if group is None:
            self._why.show("")
            self._table.hide()
            return
        why = _WHY.get(group.reason, f"The platform marks these as {group.reason}.")
        self._why.show(why + f" The first {_MOST_LISTED:,} are listed." * (group.count > _MOST_LISTED))
        rows = pd.DataFrame(group.rows(_MOST_LISTED), columns=["File", "Row", "Item", "Annotator", "Label"])
        self._table.show(rows.assign(Item=rows["Item"].str[:80], Label=rows["Label"].map(readable)))
        self._overrule.texts = [f"Count the {group.reason} rows as votes"]

    def _count_them(self, _position: Any) -> None:
        if self._listed:
            self._intake.change(keep=(*self._intake.attempt.options.keep, self._listed.reason))

    def __panel__(self) -> pn.viewable.Viewable:
        return self._layout
