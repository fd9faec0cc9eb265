"""From files to a dataset."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace

import numpy as np
import pyarrow as pa

from crowdcore import Annotations, InputError
from crowdcore.arrays import FloatArray
from crowdcore.progress import Progress, silent, stage
from dashboard.files.account import Origins, Reading
from dashboard.files.dataset import Dataset
from dashboard.files.options import ReadOptions
from dashboard.files.reading import names
from dashboard.files.reading.cautions import cautions
from dashboard.files.reading.classes import misfits_of_order, order_classes, positive_class
from dashboard.files.reading.clocks import as_seconds, as_timestamps
from dashboard.files.reading.column import Column
from dashboard.files.reading.doubt import Doubt
from dashboard.files.reading.gather import Gathered, answers_by_question, gather
from dashboard.files.reading.gold_and_truth import Matcher, merged
from dashboard.files.reading.mapping import preview
from dashboard.files.reading.questions import NO, YES, Choice, choose_question
from dashboard.files.reading.responses import Responses
from dashboard.files.reading.table import Mapped
from dashboard.files.reading.votes import account_for, find_votes
from dashboard.files.source import Source

_GUESS_ALL = ReadOptions()


def read_dataset(
    sources: Sequence[Source],
    options: ReadOptions = _GUESS_ALL,
    *,
    gold: Source | None = None,
    truth: Source | None = None,
    progress: Progress = silent,
) -> Dataset:
    """One question's labels from all the sources. Raises `Doubt` where the user has to choose."""
    gathered = gather(sources, options, stage(progress, 0, 0.7))
    try:
        return _assemble(sources, gathered, options, gold, truth, stage(progress, 0.7, 1))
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
        gold=dataset.gold_source,
        truth=dataset.truth_source,
        progress=progress,
    )
    return replace(fresh, name=dataset.name, credit=dataset.credit, simulated=dataset.simulated)


def each_option(dataset: Dataset) -> Iterator[tuple[str, Dataset]]:
    """Where a multi-select question was read as a whole, each of its options with its yes/no labels."""
    if dataset.reading is None or not (options := dataset.reading.options_of_question):
        return
    gathered = gather(dataset.sources, dataset.options, silent)
    for option in options:
        one = replace(dataset.options, question=f"{dataset.options.question}: {option}")
        yield option, _assemble(dataset.sources, gathered, one, dataset.gold_source, dataset.truth_source, silent)


def _assemble(
    sources: Sequence[Source],
    gathered: Gathered,
    options: ReadOptions,
    gold: Source | None,
    truth: Source | None,
    progress: Progress,
) -> Dataset:
    mapped, tables = gathered.mapped, [one.table for one in gathered.mapped]
    name = sources[0].name + (f" and {len(sources) - 1:,} more" if len(sources) > 1 else "")
    progress(0, "Sorting the answers by question")
    choice = choose_question(name, answers_by_question(mapped), options.question, mapped)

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
    gold_codes = merged([own if known_as == "gold" else None, matcher.from_file(gold)])
    truth_codes = merged([own if known_as == "truth" else None, matcher.from_file(truth)])
    notes = [*gathered.notes, *choice.notes, *spellings.notes, *left_out_notes, *matcher.notes]
    return Dataset(
        name=name,
        data=data,
        gold=gold_codes,
        truth=truth_codes,
        ordered=ordered,
        positive=positive_class(classes, options.positive),
        item_text=_per_item(votes.text, item),
        item_image=_per_item(votes.image, item),
        seconds=_if_any(None if votes.seconds is None else as_seconds(votes.seconds)),
        timestamps=_if_any(None if votes.time is None else as_timestamps(votes.time)),
        warnings=(*notes, *misfits_of_order(classes, options.order), *cautions(data, item, annotator)),
        sources=tuple(sources),
        gold_source=gold,
        truth_source=truth,
        options=replace(options, question=choice.whole if choice.options else choice.name),
        reading=Reading(
            tables=tuple(map(preview, mapped)),
            question=choice.name,
            questions=choice.questions,
            options_of_question=choice.options,
            set_aside=choice.set_aside,
            left_out=left_out,
            origins=Origins(votes.table, votes.row),
            class_of=spellings.class_of,
            label_counts=spellings.counts,
            doubtful_words=spellings.doubtful,
            known_as=known_as,
        ),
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
