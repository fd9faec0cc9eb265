"""The analyses of all of a study's questions, and one verdict on each annotator over all of them.

Each question votes with the number of labels that the annotator gave in it. A bad verdict stands if it covers at
least half of their labels, and more than the good verdicts do. So one unlucky question in many accuses nobody. A good
verdict stands if it covers more labels than the bad ones. Anything else is undecided.
"""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
from numpy.typing import NDArray

from crowdcore import tables
from crowdcore.analysis.findings import verdict_sentence
from crowdcore.analysis.result import Analysis
from crowdcore.arrays import IntArray
from crowdcore.data.study import Study
from crowdcore.errors import InputError
from crowdcore.quality.judgement import BAD_VERDICTS, GOOD_VERDICTS, MODEL, VERDICTS
from crowdcore.tables import Table


@dataclass(frozen=True, eq=False, repr=False)
class StudyAnalysis(Mapping[str, Analysis]):
    """Maps each question's name to its `Analysis`. Arrays line up with `study.annotator_ids`."""

    study: Study
    analyses: Mapping[str, Analysis]
    set_aside: Mapping[str, str]
    """The questions that were not analysed, each with the reason."""

    __eq__ = object.__eq__
    __hash__ = object.__hash__

    @classmethod
    def of(cls, study: Study, outcomes: Mapping[str, Analysis | InputError]) -> StudyAnalysis:
        """A question that was refused, or has one class, does not stop the rest. If all were refused, this raises."""
        analyses = {name: one for name, one in outcomes.items() if isinstance(one, Analysis)}
        refusals = {name: one for name, one in outcomes.items() if isinstance(one, InputError)}
        if not analyses:
            raise next(iter(refusals.values()))
        reasons = {name: f"It holds {held}." for name, held in study.set_aside.items()}
        reasons |= {name: str(refusal) for name, refusal in refusals.items()}
        varied = {
            name: one for name, one in analyses.items() if one.data.n_classes > 1 or one.question.option_of
        } or analyses
        for name in analyses.keys() - varied.keys():
            reasons[name] = f"It has one class: every label is '{analyses[name].data.classes[0]}'."
        return cls(study, varied, dict(sorted(reasons.items())))

    def __getitem__(self, question: str) -> Analysis:
        return self.analyses[question]

    def __iter__(self) -> Iterator[str]:
        return iter(self.analyses)

    def __len__(self) -> int:
        return len(self.analyses)

    @cached_property
    def codes(self) -> IntArray:
        """Questions × annotators: each annotator's code in that question, or −1 if they did not answer it."""
        everyone = self.study.annotator_ids
        return np.array([[one.data.annotator_index.get(name, -1) for name in everyone] for one in self.values()])

    def by_question(self, values: list[Any], absent: Any) -> NDArray[Any]:
        """Questions × annotators, from one array per question in the order of that question's annotators."""
        return np.where(
            self.codes >= 0, [np.asarray(row)[at] for row, at in zip(values, self.codes, strict=True)], absent
        )

    @cached_property
    def n_labels(self) -> IntArray:
        """Questions × annotators. Anonymous votes are nobody's."""
        return self.by_question(
            [one.data.labels_per_annotator * (not one.question.anonymous) for one in self.values()], 0
        )

    @cached_property
    def verdicts(self) -> NDArray[np.str_]:
        """Questions × annotators, with "" where they did not answer."""
        return self.by_question([one.verdict for one in self.values()], "")

    @cached_property
    def verdict(self) -> NDArray[np.str_]:
        """Per annotator, the verdict over all questions."""
        covered = {verdict: (self.n_labels * (self.verdicts == verdict)).sum(axis=0) for verdict in (*VERDICTS, MODEL)}
        bad, good = (np.array([covered[verdict] for verdict in group]) for group in (BAD_VERDICTS, GOOD_VERDICTS))
        n_bad, n_good = bad.sum(axis=0), good.sum(axis=0)
        return np.select(
            [
                covered[MODEL] > 0,
                (n_bad > n_good) & (2 * n_bad >= self.n_labels.sum(axis=0)),
                (covered["expert"] > covered["ordinary"]) & (n_bad == 0),
                n_good > n_bad,
            ],
            [MODEL, np.array(BAD_VERDICTS)[bad.argmax(axis=0)], "expert", "ordinary"],
            "undecided",
        )

    def telling_question(self, annotator: int) -> str:
        """Of the questions on which they got their overall verdict, the one where they gave the most labels."""
        agrees = self.verdicts[:, annotator] == self.verdict[annotator]
        return list(self)[np.lexsort((-self.n_labels[:, annotator], ~agrees))[0]]

    def evidence(self, annotator: int) -> str:
        """Why the annotator at this position of `study.annotator_ids` got their verdict."""
        name, verdicts = self.telling_question(annotator), self.verdicts[:, annotator]
        evidence = self[name].evidence(self[name].data.annotator_index[self.study.annotator_ids[annotator]])
        if len(self) == 1 or self.verdict[annotator] == MODEL:
            return evidence
        tally = ", ".join(
            f"{verdict} on {n}" for verdict, n in Counter(verdicts[verdicts != ""].tolist()).most_common()
        )
        return f"Of the questions that they answered: {tally}. On '{name}': {evidence}"

    @property
    def withheld(self) -> str:
        """Why some or all suggestions for blocking wait for the user."""
        return next((one.withheld for one in self.values() if one.withheld), "")

    def question_table(self) -> Table:
        """A row for each question, those that were set aside included."""
        return tables.question_table(self)

    def annotator_table(self) -> Table:
        """A row for each annotator, over all questions."""
        return tables.study_annotator_table(self)

    def block_list(self) -> Table:
        """Whom the user blocked, then whom the verdicts suggest blocking."""
        return tables.block_list(self)

    def summary(self) -> dict[str, Any]:
        """The study's counts, as plain values."""
        labelled = self.n_labels.sum(axis=0) > 0
        verdicts = Counter(self.verdict[labelled].tolist())
        return {
            "items": self.study.n_items,
            "annotators": int(labelled.sum()),
            "labels": self.study.n_labels,
            "questions": list(self),
            "set_aside": dict(self.set_aside),
            "verdicts": {verdict: verdicts[verdict] for verdict in VERDICTS},
            "warnings": list(self.study.warnings),
        }

    def __repr__(self) -> str:
        lines = [f"{self.study.name or 'Study'}: {self.study.size}"]
        lines += [f"{name} ({one.question.kind}): {one.findings()[0]}" for name, one in self.items()]
        lines += [f"{name}: not analysed. {reason}" for name, reason in self.set_aside.items()]
        return "\n".join([*lines, verdict_sentence(self)])
