"""From files to a dataset."""

from collections.abc import Iterator, Sequence
from dataclasses import replace

import numpy as np
import pyarrow as pa

from crowdcore import UNKNOWN, Annotations, InputError
from crowdcore.arrays import FloatArray, IntArray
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
from dashboard.files.reading.formats import open_key
from dashboard.files.reading.gather import Gathered, answers_by_question, gather
from dashboard.files.reading.known import MARKED, Known, encode_known, read_known
from dashboard.files.reading.mapping import preview
from dashboard.files.reading.questions import NO, YES, Choice, choose_question, ticked
from dashboard.files.reading.responses import Responses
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
    set_aside = {question: kind for one in mapped for question, kind in one.set_aside.items()}
    closed = frozenset(question for one in mapped for question in one.closed)
    choice = choose_question(name, answers_by_question(mapped), options.question, set_aside, closed)

    progress(0.2, "Settling spellings and repeats")
    from_list = any(one.platform not in ("", "MACE") for one in mapped)
    responses, spellings = find_votes(choice.responses, options, tables, from_list)
    left_out, left_out_notes = account_for(responses, tables)
    votes = responses.take(~responses.status.filled) if responses.status.n_filled else responses
    if not len(votes):
        raise InputError(f"{name} has no label that counts. {' '.join([*left_out_notes[:1], *spellings.notes])}")

    progress(0.6, "Numbering items and annotators")
    is_rating = names.says(choice.whole, names.SCALE) or any(choice.whole in one.scales for one in mapped)
    found = {*votes.label.counts(), *(spellings.class_of.get(word, word) for word in (NO, YES) if choice.option)}
    classes, ordered = order_classes(sorted(found - {""}), options, is_rating)
    item, annotator = votes.item.compact(), votes.annotator.compact()
    ids = (tuple(column.values.to_pylist()) for column in (item, annotator))
    data = Annotations(item.codes, annotator.codes, votes.label.positions_in(Column.of(classes)), *ids, classes)

    progress(0.9, "Matching known answers")
    notes = [*gathered.notes, *choice.notes, *spellings.notes, *left_out_notes]
    notes += misfits_of_order(classes, options.order)

    def encode(known: Known, must_fit: bool) -> IntArray | None:
        codes, misfits = encode_known(known, item, classes, spellings.class_of, must_fit)
        notes.extend(misfits)
        return codes

    own = _merged([encode(known, False) for known in _own_answers(responses, gathered, choice)])
    known_as = "" if own is None else options.known_as or _use_of(own, gathered, notes)
    answers = {}
    for use, source in (("gold", gold), ("truth", truth)):
        from_file = (
            None
            if source is None
            else encode(_key_for(choice, read_known(open_key(source, options.encoding), choice.whole)), True)
        )
        answers[use] = _merged([own if known_as == use else None, from_file])
    return Dataset(
        name=name,
        data=data,
        gold=answers["gold"],
        truth=answers["truth"],
        ordered=ordered,
        positive=positive_class(classes, options.positive),
        item_text=_per_item(votes.text, item),
        item_image=_per_item(votes.image, item),
        seconds=_if_any(None if votes.seconds is None else as_seconds(votes.seconds)),
        timestamps=_if_any(None if votes.time is None else as_timestamps(votes.time)),
        warnings=(*notes, *cautions(data, item, annotator)),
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


def _own_answers(responses: Responses, gathered: Gathered, choice: Choice) -> Iterator[Known]:
    """The known answers that came with the labels."""
    if responses.known is not None:
        yield Known("The column of known answers", responses.item, responses.known)
    if len(marked := responses.take(responses.status.equals(MARKED))):
        yield Known("The annotations marked as known answers", marked.item, marked.label)
    for key in gathered.keys:
        yield _key_for(choice, read_known(key, choice.whole))


def _key_for(choice: Choice, known: Known) -> Known:
    """For one option of a multi-select question, a key may say yes or no, or list the options that are right."""
    if not choice.option or {answer.casefold() for answer in known.answer.counts(3)} <= {YES, NO}:
        return known
    return replace(known, answer=ticked(known.answer, choice.option, separators="\n|;#"))


def _use_of(known: IntArray, gathered: Gathered, notes: list[str]) -> str:
    """Gold, unless the file calls them truth, or they cover so much that a fit could only repeat them."""
    columns = [name for one in gathered.mapped if not one.platform for name in one.roles.known]
    columns += [name for key in gathered.keys for name in (key.name, *key.columns)]
    covers_all = bool(columns) and (known != UNKNOWN).mean() > 0.9
    if not covers_all and not any(names.says(name, frozenset({"truth", "true"})) for name in columns):
        return "gold"
    notes.append("The known answers score the results, as truth, and no fit sees them. They can be gold (--known-as).")
    return "truth"


def _merged(answers: Sequence[IntArray | None]) -> IntArray | None:
    """The later answers over the earlier."""
    merged = None
    for codes in answers:
        if codes is not None:
            merged = codes if merged is None else np.where(codes != UNKNOWN, codes, merged)
    return merged


def _per_item(column: Column | None, item: Column) -> tuple[str, ...] | None:
    if column is None or not column.n_filled:
        return None
    filled = np.flatnonzero(column.filled)
    row = np.full(len(item.values), -1)
    row[item.codes[filled]] = filled
    return tuple(column.take(row).only(row >= 0).cells())


def _if_any(numbers: FloatArray | None) -> FloatArray | None:
    return None if numbers is None or np.isnan(numbers).all() else numbers
