"""What annotators' own habits say about their labels: one writes Y for yes, and a program writes -1 for nothing."""

from collections.abc import Collection

import numpy as np

from dashboard.reading import names, spelling
from dashboard.reading.agreement import agreement
from dashboard.reading.column import Column

_SAME = {"y": "yes", "true": "yes", "t": "yes", "1": "yes", "n": "no", "false": "no", "f": "no", "0": "no"}
_MOST_CLASSES = 30


def translation(short: Collection[str], full: Collection[str]) -> dict[str, str]:
    """Each label of `short` as the one of `full` that it begins or means; {} unless all of them have one."""
    found = {}
    for word in short:
        same = [other for other in full if _SAME.get(other, other) == _SAME.get(word, word)]
        longer = same or [other for other in full if word.isalpha() and other.startswith(word)]
        if len(longer) != 1:
            return {}
        found[word] = longer[0]
    return found if len(set(found.values())) == len(found) else {}


def own_spellings(label: Column, annotator: Column) -> dict[str, str]:
    """Where some annotators write every class another way than the rest do, their labels as the others spell them."""
    counts = label.counts(3 * _MOST_CLASSES + 1)
    keys = {typed: spelling.key(typed) for typed in counts if not spelling.is_usually_missing(typed)}
    words = sorted(set(keys.values()))
    if not 2 < len(words) <= _MOST_CLASSES or not any(translation([one], set(words) - {one}) for one in words):
        return {}
    used = np.array(
        [np.bincount(annotator.codes[_rows(label, keys, word)], minlength=len(annotator.values)) for word in words]
    )
    # Labels that one person uses side by side, or that a chain of people link, are different classes.
    linked = np.linalg.matrix_power((used > 0) @ (used > 0).T, len(words))
    groups = {frozenset(np.array(words)[row].tolist()): used[row].sum() for row in linked}
    main = max(groups, key=lambda group: (len(group), sum(map(len, group)), groups[group]))
    found = {
        short: full
        for group in groups
        if group != main and len(group) > 1
        for short, full in translation(group, main).items()
    }
    spelt = {keys[typed]: typed for typed in sorted(keys, key=counts.__getitem__)}
    return {spelling.plain(spelt[short]): spelling.plain(spelt[full]) for short, full in found.items()}


def abstains_with_minus_one(item: Column, annotator: Column, label: Column) -> bool:
    """Whether -1 is a labelling function's way to say nothing, and not the lowest of -1, 0 and 1."""
    if label.n_distinct > _MOST_CLASSES or "-1" not in map(spelling.key, label.counts()):
        return False
    numbers = label.map(spelling.key).numbers
    silent, spoken = numbers == -1, numbers >= 0
    if (
        (silent | spoken).mean() < 0.9
        or (numbers < -1).any()
        or (numbers[spoken] % 1).any()
        or not numbers[spoken].any()
    ):
        return False
    if 2 * sum(names.says(name, names.PROGRAM) for name in annotator.counts(100)) > min(100, annotator.n_distinct):
        return True
    if silent.mean() < 0.3:
        return False
    # People who see a class agree on it. Functions that abstain do not agree on where.
    on_silence = agreement(item.codes, silent.astype(np.int32))
    return on_silence.high < 0.2 and agreement(item.codes[spoken], label.codes[spoken]).low > on_silence.high + 0.2


def _rows(label: Column, keys: dict[str, str], word: str) -> np.ndarray:
    return label.equals(*(typed for typed, key in keys.items() if key == word))
