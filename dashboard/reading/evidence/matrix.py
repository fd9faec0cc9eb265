"""Weighing a block of labels both ways round: its columns as annotators, and its columns as items."""

import math
from collections.abc import Mapping, Sequence
from dataclasses import replace

from crowdcore.wording import listed
from dashboard.reading import names
from dashboard.reading.agreement import pooled
from dashboard.reading.evidence import hints
from dashboard.reading.evidence.form import Form
from dashboard.reading.evidence.groups import is_about_response
from dashboard.reading.evidence.keys import Key, completed, item_of_each_row
from dashboard.reading.evidence.points import annotator_points, item_points
from dashboard.reading.evidence.weights import WEIGHTS, Candidate, from_labels, from_workloads, ramp
from dashboard.reading.options import COLUMN_NAME, ROW_NUMBER

QUESTIONS_SAMPLED = 4
_FEW_RATERS = 15

ByQuestion = Mapping[str, Mapping[str, str]]
"""By question, its columns, each with the annotator or the item that its name gives."""


class Matrix:
    """The block, measured along its rows and its columns."""

    def __init__(self, form: Form, asked: ByQuestion, are_people: bool) -> None:
        self.form = form
        heading_of = {name: heading for group in asked.values() for name, heading in group.items()}
        self.columns = tuple(heading_of)
        self.headings = list(dict.fromkeys(map(form.wording, heading_of.values()))) * form.table.has_header
        self.spare = [name for name in form.free if name not in heading_of][:100]
        self.key = key = item_of_each_row(form, self.spare, self.columns[0]) if are_people else self._annotator()
        samples = [
            form.cells(list(group))
            for group in list(asked.values())[:QUESTIONS_SAMPLED]
            if len(group) > 1 or len(asked) == 1
        ]
        # Someone who always says the same would hide the others' agreement.
        samples = [cells.without_constant_columns() for cells in samples] if are_people else samples
        question = key.columns(form)[len(key.ids) :]
        self.on_rows = pooled([cells.agreement(cells.row) for cells in samples])
        self.never_alike = all(cells.never_alike() for cells in samples)
        self.on_columns = pooled(
            [one.agreement(one.column * len(form) + form.key(question, one.row)) for one in samples]
        )
        rows = form.sample(key.ids[0])
        self.n_rows = round(form.n_keys(key.ids, rows) * len(form) / len(rows))
        self.n_columns = len(set(heading_of.values()))
        self.repeated = WEIGHTS.repeated * form.repeated(key.columns(form), rows)
        self.per_row, self.per_column = form.filled_counts(list(next(iter(asked.values()))))
        self.is_tall = ramp(math.log2(max(self.n_rows, _FEW_RATERS) / self.n_columns) + 1, 1.5)
        """1 for the usual table, of a few raters beside many items, and 0 for one far wider than it is long."""

    def as_annotators(self) -> Candidate:
        form, key, headings, given = self.form, self.key, self.headings, self.form.given
        people, is_numbered = hints.people(headings), key.ids == (ROW_NUMBER,)
        # Beside columns named as raters, a "user" or a "name" belongs to the thing rated.
        is_named_elsewhere = people < 2.5 and any(
            name in self.spare and name not in key.ids for name in form.named_annotators
        )
        is_unsure = bool(headings) and not (people or given.label or given.annotator)
        # An id that recurs may be the item, with a row for each vote.
        is_named_elsewhere |= is_unsure and is_numbered and any(hints.item_rank(name) < 2 for name in self.spare)
        # The numbers of a "panelist" look like the scores beside them.
        is_alone = is_numbered and len(headings) > 2 and sum(hints.person(name) > 0 for name in headings) == 1
        is_named_elsewhere |= is_alone and any(name in self.columns for name in form.named_annotators)
        evidence = from_labels(self.on_rows, self.on_columns, self.n_rows, self.n_columns)
        evidence |= from_workloads(self.per_row, self.per_column) | {
            "repeated": self.repeated,
            "shared labels": WEIGHTS.shared_labels * (0.25 + 0.75 * self.is_tall),
            "bare grid": WEIGHTS.bare_grid * (not headings and is_numbered),
            "headings": people - hints.share(hints.thing, headings) - WEIGHTS.criteria * hints.criteria(headings),
            "item": item_points(form, key.ids[0]) / 2,
            "unexplained": WEIGHTS.unexplained_annotator * is_named_elsewhere * (1 + is_numbered),
            "named": WEIGHTS.named_by_user * (bool(given.label) and not is_named_elsewhere),
            "keys": -2 * WEIGHTS.keyed * _holds_keys(form, self.columns),
        }
        # With no name that is a person's, the cells alone must carry the reading.
        is_unshown = self.on_rows.error < 0.3 and self.on_rows.low < 0.05 + self.on_columns.value * (self.is_tall < 0.5)
        evidence["nothing for it"] = 2 * WEIGHTS.no_agreement * (is_unsure and is_unshown)
        roles = replace(given, item=key.ids, annotator=(COLUMN_NAME,), label=self.columns, question=key.question)
        could_be_words = is_unsure and all(name.islower() and not names.numbering(name) for name in headings)
        note = (
            f"{listed(headings)} were taken as annotators. If they are questions, say so (--annotator '(file name)')."
        )
        is_apart = self.never_alike and not (given.label or given.annotator)
        doubt = f"no two of {listed(self.columns)} are ever the same, like ranks or one person's several choices."
        return Candidate(roles, evidence, doubt * is_apart, note * could_be_words)

    def as_items(self) -> Candidate:
        form, key, headings, spare = self.form, self.key, self.headings, self.spare
        things = max(hints.share(hints.thing, named) for named in (headings, map(form.wording, self.columns)))
        criteria = hints.share(lambda name: hints.criterion(name) and not hints.thing(name), headings)
        is_survey = sum("".join(names.words(name)) in names.SURVEY for name in spare) > 1
        is_survey |= any(name in names.FORM_TIMESTAMPS or name.endswith("_complete") for name in spare)
        others = [name for name in spare if name not in key.ids and not is_about_response(name)]
        has_items = any(hints.item_rank(name) < 3 and hints.annotator_column(name) < 2 for name in others)
        evidence = from_labels(self.on_columns, self.on_rows, self.n_columns, self.n_rows)
        evidence |= from_workloads(self.per_column, self.per_row) | {
            "repeated": self.repeated,
            "headings": things - hints.people(headings) - WEIGHTS.criteria / 2 * criteria,
            "annotator": annotator_points(form, key.ids[0]),
            "id": item_points(form, key.ids[0]) / 2 * (1 - self.is_tall) * (names.words(key.ids[0]) == ("id",)),
            "survey": WEIGHTS.survey * is_survey,
            "respondents": things * any(hints.asks_about_respondent(form.wording(name)) for name in spare),
            "items in rows": -WEIGHTS.survey * (has_items and not is_survey),
        }
        roles = replace(form.given, item=(COLUMN_NAME,), annotator=key.ids, label=self.columns, question=key.question)
        return Candidate(roles, evidence)

    def _annotator(self) -> Key:
        """Where a row is an annotator: the column that names them best, or else the row's number."""
        form = self.form

        def could_name(name: str) -> bool:
            hint, looks_like_people = hints.annotator_column(form.wording(name)), annotator_points(form, name) >= 1
            if form[name].n_filled < len(form) or hint >= 2:
                return hint >= (2 if form[name].n_filled == len(form) else 3)
            is_id = (
                form[name].n_distinct == len(form)
                and hint > -3
                and not (is_about_response(name) or form.is_prose(name))
            )
            return is_id + looks_like_people + (name == form.first) >= 2

        def merit(name: str) -> float:
            return annotator_points(form, name) + 2 * (form[name].n_distinct == len(form))

        who = form.given.annotator or (max(filter(could_name, self.spare), key=merit, default=ROW_NUMBER),)
        return Key(who, completed(form, who, (), self.spare).question)


def _holds_keys(form: Form, columns: Sequence[str]) -> bool:
    """Whether two of the columns tell the rows apart, as an item's and an annotator's do and two raters' do not."""
    if not 1 < len(columns) <= 5 or len(form) < 12 or not all(map(form.is_full, columns)):
        return False
    keys = sorted(columns, key=lambda name: -form[name].n_distinct)[:2]
    is_dense = form[keys[0]].n_distinct * form[keys[1]].n_distinct < 5 * len(form)
    return is_dense and form.repeated(keys, form.sample(keys[0])) < 0.02
