"""The search: first the blocs that could outvote the crowd, one at a time, then all the small rings at once."""

from collections.abc import Iterator

import numpy as np

from crowdcore.arrays import BoolArray, IntArray
from crowdcore.data.annotations import Annotations, Answers
from crowdcore.progress import Progress, silent
from crowdcore.rings.bloc import grow_bloc, item_options
from crowdcore.rings.camps import Camps
from crowdcore.rings.judge import Copiers, judge_bloc, judge_groups
from crowdcore.rings.pairs import Pairs, close_pairs, linked_groups
from crowdcore.rings.result import Rings, describe_rings
from crowdcore.rings.voices import ALONE, counted_once, voice_weights

_MOST_BLOCS = 8
_MOST_SEEDS, _SEED_BUDGET = 5, 900_000
_DOING = "Looking for rings"


def find_rings(data: Annotations, *, gold: Answers | None = None, seed: int = 0, progress: Progress = silent) -> Rings:
    """Find the groups who agree with each other where the rest of the crowd, agreeing among itself, does not.

    Near-identical annotators are a ring at any size. A looser group is a ring only as a minority. Otherwise the crowd
    has two `camps`, and `gold` decides between them. Gold also clears a group that it shows to be right.
    """
    search = _Search(data, None if gold is None else data.encode_answers(gold), seed)
    if data.n_labels and data.n_classes > 1 and data.labels_per_item.max() > 3:
        for attempt in range(_MOST_BLOCS):
            progress(attempt / _MOST_BLOCS, _DOING)
            if not search.merge_a_bloc():
                break
        progress(0.9, _DOING)
        search.merge_small_rings()
    return search.result()


class _Search:
    def __init__(self, data: Annotations, gold: IntArray | None, seed: int) -> None:
        self.original, self.gold, self.rng = data, gold, np.random.default_rng(seed)
        self.voice = np.full(data.n_annotators, ALONE)
        self.named = np.zeros(data.n_annotators, dtype=bool)
        self.camps: Camps | None = None
        self._start_over()

    def _start_over(self) -> None:
        self.data = counted_once(self.original, self.voice)
        self.options = item_options(self.data)
        self._pairs: Pairs | None = None

    @property
    def pairs(self) -> Pairs:
        if self._pairs is None:
            self._pairs = close_pairs(self.data, self.options, self.rng)
        return self._pairs

    def merge_a_bloc(self) -> bool:
        """Merge a bloc of exact copies; failing that, a camp that gold goes against; failing that, a looser ring."""
        findings: list[Copiers | Camps] = []
        blocs: list[BoolArray] = []
        for seed in self._seeds(blocs, findings):
            bloc = grow_bloc(self.data, self.options, seed)
            if any((bloc.members != seen).sum() <= 0.05 * seen.sum() for seen in blocs):
                continue
            blocs.append(bloc.members)
            finding = judge_bloc(self.data, self.options, bloc, self.gold)
            if isinstance(finding, Copiers) and finding.exact:
                return self._merge(finding)
            findings += [finding] if finding else []
        splits = [finding for finding in findings if isinstance(finding, Camps)]
        if splits:
            return self.camps is None and self._split(
                max(splits, key=lambda camps: (any(camps.copy_like), camps.n_disputed))
            )
        return any(self._merge(finding) for finding in findings if isinstance(finding, Copiers))

    def _split(self, camps: Camps) -> bool:
        self.camps = camps
        if camps.trusted is None:
            return False
        losers = camps.side == 1 - camps.trusted
        return self._merge(
            Copiers(losers, losers & camps.firm & (camps.settled and camps.copy_like[1 - camps.trusted]))
        )

    def _seeds(self, blocs: list[BoolArray], findings: list[Copiers | Camps]) -> Iterator[BoolArray]:
        """Everyone; the larger groups of suspicious pairs; the circles of the best connected; and each camp."""
        yield np.ones(self.data.n_annotators, dtype=bool)
        yield from self._pair_seeds(blocs)
        for camps in [finding for finding in findings if isinstance(finding, Camps)][:1]:
            yield from (camps.side == side for side in (0, 1))

    def _pair_seeds(self, blocs: list[BoolArray]) -> Iterator[BoolArray]:
        n = self.data.n_annotators
        pairs = self.pairs
        group = linked_groups(n, pairs.first[pairs.suspicious], pairs.second[pairs.suspicious])
        sizes = np.bincount(group + 1)[1:]
        yield from (group == number for number in np.argsort(-sizes, kind="stable")[:3] if sizes[number] >= 4)
        close = pairs.closeness > 0
        first, second = pairs.first[close], pairs.second[close]
        closeness = np.bincount(np.append(first, second), np.tile(pairs.closeness[close], 2), n)
        ties = closeness / (self.data.labels_per_annotator + 10)
        for _ in range(np.clip(_SEED_BUDGET // self.data.n_labels, 1, _MOST_SEEDS)):
            hub = ties.argmax()
            circle = np.isin(np.arange(n), [hub, *second[first == hub], *first[second == hub]])
            if not ties[hub]:
                return
            if circle.sum() >= 4:
                yield circle
            ties[circle] = 0
            ties[blocs[-1]] /= 4

    def _merge(self, copiers: Copiers) -> bool:
        absorbed = np.unique(self.voice[copiers.members])
        members = copiers.members | np.isin(self.voice, absorbed[absorbed != ALONE])
        self.voice[members] = self.voice.max() + 1
        self.named |= copiers.named
        self._start_over()
        return True

    def merge_small_rings(self) -> None:
        if self.camps is not None and self.camps.trusted is None:
            return  # With no agreed "rest of the crowd", any two members of a camp would look like a ring.
        pairs = self.pairs
        for links in (pairs.suspicious & pairs.identical, pairs.suspicious):
            free = links & (self.voice[pairs.first] == ALONE) & (self.voice[pairs.second] == ALONE)
            if free.any():
                group = linked_groups(self.data.n_annotators, pairs.first[free], pairs.second[free])
                in_ring = np.append(judge_groups(self.data, group, self.gold), False)[group]
                self.voice[in_ring] = self.voice.max() + 1 + group[in_ring]
                self.named |= in_ring

    def result(self) -> Rings:
        voice = _renumbered(self.voice)
        sizes = np.bincount(voice[self.named], minlength=voice.max(initial=0) + 1)
        group = _renumbered(np.where(self.named & (sizes[voice] > 1), voice, ALONE))
        return Rings(
            rings=describe_rings(self.original, group),
            camps=self.camps,
            group=group,
            voice=voice,
            weight=voice_weights(self.original, voice),
        )


def _renumbered(group: IntArray) -> IntArray:
    """Numbers from 0 with no gaps, the largest group first."""
    _, number, sizes = np.unique(group[group != ALONE], return_inverse=True, return_counts=True)
    renumbered = np.full(len(group), ALONE)
    renumbered[group != ALONE] = np.argsort(np.argsort(-sizes, kind="stable"))[number]
    return renumbered
