"""Learning whom to trust while labelling on a budget: the BALEA framework of Hao, Hoi, Miao and Zhao."""

from crowdcore.online.learner import Forecast, Learner
from crowdcore.online.policy import POLICIES, Policy
from crowdcore.online.replays import Outcome, Replay, replay, replay_many
from crowdcore.online.trace import Trace, regret_bound

__all__ = [
    "POLICIES",
    "Forecast",
    "Learner",
    "Outcome",
    "Policy",
    "Replay",
    "Trace",
    "regret_bound",
    "replay",
    "replay_many",
]
