"""Whether an annotator's answers follow the items, however harsh or mild they are.

Each answer is scored by the logarithm of the share that the item's other votes give its class. The sum is set between
two marks that both keep the annotator's own mix of answers: those answers shuffled over their items (0), and those
answers placed as a typical annotator would place them (1). So how often someone gives a class has no bearing on it.
"""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from crowdcore.arrays import FloatArray, IntArray
from crowdcore.data.annotations import Annotations
from crowdcore.models.opinions import SpreadPrior, learn_prior
from crowdcore.progress import Progress, silent

_BLOCK_CELLS = 1 << 18
_MOST_LABELS_EACH = 2000  # more would narrow an interval that already decides the verdict
_FITTING_ROUNDS = 8


@dataclass(frozen=True, eq=False)
class Attention:
    """Arrays per annotator."""

    score: FloatArray
    """How far the sum lies above its mean under shuffling."""
    variance: FloatArray
    """The variance of the sum under shuffling."""
    attentive_score: FloatArray
    """The `score` that a typical annotator with this mix of answers would reach."""

    @cached_property
    def z(self) -> FloatArray:
        """The score in standard errors; 0 where shuffling changes nothing."""
        return self.score / self._deviation

    @cached_property
    def crowd_z(self) -> float:
        """The same for everyone together. Each pair of labels is in two people's scores."""
        return float(self.score.sum() / np.sqrt(2 * self.variance.sum() + 1e-6))

    @cached_property
    def attentive_z(self) -> FloatArray:
        """The `z` to expect of someone who attends. In a crowd that agrees less than the model expects, it is lower."""
        return (
            np.clip(self.score.sum() / (self.attentive_score.sum() + 1e-6), 0, 1)
            * self.attentive_score
            / self._deviation
        )

    @property
    def _deviation(self) -> FloatArray:
        return np.sqrt(np.where(self.variance > 1e-6, self.variance, np.inf))


def measure_attention(data: Annotations, scale: FloatArray | None, progress: Progress = silent) -> Attention:
    """Everyone's attention, over the items that they share with someone."""
    prior = learn_prior(data, scale)
    stride = 1 + data.labels_per_annotator // _MOST_LABELS_EACH
    rows = np.flatnonzero(data.labels_per_item[data.item] > 1)
    rows = rows[np.argsort(data.annotator[rows], kind="stable")]
    rows = rows[np.arange(len(rows)) % stride[data.annotator[rows]] == 0]
    starts = np.flatnonzero(np.diff(data.annotator[rows], prepend=-1))
    cuts = starts[np.flatnonzero(np.diff(starts * data.n_classes // _BLOCK_CELLS)) + 1]
    sums = np.zeros((3, data.n_annotators))
    for done, block in enumerate(np.split(rows, cuts) if len(rows) else []):
        progress(done / (len(cuts) + 1), "Measuring attention")
        sums[:, np.unique(data.annotator[block])] = _sums(data, block, prior)
    return Attention(*sums)


def _sums(data: Annotations, rows: IntArray, prior: SpreadPrior) -> tuple[FloatArray, FloatArray, FloatArray]:
    """The fields of `Attention`, from rows that are sorted by annotator."""
    starts = np.flatnonzero(np.diff(data.annotator[rows], prepend=-1))
    n = np.diff(starts, append=len(rows))
    own = data.label[rows][:, None] == np.arange(data.n_classes)
    # Classes come first from here on, as numpy is slow to sum along a short last axis.
    share = np.ascontiguousarray(prior.given(data.votes[data.item[rows]] - own)[0].T)

    def total(values: FloatArray) -> FloatArray:
        return np.add.reduceat(values, starts, axis=-1)

    def spread(values: FloatArray) -> FloatArray:
        return np.repeat(values, n, axis=-1)

    given = total(own.T.astype(float))
    mix, points = spread(given / n), np.log(share)
    points -= spread(total(points) / n)
    points -= (mix * points).sum(axis=0)
    # Iterative proportional fitting gives the others' shares this annotator's own totals.
    for _ in range(_FITTING_ROUNDS):
        share *= spread(given / (total(share) + 1e-12))
        share /= share.sum(axis=0)
    variance = total((mix * points**2).sum(axis=0)) * n / np.maximum(n - 1, 1)  # Hoeffding's, exact under shuffling
    return total((own.T * points).sum(axis=0)), variance, total((share * points).sum(axis=0))
