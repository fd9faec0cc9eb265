"""The rows that gave no vote: counted, listed and overruled."""

from functools import partial

import pandas as pd
import panel as pn

from crowdcore.wording import count
from dashboard.components.table import Table
from dashboard.components.text import Text
from dashboard.reading.account import LeftOut
from dashboard.reading.cells import readable
from dashboard.reading.dataset import Dataset
from dashboard.reading.options import ReadOptions
from dashboard.views.data.edits import own_options, with_rows_kept
from dashboard.views.data.intake import Intake
from dashboard.views.data.parts import Buttons, section

_MOST_LISTED = 5_000
_WHY = {
    "blank": "The label is empty. If counted, it becomes a class of its own.",
    "missing": "The label is a word that means there is none. Change that in the list of labels.",
    "repeated": "The annotator has another row for the item. Choose which counts under Repeated labels.",
    "known answer": "The platform marks it as the right answer. It is no vote, so that nobody is scored against it.",
    "no item": "The row does not say what was labelled.",
    "no annotator": "The row does not say who gave the label.",
    "blank row": "The row is empty.",
    "header": "The row is a further row of the header.",
    "unknown answer label": "The export could not look the answer up, as happens to an older version of a workflow.",
    "replaced by a later file": "The annotator's later file has the item too, and that label counts.",
    "title": "The row stands above the header. Set the header row if it is data.",
    "repeated header": "The header comes again, as where two files were pasted together.",
    "footer": "The row is a total or a remark below the table.",
}


class LeftOutRows(pn.viewable.Viewer):
    def __init__(self, intake: Intake) -> None:
        super().__init__()
        self._intake, self._options = intake, ReadOptions()
        self._summary, self._why = Text(style="hint"), Text(style="hint")
        self.reasons, self.overrule, self.table = Buttons(), Buttons(), Table(page_size=6)

    def show(self, dataset: Dataset, question: str) -> None:
        assert dataset.reading
        self._options = dataset.options
        account = dataset.reading.questions[question]
        total = sum(group.count for group in account.left_out)
        self._summary.show(f"{count(total, 'row')} gave no vote. Choose a reason to list them." if total else "None.")
        overruled = [word for word in own_options(dataset, question).keep if word not in account.doubtful_words]
        self.reasons.show(
            {f"{group.count:,} {group.reason}": partial(self._list, group) for group in account.left_out}
            | {f"Leave out the {reason} rows again": partial(self._keep, reason, False) for reason in overruled}
        )
        self._why.show("")
        self.table.hide()
        self.overrule.show({})

    def _list(self, group: LeftOut) -> None:
        why = _WHY.get(group.reason, f"These rows are left out as: {group.reason}.")
        self._why.show(why + f" The first {_MOST_LISTED:,} are listed." * (group.count > _MOST_LISTED))
        rows = pd.DataFrame(group.rows(_MOST_LISTED), columns=["File", "Row", "Item", "Annotator", "Label"])
        self.table.show(rows.assign(Item=rows["Item"].str[:80], Label=rows["Label"].map(readable)))
        keep = {f"Count the {group.reason} rows as votes": partial(self._keep, group.reason, True)}
        self.overrule.show(keep if group.can_keep else {})

    def _keep(self, reason: str, kept: bool) -> None:
        self._intake.read_with(with_rows_kept(self._options, reason, kept=kept))

    def __panel__(self) -> pn.viewable.Viewable:
        return section(
            Text("Rows left out", "heading"), self._summary, self.reasons, self._why, self.table, self.overrule
        )
