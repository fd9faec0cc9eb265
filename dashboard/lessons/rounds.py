"""Lesson 4: ExpertS, round by round."""

from functools import lru_cache

import numpy as np

from crowdcore.engine.loop import FitOptions
from crowdcore.experiments.result import Chart
from crowdcore.models.classes.experts import experts
from crowdcore.simulate import Crowd, experts_scenario
from crowdcore.wording import count
from dashboard.lessons.lesson import Lesson, Scene, groups, roc_chart


def scene(round: int, k: int, seed: int) -> Scene:
    crowd = _crowd(seed)
    fit = experts(crowd.data, FitOptions(), k=k)
    number = min(round, len(fit.rounds))
    current = fit.rounds[max(number - 1, 0)]
    kept = np.isin(np.arange(crowd.data.n_annotators), current.kept) & (number > 0)
    tried, is_expert = fit.batch < number, crowd.kind == "expert"
    headline = (
        f"Round {number} evaluates {count(len(current.candidates), 'annotator')} and keeps {kept.sum()}, among them "
        f"{(kept & is_expert).sum()} of the {is_expert.sum()} true experts."
    )
    if number == 0:
        headline = (
            f"Before the first round, all {len(kept)} annotators wait in the order of their entropy, and "
            f"{is_expert.sum()} of them are true experts. The first {k} will be evaluated first."
        )
    elif number == len(fit.rounds):
        reason = "Nobody is left" if tried.all() else "Nothing has changed"
        headline += (
            f" {reason}, so ExpertS stops with {tried.sum()} of {len(tried)} evaluated, and the vote of those kept "
            f"gets {np.mean(fit.winner == crowd.truth):.0%} right."
        )
    rank = np.argsort(fit.ranking) + 1.0
    score = fit.score.copy()
    score[current.candidates] = current.evaluation.score
    queue = groups(rank, score, {"Waiting": ~tried, "Dropped": tried & ~kept, "Kept": kept})
    threshold = max(fit.phi, float(np.median(current.evaluation.chance)))
    outcomes = {"Dropped": ~current.passed, "Kept": current.passed}
    outcomes = {"Waiting": np.full(len(current.passed), number == 0)} | {
        name: who & (number > 0) for name, who in outcomes.items()
    }
    return Scene(
        headline,
        (
            Chart(
                "The queue. ExpertS cannot see the scores of those waiting",
                "Rank by entropy, highest first",
                "Score S (0 is a spammer)",
                queue,
                y_range=(-0.04, 1.04),
            ),
            roc_chart("This round's annotators, and the band of typical luck", current.roc(), outcomes, threshold),
        ),
        last_step=len(fit.rounds),
    )


@lru_cache(maxsize=8)
def _crowd(seed: int) -> Crowd:
    return experts_scenario(shape="Cleveland", seed=seed)


LESSON = Lesson(
    tab="ExpertS",
    title="ExpertS, round by round",
    idea="Entropy is cheap, and puts the likely experts at the front of the queue. Each round runs EM on those kept "
    "so far and the next K, and drops whoever lies near the diagonal. It stops when a round changes nothing.",
    formulas=(r"S = {(α + β − 1)}^2", r'"keep if " S > max(φ, " " S_"luck")'),
    symbols="α is an annotator's hit rate and β their specificity. The paper's φ is 1 over the number of annotators. "
    "We also ask for more than the score that 1 spammer in 100 reaches by luck.",
    to_try="Play it with K = 10, then with K = 2 and K = 50. Which evaluates the fewest annotators, and how many "
    "experts does that saving cost?",
    controls={"round": "player", "k": "slider"},
    scene=scene,
)
