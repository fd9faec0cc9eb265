"""From one question's responses to the `Question`, and the account of how it was read."""

from collections.abc import Sequence
from dataclasses import replace

from crowdcore import Annotations, InputError, Question
from crowdcore.progress import Progress
from crowdcore.wording import listed
from dashboard.reading import names
from dashboard.reading.account import Origins, QuestionReading
from dashboard.reading.cautions import cautions
from dashboard.reading.classes import Spellings, find_class, misfits_of_order, order_classes, positive_class
from dashboard.reading.column import Column
from dashboard.reading.doubt import Doubt
from dashboard.reading.gather import Gathered
from dashboard.reading.gold_and_truth import Matcher
from dashboard.reading.options import ANONYMOUS, COUNTS, CROSS_TABLE, ReadOptions
from dashboard.reading.pairs import compares, read_pairs
from dashboard.reading.particulars import attributes, find_repeats, particulars
from dashboard.reading.questions import NO, YES, Choice
from dashboard.reading.responses import Responses
from dashboard.reading.side_files import SideFiles
from dashboard.reading.table import Mapped
from dashboard.reading.votes import account_for, find_votes, with_reasons

_HOLDS = {COUNTS: "counts per class, and", CROSS_TABLE: "two raters' cross table, whose cells are counts, and"}


def build_question(
    files: str, choice: Choice, gathered: Gathered, options: ReadOptions, side_files: SideFiles, progress: Progress
) -> tuple[Question, QuestionReading, dict[str, dict[str, str]]]:
    """The question, its account, and the annotators' attributes that stand beside its labels."""
    mapped, tables = gathered.mapped, [one.table for one in gathered.mapped]
    progress(0.2, "Settling spellings and repeats")
    responses = choice.responses
    own = [mapped[at] for at, _ in responses.by_table()]
    nameless = [one for one in own if one.roles.annotator[0] in ANONYMOUS]
    responses = with_reasons(responses, options, anonymous=bool(nameless))
    question, spellings, kind = None, Spellings({}, {}, {}, (), ()), options.kind
    if compares(responses, mapped):
        question, responses = read_pairs(choice.name, responses, mapped, options)
    elif kind == "pair":
        raise Doubt(
            f"{files}: a pair question needs the columns of the two things (--left, --right).",
            "left",
            own[0].table.columns,
        )
    else:
        from_list = any(one.platform not in ("", "MACE") for one in mapped)
        responses, spellings, kind = find_votes(responses, options, tables, from_list)
    left_out, left_out_notes = account_for(responses, tables)
    votes = responses.take(~responses.status.filled) if responses.status.n_filled else responses
    if not len(votes):
        raise InputError(f"{files} has no label that counts. {' '.join([*left_out_notes[:1], *spellings.notes])}")

    progress(0.6, "Numbering items and annotators")
    item, annotator = votes.item.compact(), votes.annotator.compact()
    notes = [*map(_why_no_verdicts, nameless[:1]), *spellings.notes]
    if question is None:
        question = _with_classes(choice, votes, item, annotator, spellings, replace(options, kind=kind), own)
        question = replace(question, repeats=find_repeats(responses, votes, question.data.classes, mapped))
        notes += [*left_out_notes, *misfits_of_order(question.data.classes, options.order)]
    else:
        item = Column.of(question.data.item_ids).take(question.data.item)
        notes += left_out_notes[:1]
    of_items, of_annotators = attributes(votes, item, annotator, mapped)
    question = replace(
        question,
        **particulars(votes, item, mapped, options),
        anonymous=bool(nameless),
        item_attributes={**of_items, **question.item_attributes},
    )

    progress(0.9, "Matching known answers")
    matcher = Matcher(choice, question, item, spellings.class_of, side_files, options)
    question = matcher.answered(responses, gathered)
    probabilities = side_files.probabilities(item, question.data.classes, spellings.class_of, notes)
    warnings = (*notes, *question.warnings, *matcher.notes, *cautions(question, item, annotator))
    account = QuestionReading(
        left_out=left_out,
        origins=Origins(votes.table, votes.row_numbers(tables)),
        class_of=spellings.class_of,
        label_counts=spellings.counts,
        doubtful_words=spellings.doubtful,
        known_as=matcher.known_as,
        unmatched=tuple(matcher.unmatched),
        conflicts=tuple(matcher.conflicts),
    )
    return replace(question, probabilities=probabilities, warnings=warnings), account, {} if nameless else of_annotators


def _with_classes(
    choice: Choice,
    votes: Responses,
    item: Column,
    annotator: Column,
    spellings: Spellings,
    options: ReadOptions,
    mapped: Sequence[Mapped],
) -> Question:
    # An option that everybody ticked is still a yes/no question.
    found = {*votes.label.counts(), *(spellings.class_of.get(word, word) for word in (NO, YES) if choice.option)}
    found |= {name.strip() for name in options.classes if not find_class(name, [*found, *spellings.class_of])}
    is_rating = names.says(choice.whole, names.SCALE) or any(choice.whole in one.scales for one in mapped)
    classes, ordered = order_classes(sorted(found - {""}), options, is_rating)
    label = votes.label.positions_in(Column.of(classes))
    item_ids, annotator_ids = tuple(item.values.to_pylist()), tuple(annotator.values.to_pylist())
    question = Question(
        name=choice.name,
        option_of=choice.whole if choice.option else "",
        data=Annotations(item.codes, annotator.codes, label, item_ids, annotator_ids, classes),
        kind=options.kind or "class",
        kind_chosen=bool(options.kind),
        ordered=ordered,
        positive=positive_class(classes, options.positive),
    )
    if question.kind not in question.possible_kinds:
        problem = f"Ratings are numbers or steps of a scale, and '{choice.name}' has {listed(classes)}."
        raise Doubt(f"{problem} In what order do they stand, from the lowest?", "order", classes)
    return question


def _why_no_verdicts(mapped: Mapped) -> str:
    holds = _HOLDS.get(mapped.roles.annotator[0], "votes, and")
    return (
        f"{mapped.table.name} holds {holds} does not say who gave each label. The votes are anonymous: they give the "
        "items' labels and the agreement, but no verdicts on annotators."
    )
