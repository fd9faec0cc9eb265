"""The consensus methods by name, and `aggregate`, which runs one."""

import inspect
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

from crowdcore.data.annotations import Annotations, Answers
from crowdcore.engine.checks import check_table_size
from crowdcore.engine.loop import FitOptions
from crowdcore.errors import InputError, NeedsTwoClasses
from crowdcore.models.classes.auto import auto
from crowdcore.models.classes.bwa import bwa
from crowdcore.models.classes.dawid_skene import dawid_skene
from crowdcore.models.classes.ebcc import ebcc
from crowdcore.models.classes.experts import experts
from crowdcore.models.classes.glad import glad
from crowdcore.models.classes.ibcc import ibcc
from crowdcore.models.classes.mace import mace
from crowdcore.models.classes.majority import majority
from crowdcore.models.classes.one_coin import one_coin
from crowdcore.models.classes.spem import spem
from crowdcore.models.classes.welinder import welinder
from crowdcore.models.consensus import Consensus
from crowdcore.progress import Progress, silent


@dataclass(frozen=True)
class Method:
    fit: Callable[..., Consensus]
    title: str
    summary: str
    two_classes_only: bool = False

    @property
    def options(self) -> tuple[str, ...]:
        """The names of the method's own keyword options."""
        return tuple(inspect.signature(self.fit).parameters)[2:]

    def suits(self, data: Annotations) -> bool:
        return not self.two_classes_only or data.n_classes == 2


METHODS: dict[str, Method] = {
    "auto": Method(
        auto,
        "Automatic",
        "Allows for hard items and shared mistakes, counts a ring of copiers once, and calibrates its confidence.",
    ),
    "majority": Method(majority, "Majority vote", "Every vote counts the same."),
    "dawid-skene": Method(dawid_skene, "Dawid-Skene", "Learns which classes each annotator confuses."),
    "experts": Method(experts, "ExpertS", "Finds the experts among spammers, and counts only their votes."),
    "spem": Method(spem, "SpEM", "Dawid-Skene that drops spammers as it goes.", two_classes_only=True),
    "one-coin": Method(one_coin, "One-coin", "Learns one accuracy for each annotator."),
    "ibcc": Method(ibcc, "IBCC", "Dawid-Skene that is cautious about annotators with few labels."),
    "ebcc": Method(ebcc, "EBCC", "Allows for kinds of item on which annotators go wrong together."),
    "bwa": Method(bwa, "BWA", "Weighs each vote by how close the annotator stays to the consensus."),
    "mace": Method(mace, "MACE", "Learns how often each annotator guesses, and what they then say."),
    "glad": Method(glad, "GLAD", "Learns each annotator's ability and each item's difficulty."),
    "welinder": Method(
        welinder,
        "Welinder (BIAS)",
        "Learns each annotator's skill and lean, and how clear each item is.",
        two_classes_only=True,
    ),
}

DEFAULT_METHOD = "auto"


def aggregate(
    data: Annotations,
    method: str = DEFAULT_METHOD,
    *,
    gold: Answers | None = None,
    max_iter: int = 100,
    tol: float = 1e-5,
    seed: int = 0,
    progress: Progress = silent,
    **method_options: Any,
) -> Consensus:
    """Estimate each item's class with one of `METHODS`.

    `gold` gives answers that the fit may use. `tol=0` runs all `max_iter` iterations. Any other keyword is
    an option of the method, such as `smoothing` for Dawid-Skene or `phi` for ExpertS.
    """
    if not isinstance(data, Annotations):
        raise InputError(
            f"The labels must be an Annotations, and they are a {type(data).__name__}. "
            "Build one with Annotations.from_columns(items, annotators, labels)."
        )
    if method not in METHODS:
        raise InputError(f"There is no method {method!r}. Choose one of: {', '.join(METHODS)}.")
    chosen = METHODS[method]
    if not data.n_labels:
        raise InputError("There are no labels to aggregate.")
    if not chosen.suits(data):
        raise NeedsTwoClasses(chosen.title, data.n_classes, "Choose another method, or merge classes.")
    if unknown := [name for name in method_options if name not in chosen.options]:
        offered = ", ".join(chosen.options) or "none"
        raise InputError(f"{chosen.title} has no option {unknown[0]!r}. Its own options are: {offered}.")
    check_table_size(
        f"{data.n_items:,} items and {data.n_annotators:,} annotators with {data.n_classes:,} classes",
        max(data.n_items, data.n_annotators) * data.n_classes,
        "Check that the label column holds classes and not free text, or merge rare classes.",
    )
    codes = None if gold is None else data.encode_answers(gold)
    options = FitOptions(gold=codes, max_iter=max_iter, tol=tol, seed=seed, progress=progress)
    return chosen.fit(data, options, **method_options)
