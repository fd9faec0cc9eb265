"""Putting all known answers together, each as gold or as truth."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import Any

import numpy as np

from crowdcore import UNKNOWN, InputError, Question
from crowdcore.arrays import FloatArray, IntArray
from crowdcore.wording import count, listed
from dashboard.reading import names
from dashboard.reading.column import Column
from dashboard.reading.gather import Gathered
from dashboard.reading.known import MARKED, Known, encode_known, located, read_known
from dashboard.reading.options import ReadOptions
from dashboard.reading.pairs import sides_of
from dashboard.reading.questions import NO, YES, Choice, ticked
from dashboard.reading.responses import Responses
from dashboard.reading.side_files import SideFiles
from dashboard.reading.table import Table

USES = ("gold", "truth", "audit")


@dataclass
class Matcher:
    """Turns known answers into class codes for one question's items, and keeps what there is to say about them."""

    choice: Choice
    question: Question
    items: Column
    class_of: Mapping[str, str]
    side_files: SideFiles
    options: ReadOptions
    notes: list[str] = field(default_factory=list)
    unmatched: list[tuple[str, str, str, str]] = field(default_factory=list)
    conflicts: list[tuple[str, str, str, str]] = field(default_factory=list)
    known_as: str = ""
    """The use of the answers that came with the labels: one of KNOWN_USES, or "" if there are none."""
    true_scores: FloatArray | None = None

    def answered(self, responses: Responses, gathered: Gathered) -> Question:
        """The question with its gold, truth and audit."""
        beside = list(self._beside_labels(responses, gathered))
        own = [(known.origin, self._encode(known, "gold", self.notes)) for known in beside]
        if (codes := merged([codes for _, codes in own])) is not None:
            self.known_as = self.options.known_as or self._likely_use(codes, gathered)
        if beside and (self.options.known_as or self.known_as or "truth") == "truth":
            for known in beside:
                self._score(known)
        answers: dict[str, Any] = {}
        for use in USES:
            found = own * (self.known_as == use) + [
                self._from_file(use, table) for table in self.side_files.tables(use)
            ]
            answers[use] = self._merged(use, {origin: codes for origin, codes in found if codes is not None})
        return replace(self.question, **answers, true_scores=self.true_scores)

    def _from_file(self, use: str, table: Table) -> tuple[str, IntArray | None]:
        notes: list[str] = []
        try:
            known = self._for_option(read_known(table, self.choice.whole))
        except InputError as misfit:
            self.side_files.misfit(use, table, str(misfit))
            return table.name, None
        is_scored = use == "truth" and self._score(known)
        if is_scored and self.question.pairs:
            codes = None
            self._locate(known, use, Column.of(self.question.pairs.thing_ids), notes)
        else:
            codes = self._encode(known, use, notes, numbers_count=is_scored)
        if codes is None and not is_scored:
            problem = " ".join(notes) or f"{table.name} holds no known answer. Check that it is the right file."
            self.side_files.misfit(use, table, problem)
        else:
            self.side_files.fits(use, table)
            self.notes += notes
        return table.name, codes

    def _locate(self, known: Known, use: str, ids: Column, notes: list[str]) -> tuple[Known, IntArray]:
        texts = self.question.item_text if ids is self.items else None
        known, position = located(known, ids, None if texts is None or not known.heading else Column.of(texts))
        if (lost := position < 0).any():
            strays = known.item.take(lost)
            rows = dict.fromkeys(zip(strays.cells(), known.answer.take(lost).cells(), strict=True))
            self.unmatched += [(use, known.origin, *row) for row in rows]
            notes.append(
                f"{known.origin}: {strays.n_distinct:,} of {count(known.item.n_distinct, 'known answer')} match no "
                f"labelled item, such as {listed(strays.counts(3))}. Item ids look like {listed(ids.counts(2))}."
            )
        return known, position

    def _encode(self, known: Known, use: str, notes: list[str], numbers_count: bool = False) -> IntArray | None:
        data = self.question.data
        known, position = self._locate(known, use, self.items, notes)
        if pairs := self.question.pairs:
            known = replace(known, answer=sides_of(known.answer, pairs, position))
        codes, misfits = encode_known(known, position, data.n_items, data.classes, self.class_of)
        # A true score need not be a point of the scale. Those that happen to be one are no fair sample of the items.
        if numbers_count and misfits and (self.question.kind == "rating" or (known.answer.numbers % 1 > 0).any()):
            return None
        notes += misfits
        return codes

    def _score(self, known: Known) -> bool:
        """Take the answers as true scores, if they and the question are numeric; and say whether they were."""
        question, points = self.question, Column.of(self.question.data.classes).numbers
        wants_scores = bool(question.pairs) or question.kind == "rating"
        if not wants_scores and (len(points) < 3 or np.isnan(points).any()):
            return False
        ids = Column.of(question.pairs.thing_ids) if question.pairs else self.items
        known, position = located(known, ids, None)
        numbers = known.answer.numbers
        fits = (position >= 0) & ~np.isnan(numbers)
        # Whole numbers that are none of the classes are the key to something else.
        is_on_scale = (numbers[fits] % 1).any() or np.isin(numbers[fits], points).any()
        if not fits.any() or not (wants_scores or is_on_scale):
            return False
        if self.true_scores is None:
            self.true_scores = np.full(len(ids.values), np.nan)
        self.true_scores[position[fits]] = numbers[fits]
        return True

    def _merged(self, use: str, by_origin: Mapping[str, IntArray]) -> IntArray | None:
        codes, data = merged(list(by_origin.values())), self.question.data
        torn = np.flatnonzero(np.any([(own != UNKNOWN) & (own != codes) for own in by_origin.values()], axis=0))
        self.conflicts += [
            (use, data.item_ids[item], origin, data.classes[own[item]])
            for item in torn
            for origin, own in by_origin.items()
            if own[item] != UNKNOWN
        ]
        if len(torn):
            self.notes.append(
                f"The {use} files conflict on {count(len(torn), 'item')}, such as "
                f"{listed(data.item_ids[item] for item in torn[:3])}. The answer of the later file counts."
            )
        return codes

    def _beside_labels(self, responses: Responses, gathered: Gathered) -> Iterator[Known]:
        if responses.known is not None:
            yield Known("The column of known answers", responses.item, responses.known)
        if len(marked := responses.take(responses.status.equals(MARKED))):
            yield Known("The annotations marked as known answers", marked.item, marked.label)
        for key in gathered.keys:
            yield self._for_option(read_known(key, self.choice.whole))

    def _for_option(self, known: Known) -> Known:
        """For one option of a multi-select question, a key may say yes or no, or list the options that are right."""
        if not self.choice.option or {answer.casefold() for answer in known.answer.counts(3)} <= {YES, NO}:
            return known
        return replace(known, answer=ticked(known.answer, self.choice.option, separators="\n|;#"), heading=())

    def _likely_use(self, codes: IntArray, gathered: Gathered) -> str:
        """Gold, unless the files call them truth, or they cover so much that a fit could only repeat them."""
        called = [name for one in gathered.mapped if not one.platform for name in one.roles.known]
        called += [name for key in gathered.keys for name in (key.name, *key.columns)]
        covers_all = bool(called) and (codes != UNKNOWN).mean() > 0.9
        if not covers_all and not any(names.says(name, frozenset({"truth", "true"})) for name in called):
            return "gold"
        self.notes.append("The known answers only score the results, as truth. They can be gold instead (--known-as).")
        return "truth"


def merged(answers: Sequence[IntArray | None]) -> IntArray | None:
    """The later answers over the earlier; None if there are none."""
    result = None
    for codes in answers:
        if codes is not None:
            result = codes if result is None else np.where(codes != UNKNOWN, codes, result)
    return result
