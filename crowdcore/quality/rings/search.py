"""Finding rings and camps, and deciding which is which."""

import numpy as np

from crowdcore.annotations import UNKNOWN, Annotations, Answers
from crowdcore.arrays import BoolArray, IntArray
from crowdcore.progress import Progress, silent
from crowdcore.quality.rings.bloc import Bloc, bloc_of, grow_bloc, item_options
from crowdcore.quality.rings.camps import Camps, Dispute, dispute_with, is_decisive
from crowdcore.quality.rings.likeness import measure_likeness
from crowdcore.quality.rings.result import Ring, Rings
from crowdcore.quality.rings.voices import ALONE, counted_once, voice_weights


def find_rings(data: Annotations, *, gold: Answers | None = None, seed: int = 0, progress: Progress = silent) -> Rings:
    voice = np.full(data.n_annotators, ALONE)
    rings = []
    if data.n_labels and data.n_classes > 1:
        bloc = grow_bloc(data, item_options(data), np.ones(data.n_annotators, dtype=bool))
        if measure_likeness(data, bloc.members - 1).below(0.85)[0] and bloc.deviation < 0.02:
            voice[bloc.members] = 0
            rings.append(
                Ring(members=np.flatnonzero(bloc.members), agreement=1 - bloc.deviation, n_items=0, n_against=0)
            )
    return Rings(rings=tuple(rings), camps=None, group=voice, voice=voice, weight=voice_weights(data, voice))
