"""The full model: beside its class, each item is clear, obscure, or torn between its class and a rival.

Dawid-Skene takes an item's labels to be independent, so ten annotators who share one doubt look like ten proofs.
Here they can share it: an obscure item shows little of any class and draws out everyone's leanings, and a torn
one splits the crowd between two classes. Fitted by EM, with `Responses` as the model of the annotators.
"""

from dataclasses import dataclass, replace

import numpy as np

from crowdcore.arrays import FloatArray, IntArray, normalise, softmax
from crowdcore.data.annotations import Annotations
from crowdcore.engine.kernels import LabelPasses
from crowdcore.engine.loop import FitOptions, believe, pin_gold
from crowdcore.engine.stop import Stop
from crowdcore.models.classes.auto.constants import Constants
from crowdcore.models.classes.auto.responses import Responses
from crowdcore.models.classes.auto.rounds import anchor, settle

CLEAR, OBSCURE, TORN = range(3)

# Limits of memory and time: the most items × states, states × classes × annotators, and states × labels.
_MOST_BELIEFS, _MOST_RESPONSES, _MOST_WORK = 2**26, 2**23, 2**29
# Nearly all the gain comes in the first iterations, so a large fit gets only what a few seconds of work allow.
_WORK_BUDGET, _LEAST_ITERATIONS, _WORK_PER_RESPONSE = 2.5e8, 15, 10
_FIRST_STEPS = 4
_PRIOR_LABELS = 3.0


@dataclass(frozen=True)
class ItemKinds:
    """The estimated shares of the items."""

    clear: float
    obscure: float
    torn: float


def affordable_rivals(data: Annotations, constants: Constants) -> int | None:
    """How many rivals a class can be given, or None if the model is too large even with none."""
    most_states = min(
        _MOST_BELIEFS // data.n_items,
        _MOST_RESPONSES // (data.n_annotators * data.n_classes),
        _MOST_WORK // data.n_labels,
    )
    n_rivals = min(most_states // data.n_classes - TORN, data.n_classes - 1, constants.most_rivals)
    return n_rivals if n_rivals >= 0 else None


def fit_difficulty(
    data: Annotations, start: FloatArray, n_rivals: int, options: FitOptions, constants: Constants
) -> tuple[FloatArray, Stop, ItemKinds]:
    """`start` is an items × classes posterior, which is overwritten."""
    model = _Model(data, pin_gold(start, options.gold), n_rivals, constants)
    if options.tol:
        work = len(model.counts) * data.n_labels + _WORK_PER_RESPONSE * model.counts.size
        options = replace(options, max_iter=min(options.max_iter, max(int(_WORK_BUDGET / work), _LEAST_ITERATIONS)))
    posterior, stop = settle(model.advance, start, options, "Telling hard items from weak annotators")
    return posterior, stop, ItemKinds(*np.bincount(model.kind, model.kind_share, minlength=3).tolist())


class _Model:
    """A state is a class and a kind, numbered class by class."""

    def __init__(self, data: Annotations, start: FloatArray, n_rivals: int, constants: Constants) -> None:
        self.data, self.passes, self.constants = data, LabelPasses(data), constants
        self.kind = np.minimum(np.arange(TORN + n_rivals), TORN)
        self.kind_share: FloatArray = np.full(len(self.kind), 1 / len(self.kind))
        by_class = self._counts(start)
        self.responses = Responses(_looks(by_class.sum(axis=2), n_rivals, constants), data.n_annotators, constants)
        self.counts: FloatArray = np.repeat(by_class / len(self.kind), len(self.kind), axis=0)
        for _ in range(_FIRST_STEPS - 1):
            self.responses.learn(self.counts)

    def advance(self, posterior: FloatArray, gold: IntArray | None) -> FloatArray:
        self.responses.learn(self.counts)
        scores = self._log_joint(posterior)
        states = believe(scores, gold, np.arange(scores.shape[1]) // len(self.kind))[0]
        self.counts = self._counts(states)
        of_kind = np.bincount(self.kind, self.passes.total(states).reshape(-1, len(self.kind)).sum(axis=0)) + 1
        self.kind_share = normalise((of_kind / np.bincount(self.kind))[self.kind])
        return self._by_class(states)

    def _log_joint(self, posterior: FloatArray) -> FloatArray:
        cells = self.passes.cells
        of_cells = np.log(self.responses.probability[:, cells.label, cells.annotator], dtype=float)
        scores = self.passes.sum_of_cells(of_cells.T)
        prior = anchor(self.data, self._informedness(), self.constants.vote_anchor)
        prior += np.log(self.passes.total(posterior) + 1)
        scores += np.tile(np.log(self.kind_share), self.data.n_classes)
        for first in range(len(self.kind)):
            scores[:, first :: len(self.kind)] += prior
        return scores

    def _informedness(self) -> FloatArray:
        """Per annotator, 0 for labels that ignore the item, whatever their favourite class, and 1 for perfect ones."""
        n_classes = self.data.n_classes
        counts = self.counts.reshape(n_classes, len(self.kind), n_classes, -1).sum(axis=1)
        counts += _PRIOR_LABELS * softmax(self.responses.pattern)[:, :, None]
        recall = np.einsum("kkj->kj", counts) / counts.sum(axis=1)
        return np.maximum(recall.sum(axis=0, dtype=float) - 1, 0) / (n_classes - 1)

    def _counts(self, states: FloatArray) -> FloatArray:
        """States × labels × annotators."""
        cells = self.passes.cells
        counts = np.zeros((states.shape[1], self.data.n_classes, self.data.n_annotators), dtype=np.float32)
        counts[:, cells.label, cells.annotator] = self.passes.sum_by_cell(states).T
        return counts

    def _by_class(self, states: FloatArray) -> FloatArray:
        return states.T.reshape(self.data.n_classes, len(self.kind), len(states)).sum(axis=1).T


def _looks(confusion: FloatArray, n_rivals: int, constants: Constants) -> FloatArray:
    """States × classes: how much of each class a state shows. Rivals are the classes most often confused."""
    own = np.eye(len(confusion))
    overlap = confusion / np.sqrt(np.outer(confusion.sum(axis=1), confusion.sum(axis=0)) + 1e-9)
    rivals = np.argsort(np.where(own, np.inf, -overlap - overlap.T), axis=1, kind="stable")[:, :n_rivals]
    torn = [(1 - constants.rival_signal) * own + constants.rival_signal * own[rival] for rival in rivals.T]
    return np.stack([own, constants.obscure_signal * own, *torn], axis=1).reshape(-1, len(own))
