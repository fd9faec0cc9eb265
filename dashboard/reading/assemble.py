"""From files to a dataset."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import replace
from typing import Any

import pyarrow as pa

from crowdcore import InputError
from crowdcore.progress import Progress, silent, stage
from crowdcore.wording import listed
from dashboard.reading import limits
from dashboard.reading.account import Reading
from dashboard.reading.building import build_question
from dashboard.reading.classes import are_numbers, find_class, order_classes
from dashboard.reading.dataset import Dataset
from dashboard.reading.doubt import Doubt
from dashboard.reading.gather import Gathered, gather
from dashboard.reading.mapping import preview
from dashboard.reading.merging import answers_by_question
from dashboard.reading.options import ReadOptions
from dashboard.reading.questions import Choice, Chosen, choose_questions
from dashboard.reading.side_files import SideFiles
from dashboard.reading.source import Source

_GUESS_ALL = ReadOptions()


def read_dataset(
    sources: Sequence[Source],
    options: ReadOptions = _GUESS_ALL,
    *,
    side_files: Sequence[tuple[str, Source]] = (),
    progress: Progress = silent,
) -> Dataset:
    """The study in all the sources. Raises `Doubt` where the user has to choose."""
    gathered = gather(sources, options, stage(progress, 0, 0.7))
    try:
        return _assemble(
            sources, gathered, options, SideFiles(tuple(side_files), options.encoding), stage(progress, 0.7, 1)
        )
    except Doubt as doubt:
        doubt.tables = tuple(map(preview, gathered.mapped))
        raise
    finally:
        # Arrow keeps what it has freed, and the fit that follows cannot use that.
        del gathered
        pa.default_memory_pool().release_unused()


def read_again(
    dataset: Dataset, options: ReadOptions | None = None, *, more: Sequence[Source] = (), progress: Progress = silent
) -> Dataset:
    """The dataset's own files with other options, or with a later batch after them."""
    fresh = read_dataset(
        [*dataset.sources, *more],
        options or dataset.options,
        side_files=dataset.side_files,
        progress=progress,
    )
    return replace(fresh, name=dataset.name, credit=dataset.credit, simulated=dataset.simulated)


def _assemble(
    sources: Sequence[Source], gathered: Gathered, options: ReadOptions, side_files: SideFiles, progress: Progress
) -> Dataset:
    name = sources[0].name + (f" and {len(sources) - 1:,} more" if len(sources) > 1 else "")
    progress(0, "Sorting the answers by question")
    answers, joined = answers_by_question(gathered.mapped, options)
    chosen = choose_questions(name, answers, options, gathered.mapped)
    heard = {at for choice in chosen.choices for at, _ in choice.answers.by_table()}
    if unheard := [one.table.name for at, one in enumerate(gathered.mapped) if at not in heard]:
        joined.append(f"{listed(unheard)} gave no label to the questions that were read.")
    if strays := [
        own
        for own, _ in options.per_question
        if not any(own in (one.name, one.whole) for one in chosen.choices) and own not in chosen.available
    ]:
        chosen = replace(
            chosen,
            notes=(
                *chosen.notes,
                f"There is no question {listed(strays)}, so its options were not used. "
                f"The questions are {listed(chosen.available, 8)}.",
            ),
        )
    questions, accounts, refusals = [], {}, {}
    people: dict[str, dict[str, str]] = defaultdict(dict)
    for done, choice in enumerate(chosen.choices):
        span = stage(progress, done / len(chosen.choices), (done + 1) / len(chosen.choices))
        try:
            own = _options_for(choice, chosen, options)
            question, accounts[choice.name], about = build_question(name, choice, gathered, own, side_files, span)
        except InputError as refusal:
            if choice.name == chosen.lead or options.questions:
                raise
            refusals[choice.name] = refusal
            continue
        questions.append(question)
        for attribute, values in about.items():
            people[attribute] |= values
    if not questions:
        raise next(iter(refusals.values()))
    attributes, notes = side_files.annotator_attributes(questions)
    side_files.check_all_fit()
    return Dataset(
        name=name,
        questions=tuple(questions),
        lead=chosen.lead,
        set_aside={**chosen.set_aside, **{key: f"what cannot be read ({why})" for key, why in refusals.items()}},
        annotator_attributes={**people, **attributes},
        warnings=(
            *gathered.notes,
            *joined,
            *chosen.notes,
            *notes,
            *(f"'{key}' was set aside. {why}" for key, why in refusals.items()),
        ),
        sources=tuple(sources),
        side_files=side_files.given,
        options=options,
        reading=Reading(tables=tuple(map(preview, gathered.mapped)), questions=accounts, available=chosen.available),
    )


def _options_for(choice: Choice, chosen: Chosen, options: ReadOptions) -> ReadOptions:
    """The study's class options hold for the questions that they fit, or for all if they fit none."""

    def fits(one: Choice, option: str) -> bool:
        labels = one.responses.label.counts(10 * limits.MAX_CLASSES)
        if option == "kind":
            return options.kind != "rating" or are_numbers(labels) or order_classes([*labels], options, False)[1]
        words = {"rename": [old for old, _ in options.rename], "positive": [options.positive]}
        known = [*labels, *(new for old, new in options.rename if find_class(old, [*labels]))]
        return any(find_class(word, known) for word in words.get(option) or getattr(options, option))

    unfit: dict[str, Any] = {
        option: getattr(_GUESS_ALL, option)
        for option in ("kind", "rename", "classes", "order", "positive")
        if getattr(options, option)
        and len(chosen.choices) > 1
        and not fits(choice, option)
        and any(fits(one, option) for one in chosen.choices)
    }
    return replace(options, **unfit).for_question(choice.whole).for_question(choice.name)
