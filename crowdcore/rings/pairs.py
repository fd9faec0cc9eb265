"""The sparse search for pairs who share their unusual labels.

Annotators who gave the same minority label to an item are lined up so that those with similar records stand
together (by MinHash), and only neighbours become candidates. The work grows with the labels, never with the pairs.
"""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from crowdcore.arrays import BoolArray, FloatArray, IntArray
from crowdcore.data.annotations import Annotations
from crowdcore.engine.cells import Cells, annotator_cells, blocks, item_cells


class _Tuning(NamedTuple):
    """Which pairs are compared, and which are suspicious."""

    disputed_share: float = 0.7  # A majority label is telling if it has no more of an item's votes,
    most_votes: int = 200  # and the item no more votes than this.
    habit_share: float = 0.8  # A label that an annotator gives more often tells nothing.
    most_tokens: int = 2_000_000  # telling labels; more are sampled
    hashes: int = 20  # MinHashes for each annotator
    orders: int = 32  # in which they are combined
    most_neighbours: int = 6  # on each side in the line
    neighbour_budget: int = 600_000  # meetings in all, beyond those of nearest neighbours
    fewest_meetings: int = 3  # to be a candidate
    prior_labels: int = 20  # added to the busier one's labels, in ranking the candidates
    lookups_a_pair: int = 400  # items, spread evenly
    lookup_budget: int = 600_000  # items, for all pairs
    identical: float = 0.96  # A pair who give this share of the same labels are identical,
    identical_errors: int = 3  # and suspicious with this much surprise.
    loose_errors: int = 4  # Any other pair needs this much,
    loose_share: float = 0.45  # and to dissent together this often when either does.
    tight_share: float = 0.8  # A pair who give this share of the same labels are tight,
    tight_items: int = 50  # on at least this many items.
    close_share: float = 0.72  # the agreement of a close pair,
    close_items: int = 10  # on at least this many items


_TUNED = _Tuning()


@dataclass(frozen=True, eq=False)
class Pairs:
    """Arrays per pair of annotators, counted over the items that both labelled."""

    first: IntArray
    second: IntArray
    shared: FloatArray
    same: FloatArray
    either_dissents: FloatArray
    dissent_together: FloatArray
    """The items on which both gave the same minority label."""
    surprise: FloatArray
    """By how many standard errors that is more than the items' votes and the two annotators' habits explain."""
    closeness: FloatArray
    """For a pair who mostly agree, the labels that they share beyond what the items' votes explain; else 0."""

    @property
    def suspicious(self) -> BoolArray:
        loose = (self.surprise > _TUNED.loose_errors) & (
            self.dissent_together > _TUNED.loose_share * self.either_dissents
        )
        return loose | (self.identical & (self.surprise > _TUNED.identical_errors))

    @property
    def identical(self) -> BoolArray:
        return self.same >= _TUNED.identical * self.shared

    @property
    def tight(self) -> BoolArray:
        """Copiers who outvote the few others on their items seldom dissent, and stand out only by this."""
        return (self.same >= _TUNED.tight_share * self.shared) & (self.shared >= _TUNED.tight_items)


def close_pairs(data: Annotations, rng: np.random.Generator) -> Pairs:
    options = item_cells(data)
    votes = options.size
    dissent = votes < options.largest(votes)[options.owner]
    # Majority labels on disputed items count too: a ring may outvote everyone on the items that it took.
    n_votes = data.labels_per_item
    disputed = votes <= np.where(n_votes <= _TUNED.most_votes, _TUNED.disputed_share * n_votes, 0)[options.owner]
    telling = (votes > 1) & (dissent | disputed)
    if votes @ telling > _TUNED.most_tokens:
        telling &= rng.random(len(options)) < _TUNED.most_tokens / (votes @ telling)
    rows = np.flatnonzero(telling[options.of_row])
    # Two people who nearly always say "yes" would meet everywhere, and crowd out the real candidates.
    habits = annotator_cells(data)
    rows = rows[(habits.size <= _TUNED.habit_share * data.labels_per_annotator[habits.owner])[habits.of_row[rows]]]
    first, second = _candidates(data, data.annotator[rows], options.of_row[rows], len(options), rng)
    return _compare(data, options, votes, dissent, first, second)


def _candidates(
    data: Annotations, annotator: IntArray, token: IntArray, n_tokens: int, rng: np.random.Generator
) -> tuple[IntArray, IntArray]:
    """The pairs who most often stand side by side, as many as can be checked."""
    n = data.n_annotators
    in_line = np.argsort(_places(annotator, token, n, n_tokens, rng))
    annotator, token = annotator[in_line].astype(np.int64), token[in_line]
    met = [np.empty(0, dtype=np.int64)]
    for step in range(1, int(np.clip(_TUNED.neighbour_budget // max(len(token), 1), 1, _TUNED.most_neighbours)) + 1):
        beside = np.flatnonzero(token[step:] == token[:-step])
        left, right = annotator[beside], annotator[beside + step]
        met.append(np.minimum(left, right) * n + np.maximum(left, right))
    keys, meetings = np.unique(np.concatenate(met), return_counts=True)
    often = meetings >= _TUNED.fewest_meetings
    (low, high), meetings = np.divmod(keys[often], n), meetings[often]
    n_labels = data.labels_per_annotator
    first, second = np.where(n_labels[low] <= n_labels[high], (low, high), (high, low))
    promise = (meetings - _TUNED.fewest_meetings + 1) / np.sqrt(
        n_labels[first] * (n_labels[second] + _TUNED.prior_labels)
    )
    best = np.argsort(-promise, kind="stable")
    best = best[np.cumsum(np.minimum(n_labels[first[best]], _TUNED.lookups_a_pair)) <= _TUNED.lookup_budget]
    return first[best], second[best]


def _places(annotator: IntArray, token: IntArray, n: int, n_tokens: int, rng: np.random.Generator) -> IntArray:
    """Per row, a sort key: the token, then eight of the annotator's MinHashes. Tokens differ in which eight."""
    annotator, token = annotator.astype(np.intp), token.astype(np.intp)
    smallest = np.full((_TUNED.hashes, n), np.iinfo(np.uint32).max, dtype=np.uint32)
    code = rng.integers(0, 2**32, n_tokens, dtype=np.uint32)[token]
    for row, multiplier in zip(smallest, rng.integers(0, 2**32, _TUNED.hashes, dtype=np.uint32) | 1, strict=True):
        np.minimum.at(row, annotator, code * multiplier)
    bits = (63 - n_tokens.bit_length()) // 8
    digits = (smallest % (2**bits - 1)).astype(np.int64)
    powers = 1 << (bits * np.arange(8))
    places = np.array([powers @ digits[rng.permutation(_TUNED.hashes)[:8]] for _ in range(_TUNED.orders)])
    return (token << (8 * bits)) | places[code % _TUNED.orders, annotator]


def _compare(
    data: Annotations, options: Cells, votes: FloatArray, dissent: BoolArray, first: IntArray, second: IntArray
) -> Pairs:
    pair, mine, theirs = _shared_options(data, options, first, second)

    def total(values: FloatArray | BoolArray | None) -> FloatArray:
        return np.bincount(pair, values, len(first)).astype(float)

    same = mine == theirs
    n_others = data.labels_per_item[options.owner[mine]] - 2
    surprise = np.full(len(first), np.inf)
    for lead, follow in ((mine, theirs), (theirs, mine)):
        # The follower could give that label because the item invites it, or because they often give it.
        crowd = (votes[lead] - 1 - same + 0.5) / (n_others + 1.5)
        chance = np.maximum(crowd, _habit(pair, options.label, lead, follow, data.n_classes)) * dissent[lead]
        excess = total(same & dissent[lead]) - total(chance)
        surprise = np.minimum(surprise, excess / np.sqrt(total(chance * (1 - chance)) + 1))
    either, together = total(dissent[mine] | dissent[theirs]), total(same & dissent[mine])
    shared, n_same = total(None), total(same)
    beyond_votes = n_same - total((votes[mine] + votes[theirs] - 1 - same) / (2 * n_others + 2))
    is_close = (n_same >= _TUNED.close_share * shared) & (shared >= _TUNED.close_items)
    closeness = np.where(is_close, np.maximum(beyond_votes, 0), 0)
    return Pairs(first, second, shared, n_same, either, together, surprise, closeness)


def _habit(pair: IntArray, label: IntArray, lead: IntArray, follow: IntArray, n: int) -> FloatArray:
    """Per shared item, how often the follower gives the leader's label, over all the pair's shared items."""
    given = np.bincount(pair * n + label[follow], minlength=(int(pair.max(initial=0)) + 1) * n)
    return given[pair * n + label[lead]] / np.bincount(pair)[pair]


def _shared_options(
    data: Annotations, options: Cells, first: IntArray, second: IntArray
) -> tuple[IntArray, IntArray, IntArray]:
    """For each item that a pair shares: the pair, and the option that each of the two chose."""
    involved = np.zeros(data.n_annotators, dtype=bool)
    involved[first] = involved[second] = True
    n_labels = data.labels_per_annotator * involved
    keys, filled = np.empty(n_labels.sum(), dtype=np.int64), 0
    for rows in blocks(data.n_labels):
        kept = involved[data.annotator[rows]]
        block = (data.annotator[rows][kept].astype(np.int64) << 32) | options.of_row[rows][kept]
        keys[filled : filled + len(block)] = block
        filled += len(block)
    keys.sort()
    lookups = np.minimum(n_labels[first], _TUNED.lookups_a_pair)
    pair = np.repeat(np.arange(len(first)), lookups)
    nth = np.arange(len(pair)) - (np.cumsum(lookups) - lookups)[pair]
    place = (np.cumsum(n_labels) - n_labels)[first][pair] + nth * n_labels[first][pair] // lookups[pair]
    mine = keys[place] & 0xFFFFFFFF
    # An item's options are numbered in a row, so the partner's label is the first key from the item's first option.
    item = options.owner[mine]
    n_options = np.bincount(options.owner)
    item_start = np.cumsum(n_options) - n_options
    found = keys.take(np.searchsorted(keys, (second[pair] << 32) | item_start[item]), mode="clip")
    theirs = found & 0xFFFFFFFF
    hit = (found >> 32 == second[pair]) & (options.owner[theirs] == item)
    return pair[hit], mine[hit], theirs[hit]


def linked_groups(n_annotators: int, first: IntArray, second: IntArray) -> IntArray:
    """Per annotator, the number of the connected group that these links put them in, or −1."""
    root = np.arange(n_annotators)
    while (root[first] != root[second]).any():
        np.minimum.at(root, np.maximum(root[first], root[second]), np.minimum(root[first], root[second]))
        while (root != root[root]).any():
            root = root[root]
    group = np.full(n_annotators, -1)
    linked = np.union1d(first, second)
    group[linked] = np.unique(root[linked], return_inverse=True)[1]
    return group
