"""Ratings that cannot belong to the scale that the others are on, such as 55 or −99 among ratings from 1 to 5."""

from dataclasses import dataclass

import numpy as np

from crowdcore.arrays import BoolArray, FloatArray
from crowdcore.data.annotations import Annotations
from crowdcore.wording import count


@dataclass(frozen=True)
class _Rules:
    rare: float = 0.1
    """At most this share of the ratings, at each end, can be off the scale."""
    gap: float = 1.5
    """A value stands apart beyond this many times the widest gap between the values that are on the scale."""
    wall: int = 20
    """A value that was given this often, with none a step beyond it, is an end of the scale."""
    most_steps: int = 200
    """With more distinct values than this, a scale has no steps, and only a gap as wide as the whole counts."""


OFF_SCALE = _Rules()


def find_off_scale(data: Annotations, scale: FloatArray) -> tuple[BoolArray, list[str]]:
    """Find the ratings that lie far from all the others.

    A value that is plainly off the scale is left out. One that only stands apart is kept. Each gets a sentence.

    Args:
        data: The ratings.
        scale: Per class, its number.

    Returns:
        Per label, whether to leave it out; and the sentences.

    Example:
        >>> data = Annotations.from_columns(range(12), ["ann"] * 12, [1, 2, 2, 3, 3, 3, 4, 4, 4, 5, 5, 55])
        >>> find_off_scale(data, np.array(data.classes))[0].nonzero()[0].tolist()
        [11]
    """
    values, position = np.unique(scale, return_inverse=True)
    given = np.bincount(position, np.bincount(data.label, minlength=len(scale)))
    values, given = values[given > 0], given[given > 0]
    below = np.cumsum(given)
    spare = max(OFF_SCALE.rare * below[-1], 1)
    first, last = int(np.searchsorted(below, spare, side="right")), int(np.searchsorted(below, below[-1] - spare))
    if below[-1] < 10 or len(values) < 4 or last < first:
        return np.zeros(data.n_labels, dtype=bool), []
    step = float(np.diff(values[first : last + 1]).max(initial=np.diff(values).min()))
    top, top_is_sure = _end(values, given, first, last, step)
    bottom, bottom_is_sure = _end(-values[::-1], given[::-1], len(values) - 1 - top, len(values) - 1 - first, step)
    low, high = values[-1 - bottom], values[top]
    # Scales start at 0 or 1, and many end at 10 or 100. Such a value may be rare and still meant.
    could_be_meant = ((scale >= 0) & (scale < low)) | ((scale > high) & np.isin(scale, (10, 100)))
    apart = ((scale < low) | (scale > high))[data.label]
    sure = ((scale < low) & bottom_is_sure) | ((scale > high) & top_is_sure)
    off = (sure & ~could_be_meant)[data.label]
    endings = (
        (off, "off the scale", "Left out. If that is a slip of the hand, correct it in the file."),
        (apart & ~off, "far from the rest and may be off the scale", "Counted as given: check that it was meant."),
    )
    return off, [_sentence(data, rows, low, high, what, ending) for rows, what, ending in endings if rows.any()]


def _end(values: FloatArray, given: FloatArray, first: int, last: int, step: float) -> tuple[int, bool]:
    """Going up from `last`: where the scale ends, and whether enough of it was seen to be sure."""
    gaps, spans = np.diff(values[last:]), values[last:-1] - values[first]
    widest = np.maximum.accumulate(np.append(step, gaps))[:-1]
    at_wall = (given[last:-1] >= OFF_SCALE.wall) & (len(values) <= OFF_SCALE.most_steps)
    breaks = np.flatnonzero((gaps > OFF_SCALE.gap * widest) & (at_wall | (gaps >= spans)))
    if not len(breaks):
        return len(values) - 1, False
    return last + int(breaks[0]), last + int(breaks[0]) - first >= 2


def _sentence(data: Annotations, rows: BoolArray, low: float, high: float, what: str, ending: str) -> str:
    row = int(rows.argmax())
    return (
        f"{count(int(rows.sum()), 'rating is', 'ratings are')} {what}, where the others run from {low:g} to {high:g}: "
        f"'{data.annotator_ids[data.annotator[row]]}' gave {data.classes[data.label[row]]} to item "
        f"'{data.item_ids[data.item[row]]}'. {ending}"
    )
