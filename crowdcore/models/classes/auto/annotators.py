"""The annotator model: how each annotator answers an item of each class. docs/auto.md explains it.

An annotator either knows the class or guesses by a habit of their own (MACE; Hovy et al., 2013). That is the prior
of their confusion matrix (Dawid and Skene, 1979), which takes over as their labels add up. On a hard item they show
less of the class and more of a habit. Tables end with the annotators, the long axis, so that sums are vectorised.
"""

from dataclasses import dataclass, replace

import numpy as np

from crowdcore.arrays import FloatArray, IntArray
from crowdcore.data.annotations import Annotations
from crowdcore.engine.kernels import LabelPasses
from crowdcore.models.classes.auto.constants import Constants

# Limits of memory and time: the most cells of all confusion matrices, items × states, and labels × states.
_MOST_CONFUSIONS, _MOST_POSTERIORS, _MOST_WORK = 2**21, 2**25, 2**28
_KNOWING_STEPS = 2


@dataclass(frozen=True, eq=False, kw_only=True)
class AnnotatorModel:
    """An item's *state* is its class. Where hard items are told apart, the classes come twice: clear, then hard."""

    data: Annotations
    constants: Constants
    has_confusions: bool
    """False where confusion matrices would be too large. Knowing and habit then stand alone."""
    has_hard_items: bool
    knowing: FloatArray
    """Per annotator, the chance that they know the class of a clear item."""
    habit: FloatArray
    """Classes × annotators: what they say when they guess."""
    skill: FloatArray
    """Per annotator, their informedness: 1 if perfect, 0 for any way of guessing, and below 0 if inverted."""
    weights: FloatArray
    """Per annotator and class given, the log-likelihood of each state. Without confusions, of that class alone."""
    clear_over_hard: FloatArray | float = 1.0
    """Classes × labels × annotators: how much likelier a label is on a clear item than on a hard one."""

    @classmethod
    def unfitted(cls, data: Annotations, constants: Constants) -> "AnnotatorModel":
        def can_hold(n_states: int) -> bool:
            return data.n_items * n_states <= _MOST_POSTERIORS and data.n_labels * n_states <= _MOST_WORK

        has_confusions = data.n_annotators * data.n_classes**2 <= _MOST_CONFUSIONS and can_hold(data.n_classes)
        is_deep = np.median(data.labels_per_item[data.labels_per_item > 0]) >= constants.labels_for_hard_items
        shares = data.class_counts.sum(axis=0) + 1.0
        return cls(
            data=data,
            constants=constants,
            has_confusions=has_confusions,
            has_hard_items=bool(has_confusions and is_deep and can_hold(2 * data.n_classes)),
            knowing=np.full(data.n_annotators, constants.unmeasured_skill),
            habit=(shares / shares.sum())[:, None],
            skill=np.zeros(data.n_annotators),
            weights=np.empty(0),
        )

    def count(self, posterior: FloatArray) -> FloatArray:
        """What `learn` needs of an items × states posterior."""
        passes = LabelPasses(self.data)
        if not self.has_confusions:
            return passes.cell_hits(posterior)
        rest = passes.sum_by_cell(posterior[:, 1:])  # The first state has what the others leave, which saves a pass.
        return np.column_stack([np.maximum(passes.cells.size - rest.sum(axis=1), 0), rest])

    def learn(self, counts: FloatArray) -> "AnnotatorModel":
        """The M-step."""
        data, cells, pull = self.data, LabelPasses(self.data).cells, self.constants.symmetry
        table = np.zeros((*counts.shape[1:], data.n_classes, data.n_annotators))
        table[..., cells.label, cells.annotator] = counts.T
        if not self.has_confusions:
            knowing, habit = self._knowing_and_habit(table, data.class_counts.T.astype(float))
            odds = (knowing / (1 - knowing))[cells.annotator]
            own, even = np.log1p(odds / habit[cells.label, cells.annotator]), np.log1p(odds * data.n_classes)
            return replace(self, knowing=knowing, habit=habit, skill=knowing, weights=(1 - pull) * own + pull * even)

        table, on_hard = table[: data.n_classes], table[data.n_classes :]
        if self.has_hard_items:
            # Hard items tell of the confusions too, once the habit's pull is divided out. Were they left out, the
            # fit could call a whole class hard.
            as_if_clear = on_hard.sum(axis=1, keepdims=True) * _rows(on_hard * self.clear_over_hard + 1e-12)
            table = table + self.constants.hard_signal * as_if_clear
        same, given, ratio = np.eye(data.n_classes)[:, :, None], table.sum(axis=0), self.clear_over_hard
        knowing, habit = self._knowing_and_habit(np.einsum("kkj->kj", table), given)
        confusion = _rows(table + self.constants.confusion_prior * self._prior(knowing, habit, table))
        skill = (np.einsum("kkj->j", confusion) - 1) / (data.n_classes - 1)
        clear = np.log(_rows(confusion ** (1 - pull) * (skill * same + (1 - skill) / data.n_classes) ** pull))
        if self.has_hard_items:
            hard_habit = on_hard.sum(axis=0) + self.constants.hard_habit_prior * habit
            hard = _rows(hard_habit * np.exp(self.constants.hard_signal * (clear - clear.mean(axis=0))))
            clear, ratio = np.concatenate([clear, np.log(hard)]), np.exp(clear) / hard
        weights = (clear - clear[0])[:, cells.label, cells.annotator].T
        return replace(self, knowing=knowing, habit=habit, skill=skill, weights=weights, clear_over_hard=ratio)

    def evidence(self) -> FloatArray:
        """Items × states: the log-likelihood of each item's labels, less a constant per item."""
        passes = LabelPasses(self.data)
        if not self.has_confusions:
            return passes.cell_votes(self.weights)
        evidence = np.zeros((self.data.n_items, self.weights.shape[1]), order="F")
        evidence[:, 1:] = passes.sum_of_cells(self.weights[:, 1:])
        return evidence

    def remove(self, evidence: FloatArray, cell: IntArray) -> None:
        """Take one label, of this annotator and class, out of each row of `evidence`, in place."""
        if self.has_confusions:
            evidence -= self.weights.T.take(cell, axis=1, mode="clip").T
        else:
            evidence[np.arange(len(cell)), LabelPasses(self.data).cells.label[cell]] -= self.weights[cell]

    def weighted_votes(self) -> FloatArray:
        """Items × classes: the votes, each counted by its annotator's skill."""
        passes = LabelPasses(self.data)
        return passes.cell_votes(np.maximum(self.skill, 0)[passes.cells.annotator])

    @property
    def mean_skill(self) -> float:
        """The skill behind the average label."""
        return float(np.average(np.maximum(self.skill, 0), weights=self.data.labels_per_annotator))

    @property
    def typical_skill(self) -> float:
        """The skill behind the average vote that carries weight, which guessers do not lower."""
        skill = np.maximum(self.skill, 0) + 1e-9
        return float(np.average(skill, weights=skill * self.data.labels_per_annotator))

    def _knowing_and_habit(self, right: FloatArray, given: FloatArray) -> tuple[FloatArray, FloatArray]:
        """From the classes × annotators counts of the right labels, and of all labels."""
        knowing, habit, n_labels, prior = self.knowing, self.habit, given.sum(axis=0), self.constants.knowing_prior
        for _ in range(_KNOWING_STEPS):
            known = right * knowing / (knowing + (1 - knowing) * habit)
            of_crowd = (known.sum() + 1) / (n_labels.sum() + 2)
            knowing = (known.sum(axis=0) + prior * of_crowd) / (n_labels + prior)
            habit = np.maximum(given - known, 0) + self.constants.habit_prior / len(given)
            habit /= habit.sum(axis=0)
        return knowing, habit

    def _prior(self, knowing: FloatArray, habit: FloatArray, counts: FloatArray) -> FloatArray:
        """Knowing or guessing, tilted toward the confusions that the whole crowd makes oftener than that implies."""
        implied = knowing * np.eye(len(habit))[:, :, None] + (1 - knowing) * habit
        expected = np.einsum("klj,kj->kl", implied, counts.sum(axis=1))
        tilt = ((counts.sum(axis=2) + 1) / (expected + 1)) ** self.constants.crowd_confusion
        return _rows(implied * tilt[:, :, None])


def _rows(table: FloatArray) -> FloatArray:
    """States × labels × annotators, scaled in place so that each state's labels sum to 1."""
    table /= table.sum(axis=1, keepdims=True)
    return table
