"""Models scored against the people: may one replace them, how does it compare, and where does it depart?"""

from collections.abc import Iterable
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np

from crowdcore.analysis.result import Analysis
from crowdcore.analysis.trusted import on_scale, unblocked_people
from crowdcore.arrays import FloatArray, IntArray
from crowdcore.data.ids import as_array
from crowdcore.estimate import Estimate
from crowdcore.quality.alt_test import EPSILON, FEWEST_ITEMS, PASS_MARK, AltTest, Contests, alt_test, contests
from crowdcore.quality.means import Means
from crowdcore.quality.model_names import suggest_models
from crowdcore.quality.peers import Peers
from crowdcore.tables import Table, text_column
from crowdcore.wording import count, percent

_FEWEST_FOR_RANGE, _MOST_CLASSES = 10, 100
_COLUMNS = (
    "model", "winning_rate", "advantage_probability", "agreement", "advantage_low", "advantage_high", "agreement_low",
    "agreement_high", "people_agreement_min", "people_agreement_max", "n_items", "n_people", "epsilon", "answer",
)  # fmt: skip


@dataclass(frozen=True, eq=False, repr=False)
class ModelComparison:
    """The marked models beside the people who are not blocked, over one question or several together."""

    analyses: tuple[Analysis, ...]
    epsilon: float

    @cached_property
    def ids(self) -> tuple[Any, ...]:
        """Everyone, in the order that the arrays and an `AltTest`'s codes follow."""
        return tuple(dict.fromkeys(name for one in self.analyses for name in one.data.annotator_ids))

    @cached_property
    def tests(self) -> dict[Any, AltTest]:
        """By the model's id."""
        marked = frozenset().union(*(one.settings.models for one in self.analyses))
        return {name: alt_test(self._contests(name), self.epsilon) for name in self.ids if name in marked}

    @cached_property
    def closeness(self) -> Table:
        """A row for each model and person: the share of (other) people who give their answer, on the mean item.

        Ratings also have `distance`, from those people's mean.
        """
        who = np.concatenate([codes[one.data.annotator] for one, codes in zip(self.analyses, self._codes, strict=True)])
        agreement = np.concatenate([peers.agreement for peers in self._peers])
        is_model, n = np.array([name in self.tests for name in self.ids]), len(self.ids)
        n_items = np.bincount(who[~np.isnan(agreement)], minlength=n)
        table = Table({"annotator": as_array(self.ids), "is_model": is_model, "n_items": n_items})
        means = Means.of(who, n, agreement)
        table |= dict(zip(_bounded("agreement"), (means.value, *means.share_interval()), strict=True))
        if all(one.question.kind == "rating" for one in self.analyses):
            means = Means.of(who, n, np.abs(np.concatenate([self._gaps(at) for at in range(len(self.analyses))])))
            table |= dict(zip(_bounded("distance"), np.maximum((means.value, *means.interval()), 0), strict=True))
        is_person = np.bincount(who, np.concatenate([peers.own for peers in self._peers]), n) > 0
        return table.take(np.flatnonzero(is_model | (is_person & (n_items >= _FEWEST_FOR_RANGE))))

    def answer(self, model: Any) -> str:
        """May this model replace the annotators? The `verdict`, and then its `grounds`."""
        return f"{self.verdict(model)} {self.grounds(model)}"

    def verdict(self, model: Any) -> str:
        test = self.tests[model]
        if test.winning_rate is None:
            return f"It cannot be told whether {model} may replace your annotators."
        if test.winning_rate >= PASS_MARK:
            return f"Yes, {model} may replace your annotators."
        if np.mean(test.n_person_closer - test.n_model_closer < self.epsilon * test.n_items) >= PASS_MARK:
            return f"Not yet: {model} is not shown to be good enough to replace your annotators. More items may tell."
        return f"No, {model} may not replace your annotators."

    def grounds(self, model: Any) -> str:
        test = self.tests[model]
        if test.advantage is None:
            return f"The test needs a person with {FEWEST_ITEMS} items that the model and another person also answered."
        n = len(test.won)
        said = (
            f"The alt-test shows it to be as good as {test.won.sum()} of the {count(n, 'person', 'people')} tested, "
            f"allowing ε = {self.epsilon:g} for its lower cost, and half are needed. It does at least as well as a "
            f"person on {percent(test.advantage)} of the items."
        )
        bad = {one.data.annotator_ids[code] for one in self.analyses for code in np.flatnonzero(one.assessment.is_bad)}
        if n_bad := sum(self.ids[code] in bad for code in test.person[test.won]):
            said += f" Of those it matched, {n_bad} had a bad verdict: block them for a fairer test."
        if unmarked := frozenset().union(*map(_unmarked, self.analyses)):
            said += f" The people do not include {count(len(unmarked), 'other annotator')} named like a model."
        return said + " The test's authors ask for at least three people." * (n < 3)

    def table(self) -> Table:
        """The columns of models.csv."""
        near = self.closeness
        rows = []
        for model, test in self.tests.items():
            at = near["annotator"].tolist().index(model)
            row = {"model": model, "winning_rate": test.winning_rate, "n_items": int(near["n_items"][at])}
            if test.advantage:
                row |= zip(
                    ("advantage_probability", *_bounded("advantage")[1:]), vars(test.advantage).values(), strict=True
                )
            for measure in near.keys() & {"agreement", "distance"}:
                people = near[measure][~near["is_model"]].tolist()
                row |= {name: float(near[name][at]) for name in _bounded(measure)}
                row |= {f"people_{measure}_{end.__name__}": end(people, default=None) for end in (min, max)}
            rows.append(row | {"n_people": len(test.person), "epsilon": self.epsilon, "answer": self.answer(model)})
        on_scale = [*_bounded("distance"), "people_distance_min", "people_distance_max"] * ("distance" in near)
        return Table({name: [row.get(name) for row in rows] for name in (*_COLUMNS[:-1], *on_scale, "answer")})

    def __repr__(self) -> str:
        return "\n".join(map(self.answer, self.tests)) or "No annotator is marked as a model."

    @cached_property
    def _peers(self) -> list[Peers]:
        return [_people(one) for one in self.analyses]

    @cached_property
    def _codes(self) -> list[IntArray]:
        position = {name: code for code, name in enumerate(self.ids)}
        return [np.array([position[name] for name in one.data.annotator_ids]) for one in self.analyses]

    def _gaps(self, at: int) -> FloatArray:
        values = np.asarray(_scale(self.analyses[at]))[self.analyses[at].data.label]
        return values - self._peers[at].mean(values)

    def _contests(self, model: Any) -> Contests:
        parts, items = [], dict[Any, int]()
        for one, peers, codes in zip(self.analyses, self._peers, self._codes, strict=True):
            held = contests(peers, one.data.annotator_index.get(model, -1), _scale(one))
            item = np.array([items.setdefault(name, len(items)) for name in one.data.item_ids])
            parts.append((codes[held.person], item[held.item], held.lead))
        return Contests(*map(np.concatenate, zip(*parts, strict=True)))


def compare_models(analyses: Analysis | Iterable[Analysis], epsilon: float = EPSILON) -> ModelComparison:
    """Score the annotators in `Settings.models` against the people, by the alt-test.

    Args:
        analyses: One question's analysis, or several, whose items are then pooled.
        epsilon: How far a model may fall behind a person, for being cheaper.

    Returns:
        The comparison. It prints as the answer to "may this model replace my annotators?".

    Example:
        >>> from crowdcore import Settings, analyze
        >>> from crowdcore.simulate import simulate_crowd
        >>> crowd = simulate_crowd(300, ordinary=4, experts=1, expert_accuracy=(0.95, 0.95))
        >>> best = crowd.data.annotator_ids[crowd.kind.tolist().index("expert")]
        >>> compare_models(analyze(crowd.data, Settings(models=frozenset([best])))).table()["winning_rate"]
        [1.0]
    """
    return ModelComparison(tuple(map(on_scale, [analyses] if isinstance(analyses, Analysis) else analyses)), epsilon)


def departing_items(analysis: Analysis, model: Any) -> Table:
    """The items on which two or more people answered and none as the model did, the plainest cases first.

    For ratings, they are those that it rates above or below every one of them.
    """
    analysis = on_scale(analysis)
    data, peers, scale = analysis.data, _people(analysis), _scale(analysis)
    rows = np.flatnonzero((data.annotator == data.annotator_index[model]) & (peers.n > 1) & (peers.n_same == 0))
    items = data.item[rows]
    if scale is None:
        votes = data.where(peers.own).votes[items]
        people = {"people": as_array(data.classes)[votes.argmax(axis=1)], "n_saying_so": votes.max(axis=1, initial=0)}
        size = votes.max(axis=1, initial=0) ** 2 / peers.n[rows]
    else:
        values = scale[data.label]
        ends = np.full((2, data.n_items), -np.inf)
        for end, sign in zip(ends, (1, -1), strict=True):
            np.maximum.at(end, data.item[peers.own], sign * values[peers.own])
        people = {"people": peers.mean(values)[rows]}
        is_outside = (values[rows] > ends[0, items]) | (-values[rows] > ends[1, items])
        size = np.abs(values[rows] - people["people"]) * is_outside
    columns = {"item": as_array(data.item_ids)[items], "model": as_array(data.classes)[data.label[rows]], **people}
    table = Table({**columns, "n_people": peers.n[rows], **text_column(analysis.question, items)}, items)
    return table.take(np.argsort(-size, kind="stable")[: np.count_nonzero(size)])


def departing_classes(analysis: Analysis, model: Any) -> Table:
    """For the commonest classes: how often the model gives it too, beside how often another person does.

    Both are counted over the same labels: people's, on the items that the model and another person also answered.
    """
    analysis = on_scale(analysis)
    data, peers = analysis.data, _people(analysis)
    said = np.full(data.n_items, -1)
    by_model = data.annotator == data.annotator_index[model]
    said[data.item[by_model]] = data.label[by_model]
    rows = np.flatnonzero(peers.own & (peers.n > 0) & (said[data.item] >= 0))
    label, answer = data.label[rows], said[data.item[rows]]
    classes, sizes = np.unique(label, return_counts=True)
    classes, found = classes[np.argsort(-sizes, kind="stable")[:_MOST_CLASSES]], []
    for code in classes:
        of_class = label == code
        n_items = len(np.unique(data.item[rows[of_class]]))
        same = Estimate.of_share(np.mean(answer[of_class] == code) * n_items, n_items)
        others = np.bincount(answer[of_class & (answer != code)], minlength=1)
        instead = data.classes[others.argmax()] if others.any() else ""
        found.append((int(of_class.sum()), *vars(same).values(), peers.agreement[rows[of_class]].mean(), instead))
    names = ("n_labels", *_bounded("model"), "people", "instead")
    table = Table({"class": as_array(data.classes)[classes]}, classes)
    table |= {name: [row[at] for row in found] for at, name in enumerate(names)}
    return table.take(np.argsort(np.subtract(table["model_high"], table["people"]), kind="stable"))


def _people(analysis: Analysis) -> Peers:
    return Peers(analysis.data, unblocked_people(analysis) & ~analysis.data.annotators_among(_unmarked(analysis)))


def _unmarked(analysis: Analysis) -> frozenset[Any]:
    """Those who are named like models, and neither marked as one nor kept. Matching them would prove nothing."""
    return frozenset(suggest_models(analysis.data.annotator_ids)) - analysis.settings.models - analysis.settings.kept


def _scale(analysis: Analysis) -> FloatArray | None:
    return analysis.question.scale if analysis.question.kind == "rating" else None


def _bounded(name: str) -> tuple[str, str, str]:
    return name, f"{name}_low", f"{name}_high"
