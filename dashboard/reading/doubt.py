"""Asking, where the files can be read in more than one way."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass

from crowdcore import InputError
from crowdcore.wording import count, listed
from dashboard.reading.account import TablePreview
from dashboard.reading.options import ReadOptions

_MOST_LISTED = 30


@dataclass(frozen=True, kw_only=True)
class Rival:
    """One way to read the files, with what it would give."""

    title: str
    detail: str
    """Where its items, annotators and labels come from."""
    n_items: int
    n_annotators: int
    """0 where the votes are anonymous."""
    n_labels: int
    questions: tuple[str, ...]
    classes: tuple[str, ...]
    """The commonest labels, as they are spelt."""
    rows: tuple[tuple[str, str, str, str], ...]
    """The first labels, each as its item, annotator, question and label."""
    options: ReadOptions
    """All the options that give this reading."""
    flags: str
    """What to add to the command for it."""

    @property
    def size(self) -> str:
        size = f"{count(self.n_labels, 'label')} on {count(self.n_items, 'item')}"
        size += f" by {count(self.n_annotators, 'annotator')}" * bool(self.n_annotators)
        return size + f", for {count(len(self.questions), 'question')}" * (len(self.questions) > 1)


class Doubt(InputError):
    """A choice that is the user's. `option` is the field of `ReadOptions`, and the flag, that settles it.

    `hints` say what candidates stand for. `rivals` are whole readings to choose from, the likeliest first.
    """

    def __init__(
        self,
        problem: str,
        option: str,
        candidates: Iterable[str],
        hints: Mapping[str, str] | None = None,
        rivals: Sequence[Rival] = (),
    ) -> None:
        self.problem = problem
        self.option = option
        self.candidates = tuple(candidates)
        self.hints = dict(hints or {})
        self.rivals = tuple(rivals)
        self.tables: tuple[TablePreview, ...] = ()
        among = f" with one of: {listed(self.candidates, _MOST_LISTED)}" if self.candidates else ""
        key = "".join(f"\n  {name}: {hint}" for name, hint in list(self.hints.items())[:_MOST_LISTED])
        remedy = f"Pass --{option.replace('_', '-')}{among}.{key}"
        if rivals:
            ways = (f"\n  {one.title}: {one.size}. {one.detail}\n    {one.flags}" for one in rivals)
            remedy = f"Add the flags of the right reading:{''.join(ways)}" + f"\nNone of these? {remedy}" * bool(among)
        super().__init__(f"{problem} {remedy}")
