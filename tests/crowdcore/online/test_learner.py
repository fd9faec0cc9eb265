import pickle

import numpy as np
import pytest

from crowdcore import InputError
from crowdcore.online import POLICIES, Learner, Policy, replay
from crowdcore.online.folds import Folds
from crowdcore.simulate import simulate_crowd

CROWD = simulate_crowd(151, experts=4, spammers=3, colluders=3, labels_per_item=6, seed=4)


class Scripted(np.random.Generator):
    """Hands out whatever is put in `next`."""

    def __init__(self):
        super().__init__(np.random.PCG64())

    def random(self, size=None):
        return self.next


@pytest.mark.parametrize(
    "policy", [*POLICIES.values(), Policy.named("EW-All", charge_unasked=True)], ids=lambda p: p.name
)
def test_a_learner_given_the_same_draws_does_what_the_replay_does(policy):
    data = CROWD.data.where(np.arange(CROWD.data.n_labels) % 7 > 0)
    result, folds, rng = replay(data, CROWD.truth, policy, folds=2), Folds(data, CROWD.truth, 2, 0), Scripted()
    learner, trace = Learner(range(data.n_annotators), [0, 1], result.policy, seed=rng), result.trace
    for step, item in enumerate([*np.flatnonzero(trace.fold == 1), *np.flatnonzero(trace.fold == 0)]):
        rows, learning = np.flatnonzero(data.item == item), trace.fold[item] == 1
        recorded = dict(zip(data.annotator[rows].tolist(), data.label[rows].tolist(), strict=True))
        rng.next = folds.crowd.draws[rows]
        asked = learner.whom_to_ask(recorded, explore=learning)
        assert asked == data.annotator[rows[trace.asked[1, rows]]].tolist()
        forecast = learner.predict({annotator: recorded[annotator] for annotator in asked})
        assert forecast.label == trace.predicted[1, item]
        if learning:
            rng.next = folds.query_draws[step, 1]
            assert learner.should_query(forecast) == trace.queried[item]
        if learning and trace.queried[item]:
            learner.update(forecast, CROWD.truth[item], unasked=recorded if policy.charge_unasked else None)


def test_annotators_can_join_later_and_truths_can_come_late():
    learner = Learner([], ["cat", "dog"], "LO")
    assert learner.weights == {}
    forecasts = [learner.predict({"ann": "cat", "bob": "dog", "cy": "dog"}) for _ in range(8)]
    assert forecasts[0].label == "dog"
    for forecast in forecasts:
        learner.update(forecast, "cat")
    assert learner.predict({"ann": "cat", "bob": "dog", "cy": "dog"}).label == "cat"
    assert learner.whom_to_ask(["dee", "ann"]) == ["dee", "ann"]


def test_a_pickled_learner_carries_on_the_same():
    learner = Learner("abcdef", "xy", Policy(who="random", ask_rate=0.5), seed=5)
    learner.update(learner.predict({"a": "x", "b": "y"}), "x")
    copy = pickle.loads(pickle.dumps(learner))
    assert (copy.weights, copy.whom_to_ask()) == (learner.weights, learner.whom_to_ask())


def test_misuse_is_explained_and_changes_nothing():
    learner = Learner("ab", "xy")
    with pytest.raises(InputError, match="'z' is not among the classes"):
        learner.update(learner.predict({"a": "x", "b": "y"}), "z")
    with pytest.raises(InputError, match="at least one label"):
        learner.predict({})
    with pytest.raises(InputError, match="Nobody is available"):
        learner.whom_to_ask([])
    with pytest.raises(InputError, match="query_rate"):
        Learner("ab", "xy", "REW")
    assert (learner.weights, learner.n_queried) == ({"a": 0.5, "b": 0.5}, 0)
