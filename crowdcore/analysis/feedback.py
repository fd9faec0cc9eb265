"""What to tell one annotator about one question: what they do well, what they confuse, and examples.

Only clear items count, so that nobody is corrected on an item that the rest could not settle either. Nothing here
names another annotator or gives a verdict, and no gold item is an example, since that would give its answer away.
"""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from crowdcore.analysis.result import Analysis
from crowdcore.analysis.trusted import on_scale, trusted_people
from crowdcore.arrays import BoolArray, FloatArray, IntArray
from crowdcore.data.annotations import UNKNOWN
from crowdcore.data.ids import as_array
from crowdcore.estimate import Estimate, wilson_interval
from crowdcore.quality.means import Means
from crowdcore.quality.peers import Peers
from crowdcore.tables import Table, text_column
from crowdcore.wording import count, percent


@dataclass(frozen=True)
class _Limits:
    clear_share: float = 0.75
    """An item is clear if its answer is known, or if this share of two or more trusted others agree on it."""
    fewest_items: int = 5
    """A class is neither praised nor faulted on fewer."""
    well: float = 0.85
    """From this share of matching answers a class is done well."""
    fewest_mixups: int = 3
    """One class must be taken for another this often to be called a confusion."""
    most_listed: int = 3
    most_examples: int = 8


_LIMITS = _Limits()


@dataclass(frozen=True, eq=False, kw_only=True)
class Feedback:
    summary: str
    strengths: tuple[str, ...] = ()
    advice: tuple[str, ...] = ()
    by_class: Table | None = None
    examples: Table | None = None


class FeedbackWriter:
    """Writes feedback on one question. It does the work that all annotators share only once.

    Example:
        >>> from crowdcore import analyze
        >>> from crowdcore.simulate import simulate_crowd
        >>> writer = FeedbackWriter(analyze(simulate_crowd(50, experts=4, expert_accuracy=(1, 1)).data))
        >>> writer.write(0).strengths[0]
        "'0': you matched on 25 of 25 clear items."
    """

    def __init__(self, analysis: Analysis) -> None:
        analysis = on_scale(analysis)
        self._analysis, self._data = analysis, analysis.data
        self._peers = Peers(analysis.data, trusted_people(analysis))

    def write(self, annotator: int) -> Feedback:
        """For the annotator with this code."""
        rows, kind = self._rows[annotator], self._analysis.question.kind
        gave = f"You gave {count(len(rows), 'answer')}."
        if kind in ("class", "pair"):
            return self._on_classes(rows[self._expected[rows] != UNKNOWN], gave)
        rows = rows[self._peers.n[rows] > 0]
        if len(rows) < _LIMITS.fewest_items:
            return Feedback(summary=f"{gave} Too few of your items were also answered by others to compare.")
        if kind == "rating":
            return self._on_ratings(rows, gave)
        same = f"{self._peers.n_same[rows].sum():,} of {count(int(self._peers.n[rows].sum()), 'comparison')}"
        return Feedback(
            summary=f"{gave} This question asks for your opinion, so no answer is wrong. Another person gave the same "
            f"answer in {same}.",
            strengths=("Your answers follow the items.",) * (self._analysis.verdict[annotator] == "ordinary"),
            advice=("Your answers show little connection with the items, or with your own earlier answers. Please read "
                    "each item before you answer.",) * bool(self._analysis.assessment.is_bad[annotator]),
        )  # fmt: skip

    def _on_classes(self, rows: IntArray, gave: str) -> Feedback:
        if not len(rows):
            return Feedback(summary=f"{gave} None of your items has a clear answer from others to compare with yet.")
        classes, n_classes = self._data.classes, self._data.n_classes
        expected, given = self._expected[rows], self._data.label[rows]
        n, matched = (np.bincount(expected[chosen], minlength=n_classes) for chosen in (slice(None), expected == given))
        share, (low, high) = matched / n.clip(1), wilson_interval(matched, n)
        # Giving one class to everything matches all of that class, and is no strength.
        is_apt = matched >= 0.6 * np.bincount(given, minlength=n_classes)
        well = [c for c in np.argsort(-low) if n[c] >= _LIMITS.fewest_items and share[c] >= _LIMITS.well and is_apt[c]]
        wrong = expected != given
        mixups, position, times = np.unique(
            expected[wrong].astype(np.int64) * n_classes + given[wrong], return_inverse=True, return_counts=True
        )
        advice = [
            f"You answered '{classes[said]}' on {times[at]:,} of the {n[due]:,} clear items of '{classes[due]}'."
            for at in np.argsort(-times, kind="stable")
            for due, said in [divmod(int(mixups[at]), n_classes)]
            if times[at] >= _LIMITS.fewest_mixups and share[due] < _LIMITS.well
        ]
        by_class = {
            "class": as_array(classes),
            "n_items": n,
            "n_matched": matched,
            "share": share,
            "low": low,
            "high": high,
        }
        examples = rows[wrong][np.lexsort((-self._peers.n[rows[wrong]], -times[position]))]
        return Feedback(
            summary=f"{gave} On the {count(len(rows), 'item')} with a clear answer, you gave that answer "
            f"{count(int(matched.sum()), 'time')}: {percent(Estimate.of_share(matched.sum(), len(rows)))}.",
            strengths=tuple(
                f"'{classes[code]}': you matched on {matched[code]:,} of {count(int(n[code]), 'clear item')}."
                for code in well[: _LIMITS.most_listed]
            ),
            advice=tuple(advice[: _LIMITS.most_listed]),
            by_class=Table({**by_class, "others": self._usual_share}).take(np.flatnonzero(n)),
            examples=self._examples(examples, as_array(classes)[self._expected[examples]]),
        )

    def _on_ratings(self, rows: IntArray, gave: str) -> Feedback:
        gap, usual = self._gaps[rows], self._usual_scatter
        means = Means.of(np.zeros(len(rows), dtype=int), 1, gap)
        (low,), (high,) = means.interval()
        scatter = np.abs(gap - gap.mean())
        varies = f"Apart from that, yours lie {scatter.mean():.2g} from the others' mean, where {usual:.2g} is usual."
        is_noisy = scatter.mean() - 2 * scatter.std() / np.sqrt(len(rows)) > usual
        side = "higher" if gap.mean() > 0 else "lower"
        level = f"Your ratings are {abs(gap.mean()):.2g} {side} than the others' on average"
        examples = rows[np.argsort(-scatter, kind="stable")][: np.count_nonzero(scatter > 2 * usual)]
        answers = np.asarray(self._analysis.question.scale)[self._data.label[examples]]
        return Feedback(
            summary=f"{gave} {count(len(rows), 'item')} of yours were also rated by others. {level}, which "
            f"{'is allowed for' if low * high > 0 else 'may be chance'}. {varies}",
            strengths=("You order the items much as the others do.",) * bool(scatter.mean() <= usual),
            advice=("Your ratings stray from the others' more than is usual. Please read the scale again.",)
            * bool(is_noisy),
            examples=self._examples(examples, (answers - self._gaps[examples]).round(2)),
        )

    def _examples(self, rows: IntArray, expected: np.ndarray) -> Table:
        data, question = self._data, self._analysis.question
        may_show: BoolArray = (
            np.ones(len(rows), dtype=bool) if question.gold is None else question.gold[data.item[rows]] == UNKNOWN
        )
        rows, expected = (column[may_show][: _LIMITS.most_examples] for column in (rows, expected))
        items = data.item[rows]
        columns = {"item": as_array(data.item_ids)[items], **text_column(question, items)}
        return Table({**columns, "answer": as_array(data.classes)[data.label[rows]], "expected": expected}, items)

    @cached_property
    def _rows(self) -> list[IntArray]:
        return np.split(np.argsort(self._data.annotator, kind="stable"), np.cumsum(self._data.labels_per_annotator))

    @cached_property
    def _expected(self) -> IntArray:
        """Per label, the clear answer of its item, found without that label; or `UNKNOWN`."""
        data, peers, known = self._data, self._peers, self._analysis.gold
        answer = self._analysis.answer[data.item]
        share = peers.mean((data.label == answer) * 1.0)
        is_clear = (peers.n > 1) & (share >= _LIMITS.clear_share)
        if known is not None:
            is_clear |= known[data.item] != UNKNOWN
        return np.where(is_clear, answer, UNKNOWN)

    @cached_property
    def _usual_share(self) -> FloatArray:
        rows = self._peers.own & (self._expected != UNKNOWN)
        return Means.of(
            self._expected[rows], self._data.n_classes, (self._expected == self._data.label)[rows] * 1.0
        ).value

    @cached_property
    def _gaps(self) -> FloatArray:
        answers = np.asarray(self._analysis.question.scale)[self._data.label]
        return answers - self._peers.mean(answers)

    @cached_property
    def _usual_scatter(self) -> float:
        annotator, shared = self._data.annotator, self._peers.n > 0
        scatter = np.abs(self._gaps - Means.of(annotator, self._data.n_annotators, self._gaps).value[annotator])
        return float(
            np.mean(scatter[shared & self._peers.own] if (shared & self._peers.own).any() else scatter[shared])
        )
