"""From files to a dataset."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import Any

import numpy as np
import pyarrow as pa

from crowdcore import Annotations, InputError, Question
from crowdcore.arrays import FloatArray
from crowdcore.progress import Progress, silent, stage
from dashboard.reading import names
from dashboard.reading.account import Origins, QuestionReading, Reading
from dashboard.reading.cautions import cautions
from dashboard.reading.classes import misfits_of_order, order_classes, positive_class
from dashboard.reading.clocks import as_seconds, as_timestamps
from dashboard.reading.column import Column
from dashboard.reading.dataset import Dataset
from dashboard.reading.doubt import Doubt
from dashboard.reading.gather import Gathered, answers_by_question, gather
from dashboard.reading.gold_and_truth import Matcher, merged
from dashboard.reading.mapping import preview
from dashboard.reading.options import ReadOptions
from dashboard.reading.questions import NO, YES, Choice, choose_questions
from dashboard.reading.responses import Responses
from dashboard.reading.source import Source
from dashboard.reading.table import Mapped
from dashboard.reading.votes import account_for, find_votes

_GUESS_ALL = ReadOptions()

SideFiles = tuple[tuple[str, Source], ...]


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
        return _assemble(sources, gathered, options, tuple(side_files), stage(progress, 0.7, 1))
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
    chosen = choose_questions(name, answers_by_question(gathered.mapped), options.questions, gathered.mapped)
    questions, accounts, refusals = [], {}, {}
    for done, choice in enumerate(chosen.choices):
        span = stage(progress, done / len(chosen.choices), (done + 1) / len(chosen.choices))
        try:
            question, accounts[choice.name] = _question(name, choice, gathered, options, side_files, span)
            questions.append(question)
        except InputError as refusal:
            if choice.name == chosen.lead or options.questions:
                raise
            refusals[choice.name] = refusal
    if not questions:
        raise next(iter(refusals.values()))
    return Dataset(
        name=name,
        questions=tuple(questions),
        lead=chosen.lead,
        set_aside={**chosen.set_aside, **{key: f"what cannot be read ({why})" for key, why in refusals.items()}},
        warnings=(*gathered.notes, *chosen.notes),
        sources=tuple(sources),
        side_files=side_files,
        options=options,
        reading=Reading(tables=tuple(map(preview, gathered.mapped)), questions=accounts, available=chosen.available),
    )


def _question(
    name: str, choice: Choice, gathered: Gathered, options: ReadOptions, side_files: SideFiles, progress: Progress
) -> tuple[Question, QuestionReading]:
    mapped, tables = gathered.mapped, [one.table for one in gathered.mapped]
    progress(0.2, "Settling spellings and repeats")
    from_list = any(one.platform not in ("", "MACE") for one in mapped)
    responses, spellings = find_votes(choice.responses, options, tables, from_list)
    left_out, left_out_notes = account_for(responses, tables)
    votes = responses.take(~responses.status.filled) if responses.status.n_filled else responses
    if not len(votes):
        raise InputError(f"{name} has no label that counts. {' '.join([*left_out_notes[:1], *spellings.notes])}")

    progress(0.6, "Numbering items and annotators")
    item, annotator = votes.item.compact(), votes.annotator.compact()
    classes, ordered = _classes(votes, choice, spellings.class_of, options, mapped)
    label = votes.label.positions_in(Column.of(classes))
    item_ids, annotator_ids = tuple(item.values.to_pylist()), tuple(annotator.values.to_pylist())
    data = Annotations(item.codes, annotator.codes, label, item_ids, annotator_ids, classes)

    progress(0.9, "Matching known answers")
    matcher = Matcher(choice, item, classes, spellings.class_of, options)
    own, known_as = matcher.from_label_files(responses, gathered)
    known: dict[str, Any] = {
        use: merged(
            [own if known_as == use else None, *(matcher.from_file(one) for role, one in side_files if role == use)]
        )
        for use in ("gold", "truth", "audit")
    }
    notes = [*spellings.notes, *left_out_notes, *matcher.notes]
    question = Question(
        name=choice.name,
        option_of=choice.whole if choice.option else "",
        data=data,
        **known,
        ordered=ordered,
        positive=positive_class(classes, options.positive),
        item_text=_per_item(votes.text, item),
        item_image=_per_item(votes.image, item),
        seconds=_if_any(None if votes.seconds is None else as_seconds(votes.seconds)),
        timestamps=_if_any(None if votes.time is None else as_timestamps(votes.time)),
        warnings=(*notes, *misfits_of_order(classes, options.order), *cautions(data, item, annotator)),
    )
    return question, QuestionReading(
        left_out=left_out,
        origins=Origins(votes.table, votes.row),
        class_of=spellings.class_of,
        label_counts=spellings.counts,
        doubtful_words=spellings.doubtful,
        known_as=known_as,
    )


def _classes(
    votes: Responses, choice: Choice, class_of: Mapping[str, str], options: ReadOptions, mapped: Sequence[Mapped]
) -> tuple[tuple[str, ...], bool]:
    # An option that everybody ticked is still a yes/no question.
    found = {*votes.label.counts(), *(class_of.get(word, word) for word in (NO, YES) if choice.option)}
    is_rating = names.says(choice.whole, names.SCALE) or any(choice.whole in one.scales for one in mapped)
    return order_classes(sorted(found - {""}), options, is_rating)


def _per_item(column: Column | None, item: Column) -> tuple[str, ...] | None:
    if column is None or not column.n_filled:
        return None
    filled = np.flatnonzero(column.filled)
    row = np.full(len(item.values), -1)
    row[item.codes[filled]] = filled
    return tuple(column.take(row).only(row >= 0).cells())


def _if_any(numbers: FloatArray | None) -> FloatArray | None:
    return None if numbers is None or np.isnan(numbers).all() else numbers
