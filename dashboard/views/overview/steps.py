"""What to do next. Each step is weighed by about how many items it would put right, or put beyond doubt."""

import math
from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass, field

import numpy as np

from crowdcore import Analysis, StudyAnalysis, next_batch, suggest_models
from crowdcore.analysis import ClassAnalysis
from crowdcore.analysis.instructions import find_confusions
from crowdcore.analysis.over_time import follow_over_time
from crowdcore.progress import Progress
from crowdcore.quality.kind_hint import suggest_kind
from crowdcore.wording import clipped, count
from dashboard.views.overview.tiles import Prices, doubtful_items, share_range

MOST_STEPS = 5


@dataclass(frozen=True)
class _Weights:
    most_questions: int = 12
    """Steps are sought in so many questions, the one that is shown among them."""
    one_sitting: int = 50
    """The items that a reviewer is asked to rule on."""
    batch_share: float = 0.1
    """The next batch, as a share of the labels so far."""
    mended: float = 1 / 3
    """The share of the wrong labels within its reach that a batch, or a clearer instruction, is taken to mend."""
    least: float = 0.5
    """A step of less effect is not offered."""


@dataclass(frozen=True)
class Step:
    title: str
    gain: str
    effect: float
    question: str
    """Empty for a step on the whole study."""
    button: str
    page: str = ""
    plan: Mapping[str, float] = field(default_factory=dict)
    """Settings of the plan that the page should open with."""
    kind: str = ""
    """The kind that the button gives the question."""


def next_steps(results: StudyAnalysis, shown: str, prices: Prices, progress: Progress) -> list[Step]:
    """The largest effect first. Each sort of step is offered once, for the question where it does most."""
    analyses = sorted(results.values(), key=lambda one: one.question.name != shown)[: _Weights.most_questions]
    best = [_block(results, prices)]
    for done, find in enumerate(_FINDERS):
        progress(done / len(_FINDERS), "Weighing what to do next")
        found = [step for analysis in analyses for step in find(analysis, prices)]
        best += sorted(found, key=lambda step: -step.effect)[:1]
    return sorted((step for step in best if step.effect >= _Weights.least), key=lambda step: -step.effect)[:MOST_STEPS]


def _models(analysis: Analysis, _prices: Prices) -> Iterator[Step]:
    decided = analysis.settings.models | analysis.settings.kept
    if unmarked := [name for name in suggest_models(analysis.data.annotator_ids) if name not in decided]:
        title = f"Say if {count(len(unmarked), 'annotator is a model', 'annotators are models')}"
        gain = "Models err together, and can outvote people who are right."
        yield Step(title, gain, math.inf, analysis.question.name, "Mark models", "models")


def _kind(analysis: Analysis, _prices: Prices) -> Iterator[Step]:
    question = analysis.question
    if analysis.withheld and (hint := suggest_kind(question)):
        gain = "As one right answer, harsh people look careless. If there is one, choose that in the sidebar."
        title = f"These look like {hint.kind}s"
        yield Step(title, gain, math.inf, question.name, f"Treat as {hint.kind}s", kind=hint.kind)


def _audit(analysis: Analysis, prices: Prices) -> Iterator[Step]:
    if isinstance(analysis, ClassAnalysis) and (n_items := analysis.audit_to_halve):
        share = analysis.estimated_accuracy
        cost = prices.shown(n_items * prices.review)
        gain = f"From the labels alone, {share_range(share)} are right. About {cost} of a reviewer's time."
        if analysis.question.audit is not None:
            gain = gain.replace("From the labels alone", "So far")
        # With true labels at hand, the accuracy is measured already.
        effect = 0 if analysis.score and analysis.score.basis == "truth" else (share.high - share.low) / 2
        title = f"Audit {count(n_items, 'item')} to halve the interval"
        yield Step(
            title, gain, effect * analysis.data.n_items, analysis.question.name, "Audit", "review", {"audit_share": 1}
        )


def _block(results: StudyAnalysis, prices: Prices) -> Step:
    """Blocking belongs to the study."""
    listed = results.block_list()
    labels = listed["n_labels"][listed["status"] == "suggested"]
    share = labels.sum() / max(results.n_labels.sum(), 1)
    title = f"Decide on {count(len(labels), 'annotator')} with a bad verdict"
    gain = f"They gave {share:.0%} of the labels, which cost {prices.shown(labels.sum() * prices.label)}."
    return Step(title, gain, share * results.study.n_items, "", "Decide", "overrides")


def _review(analysis: Analysis, _prices: Prices) -> Iterator[Step]:
    items = doubtful_items(analysis)[: _Weights.one_sitting]
    n_wrong = float(analysis.doubt[items].sum())
    if analysis.estimated_accuracy:
        title = f"Rule on the {count(len(items), 'least sure item')}"
        gain = f"An estimated {n_wrong:.0f} of them have a wrong label."
        yield Step(title, gain, n_wrong, analysis.question.name, "Review", "review", {"audit_share": 0})


def _buy(analysis: Analysis, prices: Prices) -> Iterator[Step]:
    n_labels = math.ceil(_Weights.batch_share * analysis.data.n_labels)
    doubtful = doubtful_items(analysis)
    if analysis.settings.method == "auto" and (len(doubtful) or not analysis.estimated_accuracy):
        batch = next_batch(analysis, n_labels)
        if analysis.estimated_accuracy:
            n_wrong = float(analysis.doubt[batch.items].sum())
            held, effect = f"hold an estimated {n_wrong:.0f} wrong labels", _Weights.mended * n_wrong
        else:  # Slight doubts about an opinion or a score do not add up to a wrong item.
            n_doubtful = len(np.intersect1d(batch.items, doubtful))
            held, effect = "are least settled", max(_Weights.mended * n_doubtful, _Weights.least)
        n_bought = int(batch.n_more.sum())
        title = f"Buy {count(n_bought, 'label')} for {prices.shown(n_bought * prices.label)}"
        gain = f"They go to the {count(len(batch.items), 'item')} that {held}."
        yield Step(title, gain, effect if n_bought else 0, analysis.question.name, "Plan the batch", "plan")


def _instructions(analysis: Analysis, _prices: Prices) -> Iterator[Step]:
    if analysis.estimated_accuracy and (worst := find_confusions(analysis).worst):
        first, second, share = worst
        gain = (
            f"Say how “{clipped(first, 25)}” differs from “{clipped(second, 25)}”. The share is {share_range(share)}."
        )
        effect = share.value * (1 - analysis.estimated_accuracy.value) * analysis.data.n_items
        title = f"Two classes cause {share.value:.0%} of the disagreement"
        yield Step(title, gain, effect, analysis.question.name, "See the items", "instructions")


def _tiring(analysis: Analysis, _prices: Prices) -> Iterator[Step]:
    if analysis.question.kind != "pair" and (timeline := follow_over_time(analysis)):
        changes = timeline.annotator_changes
        blocked = analysis.data.annotators_among(analysis.settings.blocked)[changes.codes]
        for at in np.flatnonzero((changes["change"] == "worse") & ~blocked)[:1]:
            before, after = changes["before"][at], changes["after"][at]
            gain = f"Their {timeline.measure} went from {timeline.shown(before)} to {timeline.shown(after)}."
            effect = changes["n_after"][at] * abs(after - before) / max(before, after)
            yield Step(
                f"Talk to {clipped(str(changes['annotator'][at]), 30)}",
                gain,
                effect,
                analysis.question.name,
                "See when",
                "time",
            )


_FINDERS: tuple[Callable[[Analysis, Prices], Iterator[Step]], ...] = (
    _models,
    _kind,
    _audit,
    _review,
    _buy,
    _instructions,
    _tiring,
)
