"""One repetition of the ExpertS paper's comparison: its four methods on one simulated crowd."""

import time
from collections.abc import Callable, Sequence
from dataclasses import replace
from typing import Any

import numpy as np

from crowdcore.arrays import FloatArray
from crowdcore.experiments.result import Run
from crowdcore.models.classes.experts import ExpertsFit
from crowdcore.models.classes.registry import aggregate
from crowdcore.models.classes.spem import SpemFit
from crowdcore.models.consensus import Consensus
from crowdcore.quality.scores import auc
from crowdcore.simulate.crowd import Crowd

AS_PUBLISHED = "ExpertS, φ = 1/T alone"
CONTENDERS: dict[str, dict[str, Any]] = {
    "Majority vote": {"method": "majority"},
    "Baseline EM": {"method": "dawid-skene"},
    "SpEM": {"method": "spem"},
    "ExpertS": {"method": "experts"},
    AS_PUBLISHED: {"method": "experts", "as_published": True},
}
PAPER_METHODS = tuple(CONTENDERS)[:4]
DETECTORS = tuple(CONTENDERS)[2:]

Trials = dict[tuple[str, str], FloatArray]
"""For a contender and a measure, the value in each setting (rows) and repetition (columns)."""


def run_trials(crowd_of: Callable[[Any, int], Crowd], settings: Sequence[Any], repetitions: int, run: Run) -> Trials:
    """`crowd_of` is given a setting and a seed. All contenders meet the same crowds."""
    seeds = np.random.default_rng(run.seed).integers(2**32, size=(len(settings), repetitions))
    trials: Trials = {}
    for number, ((row, column), seed) in enumerate(np.ndenumerate(seeds)):
        run.progress(number / seeds.size, f"crowd {number + 1:,} of {seeds.size:,}")
        crowd = crowd_of(settings[row], int(seed))
        for name, options in CONTENDERS.items():
            for measure, value in _measure(crowd, options).items():
                trials.setdefault((name, measure), np.empty(seeds.shape))[row, column] = value
    return trials


def _measure(crowd: Crowd, options: dict[str, Any]) -> dict[str, float]:
    data = replace(crowd.data)  # A new object has nothing cached, so each contender pays for its own indexes.
    start = time.perf_counter()
    fit = aggregate(data, **options)
    seconds = time.perf_counter() - start
    return {
        "auc": auc(fit.posterior, crowd.truth),
        "seconds": seconds,
        "detected": float(np.mean(~fit.used[crowd.kind == "spammer"])),
        "kept": float(np.mean(fit.used[crowd.kind == "expert"])),
        "evaluated": float(fit.evaluated.mean()) if isinstance(fit, ExpertsFit) else 1.0,
        "used": _annotators_over_rounds(fit),
    }


def _annotators_over_rounds(fit: Consensus) -> int:
    if isinstance(fit, ExpertsFit):
        return sum(len(each.candidates) for each in fit.rounds)
    return sum(fit.active) if isinstance(fit, SpemFit) else fit.data.n_annotators
