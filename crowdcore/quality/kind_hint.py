"""Whether labels that were read as classes look like opinions or ratings, for which "wrong" is an unfair word."""

import re
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from crowdcore.arrays import FloatArray
from crowdcore.data.annotations import Annotations
from crowdcore.data.question import Question
from crowdcore.quality.peers import Peers


@dataclass(frozen=True)
class _Limits:
    most_labels: int = 50_000
    """Larger data is judged on evenly spaced items that hold about this many labels."""
    fewest_disagreements: int = 20
    """With fewer labels in dispute there is no pattern to see."""
    settled_alpha: float = 0.6
    """From this nominal α on, people give the very same answer so often that classes are a fair reading."""
    near: float = 0.9
    """On a scale, two labels that differ lie closer than this share of the squared distance of two random ones."""
    codes_alpha: float = 0.2
    """Up to ten numbers from 0 are how programs name classes. They pass for a scale only below this α."""
    wide_alpha: float = 0.4
    """Many numbers with a nominal α below this are a wide scale, and above it the codes of many classes."""
    most_points: int = 12
    """A scale with more values is wide."""
    rating_alpha: float = 0.45
    """From this α on the distances, people see one score in an item, and "rating" is suggested before "opinion"."""


_LIMITS = _Limits()
_MATTER_OF_OPINION = re.compile(
    r"(?<![a-z])(in|im|un|non|not)?(offensive|toxic|hate|abusive|insulting|funny|humou?r|polite|rude|sarcas|iron[yi]|"
    r"opinion|subjective|attractive|moral|strongly.?(dis)?agree)"
)


class KindHint(NamedTuple):
    kind: str
    """Either "opinion" or "rating"."""
    warning: str
    withheld: str
    """Why the block list waits."""


def suggest_kind(question: Question) -> KindHint | None:
    """Say if a question whose kind nobody chose looks like another kind than classes.

    Args:
        question: The people's labels. Known answers show that there is a right one, unless the scale is wide.

    Returns:
        The likelier kind with what to tell the user, or None.

    Example:
        >>> item, annotator = np.indices((40, 3)).reshape(2, -1)
        >>> stars = np.clip(item % 5 + annotator, 1, 5)
        >>> suggest_kind(Question(data=Annotations.from_columns(item, annotator, stars))).kind
        'rating'
    """
    if question.kind != "class" or question.kind_chosen:
        return None
    named = _MATTER_OF_OPINION.search(" ".join(map(str, (question.name, *question.data.classes))).lower())
    scale = question.scale if question.data.n_classes >= 4 else None
    if not named and scale is None:
        return None
    data = _paired_sample(question.data)
    alpha, n_disputed = _nominal_alpha(data)
    if n_disputed < _LIMITS.fewest_disagreements or alpha >= _LIMITS.settled_alpha:
        return None
    has_answers = question.gold is not None or question.truth is not None
    if scale is not None and len(scale) > _LIMITS.most_points:
        has_gaps = np.ptp(scale) != len(scale) - 1
        if alpha < _LIMITS.wide_alpha and (has_gaps or _interval_alpha(data, scale) > 1 - _LIMITS.near * (1 - alpha)):
            return _hint("rating", f"they are {len(scale):,} different numbers, and seldom exactly the same")
    elif scale is not None and not has_answers and _is_graded(data, scale, alpha):
        kind = "rating" if _interval_alpha(data, scale) >= _LIMITS.rating_alpha and not named else "opinion"
        if not _may_be_codes(question) or alpha < _LIMITS.codes_alpha:
            return _hint(kind, "they lie on a scale, and people who disagree mostly choose nearby points")
    if named and not has_answers:
        reason = f"people often disagree, and the question or its classes say '{named.group()}'"
        return _hint("opinion", reason, or_else=question.scale is not None and question.data.n_classes > 2)
    return None


def opinion_scale(question: Question) -> FloatArray | None:
    """The numbers of three or more classes that form a scale. Numbers from 0 must show that they are not mere codes."""
    if question.scale is None or question.data.n_classes < 3:
        return None
    if not _may_be_codes(question):
        return question.scale
    data = _paired_sample(question.data)
    alpha, n_disputed = _nominal_alpha(data)
    return question.scale if n_disputed and _is_graded(data, question.scale, alpha) else None


def _may_be_codes(question: Question) -> bool:
    n_classes = question.data.n_classes
    return not question.ordered and n_classes <= 10 and set(np.asarray(question.scale)) == set(range(n_classes))


def _is_graded(data: Annotations, scale: FloatArray, alpha: float) -> bool:
    return 1 - _interval_alpha(data, scale) < _LIMITS.near * (1 - alpha) and _neighbours_are_closest(data, scale)


def _hint(kind: str, reason: str, or_else: bool = True) -> KindHint:
    uses = {"opinion": "--kind opinion if people may fairly differ", "rating": "--kind rating for a score on each item"}
    choices = [uses.pop(kind), *list(uses.values()) * or_else]
    return KindHint(
        kind,
        f"These labels look like {kind}s: {reason}. Read as classes, someone who is merely harsher than the rest "
        f"looks careless. Choose the kind of question on the page, or pass {', '.join(choices)}, or --kind class if "
        "each item has one right answer.",
        f"Nobody is suggested for blocking until you choose the kind of question, since the labels look like {kind}s.",
    )


def _paired_sample(data: Annotations) -> Annotations:
    chosen = data.labels_per_item > 1
    stride = 1 + int(data.labels_per_item[chosen].sum()) // _LIMITS.most_labels
    return data.where((chosen & (np.cumsum(chosen) % stride == 0))[data.item])


def _nominal_alpha(data: Annotations) -> tuple[float, float]:
    """α, and how many labels another label of their item is expected to differ from."""
    n_disputed = np.sum(1 - Peers(data, np.ones(data.n_annotators, dtype=bool)).agreement)
    overall = np.bincount(data.label) / max(data.n_labels, 1)
    return float(1 - n_disputed / max(data.n_labels * float(1 - overall @ overall), 1e-12)), float(n_disputed)


def _interval_alpha(data: Annotations, scale: FloatArray) -> float:
    value, n = scale[data.label], data.labels_per_item[data.item]
    within = (value - np.bincount(data.item, value)[data.item] / n) ** 2 * n / (n - 1)
    return float(1 - within.mean() / np.maximum(value.var(), 1e-12))


def _neighbours_are_closest(data: Annotations, scale: FloatArray) -> bool:
    """On a scale every two neighbours are mixed up. Numbered classes that resemble each other are so only in blocks."""
    items, item = np.unique(data.item, return_inverse=True)
    rank, size = np.argsort(np.argsort(scale)), len(scale)
    votes = np.bincount(item * size + rank[data.label], minlength=len(items) * size).reshape(-1, size)
    together = (votes / (votes.sum(axis=1, keepdims=True) - 1)).T @ votes
    by_chance = np.outer(votes.sum(axis=0), votes.sum(axis=0)) / data.n_labels
    far = np.triu(np.ones((size, size), dtype=bool), 2)
    expected = np.diag(by_chance, 1) * together[far].sum() / max(by_chance[far].sum(), 1e-12)
    return bool((np.diag(together, 1) >= expected - np.sqrt(expected) - 1).all())
