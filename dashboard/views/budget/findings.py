"""What the Budget page says about a replay."""

import numpy as np

from crowdcore import UNKNOWN
from crowdcore.arrays import IntArray
from crowdcore.online import Replay
from crowdcore.wording import count, percent
from dashboard.views.budget.stream import Stream

NO_TRUTH = (
    "These policies learn whom to trust by buying true labels from an expert, and are scored on other true labels. "
    "Add a file of known answers on the Data page, or let the consensus stand in for them."
)
STAND_IN = (
    "Stand-in: the consensus of all the labels plays the expert and is also the score. These plots show agreement "
    "with it, not accuracy. Agreement flatters a policy, and cannot reveal a crowd that is wrong together."
)


def headline(replay: Replay, majority: float, stream: Stream) -> str:
    score = "agrees with the consensus on" if stream.is_stand_in else "is right on"
    opening = f"With {count(stream.cheaters, 'simulated cheater')} added, " if stream.cheaters else ""
    return (
        f"{opening}{replay.policy.name} {score} {percent(replay.accuracy)} of held-out items, for "
        f"{replay.label_share:.0%} of the labels and {count(round(replay.queries.mean()), 'expert answer')}; "
        f"majority vote on all the labels gets {majority:.1%}."
    )


def protocol(replay: Replay) -> str:
    return (
        f"Each of {len(replay.queries)} folds learns on {count(round(replay.training_items.mean()), 'item')} and is "
        "scored on the rest. Bands run from the worst fold to the best. ★ is the current policy, ● a slider's place."
    )


def regret_note(replay: Replay) -> str:
    promise = "Theorem 1's bound is promised only for EW and GF, when they see every label and every truth."
    if replay.data.n_labels == replay.data.n_items * replay.data.n_annotators:
        return promise
    return f"{promise} Regret is taken against each annotator on their own items, and the largest is shown."


def published_effects(replay: Replay, answers: IntArray) -> str:
    """What the rules as published did in this run. Empty if none was in play."""
    policy, effects = replay.policy, []
    queried = answers[replay.trace.queried]
    if policy.published_margin and policy.when == "margin" and len(queried):
        effects.append(
            f"With the margin as published, {np.mean(queried == 0):.0%} of the queries fell on items of class "
            f"“{replay.data.classes[0]}”, which makes up {np.mean(answers[answers != UNKNOWN] == 0):.0%} of the items."
        )
    if unpaid := round(replay.labels_unpaid.mean()):
        effects.append(
            f"Scoring the unasked read {count(unpaid, 'label')} that nobody had ordered; they count as spent."
        )
    return " ".join(effects)
