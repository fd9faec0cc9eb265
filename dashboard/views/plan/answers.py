"""A plan in words and tables."""

import numpy as np
import pandas as pd

from crowdcore.analysis import ClassAnalysis
from crowdcore.budget import Frontier, Option, Plan
from crowdcore.budget.frontier import FEWEST_TRUTHS
from crowdcore.budget.plan import ASK_THE_BEST, EXPERT_ONLY, FIXED, NEGLIGIBLE_GAIN, UNTIL_SURE
from crowdcore.wording import count, percent

_CROWD_LINES = {
    FIXED: "Fixed number per item",
    UNTIL_SURE: "Stop when sure",
    ASK_THE_BEST: "Stop when sure, ask the best",
}
_HOW = {FIXED: "", UNTIL_SURE: ", stopping when sure", ASK_THE_BEST: " from the best annotators, stopping when sure"}
_SPLIT_LINE = "Best split with the reviewer"
_ONLINE_LINE = "Learn whom to trust (BALEA)"
BANDED_LINES = (*_CROWD_LINES.values(), _SPLIT_LINE)


def money(amount: float, sign: str) -> str:
    """Cents only where they matter, and more digits for an amount that would round to nothing."""
    is_whole = amount >= 100 or round(float(amount), 6).is_integer()
    return f"{sign}{amount:,.{0 if is_whole else 2 if amount >= 0.01 else 6}f}"


def measure(frontier: Frontier) -> str:
    return "Accuracy on the true labels" if frontier.basis == "truth" else "Expected accuracy, unchecked"


def about_rings(analysis: ClassAnalysis) -> str:
    colluders = np.flatnonzero(analysis.assessment.verdict == "colluder")
    n_hired = sum(analysis.data.annotator_ids[code] not in analysis.settings.blocked for code in colluders)
    if n_hired < 2:
        return ""
    return (
        f"This plan still buys from {n_hired:,} colluders, and a few labels an item cannot show their ring. Block them "
        "on the Annotators page to plan without them."
    )


def about_basis(frontier: Frontier) -> str:
    items = count(frontier.n_scored, "item")
    if frontier.basis == "truth":
        return (
            f"Your labels were bought again in each way, and scored on {items} with a true label, which no fit saw "
            "before it was scored on them. Ranges are 95% intervals. The reviewer is taken to be always right."
        )
    return (
        f"Fewer than {FEWEST_TRUTHS} items have a true label, so these accuracies are not measured. They are what the "
        f"fit of all your labels expects, on {items}. A crowd that is wrong together looks better than it is, so the "
        "ranges are wide. "
        f"Audit {FEWEST_TRUTHS} items or more on the Review page, and the plan is scored on those."
    )


def headline(plan: Plan, target: float, sign: str) -> str:
    option = plan.cheapest_for(target)
    accuracy = "accuracy" if plan.frontier.basis == "truth" else "expected accuracy"
    return (
        f"For {count(plan.n_items, 'item')}, {_share(target)} {accuracy} costs about {money(plan.cost(option), sign)} "
        f"at these prices: {_buys(plan, option)}."
    )


def how_many(plan: Plan, sign: str) -> str:
    frontier = plan.frontier
    fixed, enough = frontier.crowd_only(FIXED), frontier.enough(FIXED)
    if len(fixed) == 1:
        return "Most items have one label, so the data cannot show what a second would add. Buy a batch to find out."
    figures = f"{percent(enough.accuracy)} for {money(plan.cost(enough), sign)}"
    if enough is fixed[-1]:
        gain = 100 * (enough.accuracy.value - fixed[-2].accuracy.value)
        first = (
            f"At least {_labels(enough)}, the most that the data can show: {figures}. That is {gain:.1f} points above "
            f"{_labels(fixed[-2])}, so more may still help."
        )
    else:
        first = f"{_labels(enough)}: {figures}. Up to {_labels(fixed[-1])} add {100 * NEGLIGIBLE_GAIN:g} point at most."
    thrifty = frontier.enough(UNTIL_SURE)
    if plan.cost(thrifty) > 0.95 * plan.cost(enough):
        return first
    return f"{first} Stopping when sure needs {_labels(thrifty)} on average, for {money(plan.cost(thrifty), sign)}."


def what_it_costs(plan: Plan, target: float, sign: str) -> str:
    cost = plan.cost_of(target)
    crowd = [option for name in _CROWD_LINES for option in plan.frontier.crowd_only(name)]
    reaching = [plan.cost(option) for option in crowd if option.accuracy.value >= target]
    if reaching:
        alone = f"The crowd alone gets there for {money(min(reaching), sign)}."
    else:
        alone = f"The crowd alone got no further than {max(option.accuracy.value for option in crowd):.1%}."
    about, low, high = (money(amount, sign) for amount in (cost.value, cost.low, cost.high))
    reviewer = money(plan.n_items * plan.expert_price, sign)
    span = f" ({low} to {high})" * (low != high)
    return f"About {about}{span}. {alone} The reviewer alone costs {reviewer}."


def how_to_split(plan: Plan, amount: float, sign: str) -> str:
    option = plan.best_for(amount)
    if option is None:
        return f"It does not pay for one answer per item, which costs {money(plan.cost(plan.efficient()[0]), sign)}."
    left = amount - plan.cost(option)
    rest = f" The other {money(left, sign)} bought nothing better in the replay." if left > 0.05 * amount else ""
    crowd, reviewer = money(plan.crowd_cost(option), sign), money(plan.expert_cost(option), sign)
    outcome = f"{percent(option.accuracy)}: {_buys(plan, option)}"
    return f"{crowd} to the crowd and {reviewer} to the reviewer gives {outcome}.{rest}"


def frontier_table(plan: Plan) -> pd.DataFrame:
    """The table of `frontier_plot`."""
    lines = {title: plan.frontier.crowd_only(strategy) for strategy, title in _CROWD_LINES.items()}
    lines[_SPLIT_LINE] = plan.efficient(*_CROWD_LINES, EXPERT_ONLY)
    if online := {option.strategy for option in plan.frontier.options}.difference(_CROWD_LINES, [EXPERT_ONLY]):
        lines[_ONLINE_LINE] = plan.efficient(*online)
    return pd.DataFrame(
        [
            (line, plan.cost(each), each.accuracy.value, each.accuracy.low, each.accuracy.high, _buys(plan, each))
            for line, options in lines.items()
            for each in options
        ],
        columns=["line", "cost", "accuracy", "low", "high", "buys"],
    )


def _buys(plan: Plan, option: Option) -> str:
    if option.strategy == EXPERT_ONLY:
        return "the reviewer answers every item"
    labels = f"{_labels(option)} per item"
    answers = count(max(round(option.expert_share * plan.n_items), 1), "item")
    if option.strategy not in _CROWD_LINES:
        return f"{labels} from the people who did best on {answers} that the reviewer checks first (see Policies)"
    if option.labels_per_item > 1:
        labels += _HOW[option.strategy]
    return (
        f"{labels}, and the reviewer for the least sure {answers}" if option.expert_share else f"{labels}, no reviewer"
    )


def _labels(option: Option) -> str:
    number = round(option.labels_per_item, 1)
    return f"{number:g} {'label' if number == 1 else 'labels'}"


def _share(share: float) -> str:
    return f"{round(100 * share, 1):g}%"
