"""One fit of the annotator model to labels in which each ring already counts once."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from crowdcore.arrays import BoolArray, FloatArray, IntArray
from crowdcore.data.annotations import UNKNOWN, Annotations
from crowdcore.engine.loop import FitOptions, pin_gold
from crowdcore.engine.stop import Stop
from crowdcore.engine.ties import leaders
from crowdcore.models.classes.auto.classifier import Classifier
from crowdcore.models.classes.auto.confidence import Calibrated, Signal, calibrated, keep_unchallenged, measure_signal
from crowdcore.models.classes.auto.constants import CONSTANTS, Constants
from crowdcore.models.classes.auto.em import Parameters, fit_parameters
from crowdcore.models.classes.auto.gold import GoldCheck, check_gold
from crowdcore.models.classes.auto.teams import SplitTeams, find_split_teams


@dataclass(frozen=True, eq=False, kw_only=True)
class CrowdFit:
    """The source of `auto`'s labels, and of every annotator's accuracy and verdict whatever the method."""

    parameters: Parameters
    signal: Signal
    split_teams: SplitTeams | None
    posterior: FloatArray
    ceiling: FloatArray
    """Per item, what the confidence would be if the annotators shared no error."""
    error_correlation: float
    gold_check: GoldCheck | None
    stop: Stop

    @cached_property
    def winner(self) -> IntArray:
        return leaders(self.posterior).argmax(axis=1)

    @cached_property
    def confidence(self) -> FloatArray:
        return self.posterior.max(axis=1)

    @cached_property
    def can_be_judged(self) -> BoolArray:
        """Per annotator, whether those who share their items are shown to be better than guessers."""
        shown = np.full(self.parameters.annotators.data.n_annotators, self.signal.is_shown)
        return shown if self.split_teams is None else shown & ~self.split_teams.members


def calibrated_by_team(fitted: Parameters, signal: Signal, split_teams: SplitTeams | None) -> Calibrated:
    found = calibrated(fitted, signal)
    if split_teams is not None:
        own, items = calibrated(fitted, split_teams.signal), split_teams.items
        found.posterior[items], found.ceiling[items] = own.posterior[items], own.ceiling[items]
    return found


def fit_crowd(
    data: Annotations,
    options: FitOptions,
    constants: Constants = CONSTANTS,
    *,
    ruled: BoolArray | None = None,
    probabilities: FloatArray | None = None,
    anonymous: bool = False,
) -> CrowdFit:
    """Fit the model to two or more classes. The arguments are those of `auto`."""
    classifier = None if probabilities is None else Classifier.of(probabilities, data, constants)
    fitted, without_gold, stop = fit_parameters(data, options, constants, classifier)
    signal, gold, check = measure_signal(fitted, options.gold, anonymous), options.gold, None
    split_teams = find_split_teams(fitted, gold) if signal.trust else None
    posterior, ceiling, correlation = calibrated_by_team(fitted, signal, split_teams)
    if classifier is None:
        keep_unchallenged(data, posterior, gold, constants)
    if gold is not None and without_gold is not None:
        sampled = (data.labels_per_item > 0) & (True if ruled is None else ~ruled)
        if len(items := np.flatnonzero(sampled & (gold != UNKNOWN))):
            posterior[items] = calibrated_by_team(without_gold, signal, split_teams).posterior[items]
            among = posterior if sampled.all() else posterior[sampled]
            check = check_gold(among, (np.cumsum(sampled) - 1)[items], gold[items], constants)
            posterior = check.correct(posterior)
    pin_gold(posterior, gold)
    ceiling = np.maximum(ceiling, posterior.max(axis=1))
    return CrowdFit(
        parameters=fitted,
        signal=signal,
        split_teams=split_teams,
        posterior=posterior,
        ceiling=ceiling,
        error_correlation=correlation,
        gold_check=check,
        stop=stop,
    )
