"""`analyze`: the one call that the dashboard, the command and a notebook share."""

from collections.abc import Callable
from dataclasses import replace
from importlib import import_module
from typing import Any, overload

from crowdcore.analysis.classes import ClassAnalysis
from crowdcore.analysis.result import Analysis
from crowdcore.analysis.study import StudyAnalysis
from crowdcore.analysis.voters import answer_codes, known_answers
from crowdcore.arrays import FloatArray
from crowdcore.data.annotations import Annotations, Answers
from crowdcore.data.decisions import Decisions
from crowdcore.data.question import Question
from crowdcore.data.study import Study
from crowdcore.errors import InputError
from crowdcore.progress import Progress, silent, stage
from crowdcore.quality.model_names import unmarked_models_warning
from crowdcore.settings import Settings

_MODULES = {"class": "classes", "opinion": "opinions", "rating": "ratings", "pair": "pairs"}
"""Each kind's module in this package. It offers `analyze_question(question, settings, rulings, progress)`."""

_UNTIL_MARKED = "Nobody is suggested for blocking until those who look like models are marked as models, or kept."


@overload
def analyze(data: Study, settings: Settings | None = None, *, progress: Progress = ...) -> StudyAnalysis: ...
@overload
def analyze(data: Annotations, settings: Settings | None = None, *, kind: None = ..., **more: Any) -> ClassAnalysis: ...
@overload
def analyze(data: Any, settings: Settings | None = None, **more: Any) -> Analysis: ...
def analyze(  # type: ignore[misc]
    data: Any,
    settings: Settings | None = None,
    *,
    kind: str | None = None,
    gold: Answers | None = None,
    truth: Answers | None = None,
    rulings: Answers | None = None,
    audit: Answers | None = None,
    seconds: FloatArray | None = None,
    probabilities: FloatArray | None = None,
    progress: Progress = silent,
) -> Analysis | StudyAnalysis:
    """Find the labels, judge the annotators, and say how sure both are.

    Args:
        data: An `Annotations`, a `Question`, a data frame as `Study.from_frame` takes it, or a whole `Study`.
        settings: The method, its options, and who is blocked or a model.
        kind: "class", "opinion" or "rating". Left out, answers are classes.
        gold: Known answers that the fit may use, as `{item id: class}`.
        truth: Known answers that only score the fit.
        rulings: A reviewer's answers. Being picked for their difficulty, they never score a fit.
        audit: Answers for items drawn at random. They narrow the estimates.
        seconds: The time spent on each label.
        probabilities: A classifier's, as items × classes.
        progress: Called as `progress(share, doing)`. It cancels the work by raising `Cancelled`.

    Returns:
        An `Analysis`; for a `Study`, a `StudyAnalysis`, which holds one for each question.

    Example:
        >>> frame = {"item": [1, 1, 1], "annotator": ["ann", "bob", "cy"], "label": ["cat", "cat", "dog"]}
        >>> analyze(frame).item_table()["label"].tolist()
        ['cat']
    """
    settings = settings or Settings()
    if isinstance(data, Study):
        if any(given is not None for given in (kind, gold, truth, rulings, audit, seconds, probabilities)):
            raise InputError("A kind and known answers belong to one question. Pass study.question(name) with them.")
        for role in ("blocked", "kept", "models"):
            if strangers := getattr(settings, role).difference(data.annotator_ids):
                raise InputError(f"The {role.removesuffix('s')} annotator {min(strangers)!r} is not in the data.")
        return analyze_study(data, lambda _question: settings, progress)
    question = _as_question(data)
    given: dict[str, Any] = {"seconds": seconds, "probabilities": probabilities, "kind": kind}
    given |= {"kind_chosen": True if kind else None}
    for name, answers in (("gold", gold), ("truth", truth), ("audit", audit)):
        given[name] = answer_codes(question.data, answers)
    if changes := {name: value for name, value in given.items() if value is not None}:
        question = replace(question, **changes)
    if question.kind not in question.possible_kinds:
        needs = "numbers, or classes in an order (--order)" if question.kind == "rating" else "--left and --right"
        raise InputError(f"'{question.name}' cannot be analysed as a {question.kind}: that needs {needs}.")
    module = import_module(f"{__package__}.{_MODULES[question.kind]}")
    analysis = module.analyze_question(question, settings, answer_codes(question.data, rulings), progress)
    # To keep someone is to say that they are a person, whatever their name.
    if unmarked := unmarked_models_warning(Study.of(question), settings.models | settings.kept):
        return replace(analysis, warnings=(unmarked, *analysis.warnings), withheld=analysis.withheld or _UNTIL_MARKED)
    return analysis


def _as_question(data: Any) -> Question:
    questions = Study.of(data).questions
    if len(questions) > 1:
        raise InputError(f"The frame holds {len(questions)} questions. Call analyze(Study.from_frame(frame)).")
    return questions[0]


def as_decided(question: Question, decisions: Decisions) -> Question:
    """The question with the kind that the user chose for it, and with their audit."""
    review = decisions.review_of(question.name).within(question.data)
    if review.kind in question.possible_kinds:
        question = replace(question, kind=review.kind, kind_chosen=True)
    if review.audit:
        question = replace(question, audit=known_answers(question.data, question.audit, review.audit))
    return question


def settings_as_decided(settings: Settings, question: Question, decisions: Decisions) -> Settings:
    """The settings with the decisions on annotators. Those on someone who did not answer the question lie dormant."""
    present = question.data.annotator_index
    chosen: dict[str, Any] = {
        role: frozenset(name for name in getattr(settings, role) | getattr(decisions, role) if name in present)
        for role in ("blocked", "kept", "models")
    }
    return replace(settings, **chosen)


def analyze_in_study(
    question: Question, settings: Settings, decisions: Decisions, progress: Progress = silent
) -> Analysis:
    """One question's analysis, with all that was decided about the study."""
    return analyze(
        as_decided(question, decisions),
        settings_as_decided(settings, question, decisions),
        rulings=decisions.review_of(question.name).within(question.data).rulings,
        progress=progress,
    )


def analyze_study(
    study: Study, settings_for: Callable[[Question], Settings], progress: Progress = silent
) -> StudyAnalysis:
    """Every question's analysis. One that is refused does not stop the rest."""
    outcomes: dict[str, Analysis | InputError] = {}
    for done, question in enumerate(study.questions):
        span = stage(progress, done / len(study.questions), (done + 1) / len(study.questions))
        try:
            outcomes[question.name] = analyze_in_study(question, settings_for(question), study.decisions, span)
        except InputError as refusal:
            outcomes[question.name] = refusal
    return StudyAnalysis.of(study, outcomes)
