"""What waits for the user: a refusal, a choice among readings, or a batch whose effect they should see first."""

import re
from functools import partial

import pandas as pd
import panel as pn

from crowdcore import InputError
from crowdcore.wording import listed
from dashboard.components.table import Table
from dashboard.components.text import Text
from dashboard.projects.batches import RenamedQuestion
from dashboard.projects.changes import MOST_LISTED
from dashboard.reading.doubt import Doubt, Rival
from dashboard.views.data.intake import Intake, Proposal
from dashboard.views.data.parts import FRAMED, Buttons, sample, section, side_by_side

_MOST_CANDIDATES = 30
_ROWS_OF_A_RIVAL = 6
_FLAG = re.compile(r" \(--[a-z-]+( [\w=]+| '[^']*')?\)")
_NUMBERS = ("before", "new", "changed", "repeated", "withdrawn", "after")


def without_flags(text: str) -> str:
    """The page has a control wherever a message names a flag."""
    return _FLAG.sub("", text)


class Asking(pn.viewable.Viewer):
    """Shows the intake's problem, with a button for each way on."""

    def __init__(self, intake: Intake) -> None:
        super().__init__()
        self._intake = intake
        self.message, self.buttons = Text(style="error"), Buttons()
        self.rivals: list[Buttons] = []
        self._rivals = side_by_side(least_width=290)
        self._otherwise = Text(style="hint")

    def show(self, problem: InputError | None) -> None:
        actions, rivals = {}, problem.rivals if isinstance(problem, Doubt) else ()
        if isinstance(problem, Doubt):
            self.message.show(without_flags(problem.problem), "info")
            for name in () if rivals else problem.candidates[:_MOST_CANDIDATES]:
                text = f"{name}: {problem.hints[name]}" if name in problem.hints else name
                text = problem.hints[name] if isinstance(problem, RenamedQuestion) else text
                actions[text] = partial(self._intake.answer, problem, name)
        else:
            said = f"{without_flags(str(problem))}\nThe data that was open is unchanged."
            self.message.show(said if problem else "", "error")
        self.rivals = [
            Buttons({f"Read it this way ({number})": partial(self._intake.read_with, rival.options)}, lead=True)
            for number, rival in enumerate(rivals, start=1)
        ]
        self._rivals.objects = [*map(_rival, rivals, self.rivals)]
        self._otherwise.show("If none is right, give the columns their roles below." if rivals else "")
        self.buttons.show({**actions, "Dismiss": self._intake.give_up} if problem else {})

    def __panel__(self) -> pn.viewable.Viewable:
        return section(self.message, self._rivals, self._otherwise, self.buttons)


def _rival(rival: Rival, choose: Buttons) -> pn.Column:
    shown = [0, *[1] * bool(rival.n_annotators), *[2] * (len(rival.questions) > 1), 3]
    headings, *rows = (
        [row[at] for at in shown]
        for row in (("Item", "Annotator", "Question", "Label"), *rival.rows[:_ROWS_OF_A_RIVAL])
    )
    return section(
        Text(rival.title[:1].upper() + rival.title[1:], "heading"),
        Text(f"{rival.size}."),
        sample(headings, rows),
        Text(f"{rival.detail} The answers include {listed(rival.classes)}.", "hint"),
        pn.Row(choose, styles={"margin-top": "auto"}, sizing_mode="stretch_width"),
        styles={**FRAMED, "height": "100%"},
    )


class Preview(pn.viewable.Viewer):
    """Shows what the intake's proposal would change, and asks whether to go on."""

    def __init__(self, intake: Intake) -> None:
        super().__init__()
        self._intake = intake
        self._title, self.summary, self.cautions = Text(style="heading"), Text(), Text(style="warning")
        self._about_labels, self.buttons = Text(style="hint"), Buttons(lead=True)
        self.numbers, self.labels = Table(page_size=5), Table(page_size=4)
        parts = (self._title, self.summary, self.cautions, self.buttons, self.numbers, self._about_labels, self.labels)
        styles = {**FRAMED, "border-color": "var(--mui-palette-primary-main)"}
        self._layout = section(*parts, styles=styles, margin=(4, 10), visible=False)

    def show(self, proposal: Proposal | None) -> None:
        self._layout.visible = proposal is not None
        for table in (self.numbers, self.labels):
            table.hide()
        if proposal is None:
            self.buttons.show({})
            return
        attempt, change = proposal.attempt, proposal.change
        files = listed(source.name for source in attempt.added or attempt.removed)
        self._title.show(f"What {'adding' if attempt.added else 'removing'} {files} would change")
        self.summary.show("\n".join([change.labels_text, *change.names_text]))
        earlier = attempt.revises.all_warnings if attempt.revises else []
        news = [without_flags(warning) for warning in proposal.dataset.all_warnings if warning not in earlier]
        self.cautions.show("\n".join([*proposal.cautions, *news[:8]]))
        go_on = "Add this batch" if attempt.added else "Remove this file"
        self.buttons.show({go_on: self._intake.accept, "Leave the project as it is": self._intake.give_up})
        if len(change.questions) > 1:
            rows = [[one.name, *(getattr(one, number) for number in _NUMBERS)] for one in change.questions]
            self.numbers.show(pd.DataFrame(rows, columns=["Question", *map(str.capitalize, _NUMBERS)]))
        labels = pd.DataFrame(
            [(one.name, *row[:3], row[3] or "(withdrawn)") for one in change.questions for row in one.differences],
            columns=["Question", "Item", "Annotator", "Was", "Becomes"],
        )
        is_cut = len(labels) < change.total("changed") + change.total("withdrawn")
        about = "The labels that change or go" + f", up to {MOST_LISTED:,} for each question" * is_cut
        self._about_labels.show(f"{about}:" if len(labels) else "")
        if len(labels):
            self.labels.show(labels if len(change.questions) > 1 else labels.drop(columns="Question"))

    def __panel__(self) -> pn.viewable.Viewable:
        return self._layout
