"""Putting all known answers together, each as gold or as truth."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace

import numpy as np

from crowdcore import UNKNOWN
from crowdcore.arrays import IntArray
from dashboard.reading import names
from dashboard.reading.column import Column
from dashboard.reading.formats import open_key
from dashboard.reading.gather import Gathered
from dashboard.reading.known import MARKED, Known, encode_known, read_known
from dashboard.reading.options import ReadOptions
from dashboard.reading.questions import NO, YES, Choice, ticked
from dashboard.reading.responses import Responses
from dashboard.reading.source import Source


@dataclass
class Matcher:
    """Turns known answers into class codes for one question's items, and keeps what there is to say about them."""

    choice: Choice
    items: Column
    classes: Sequence[str]
    class_of: Mapping[str, str]
    options: ReadOptions
    notes: list[str] = field(default_factory=list)

    def from_label_files(self, responses: Responses, gathered: Gathered) -> tuple[IntArray | None, str]:
        """The answers that came with the labels, and their use: one of KNOWN_USES, or "" if there are none."""
        codes = merged([self._encode(known, must_fit=False) for known in self._beside_labels(responses, gathered)])
        return codes, "" if codes is None else self.options.known_as or self._likely_use(codes, gathered)

    def from_file(self, source: Source | None) -> IntArray | None:
        if source is None:
            return None
        known = read_known(open_key(source, self.options.encoding), self.choice.whole)
        return self._encode(self._for_option(known), must_fit=True)

    def _encode(self, known: Known, must_fit: bool) -> IntArray | None:
        codes, misfits = encode_known(known, self.items, self.classes, self.class_of, must_fit)
        self.notes += misfits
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
