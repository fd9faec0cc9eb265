"""Where each annotator of a study stands, over all of its questions."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
import pandas as pd

from crowdcore import Decisions, StudyAnalysis
from crowdcore.quality.judgement import BAD_VERDICTS, MODEL
from crowdcore.wording import count


@dataclass(frozen=True, eq=False)
class Roster:
    results: StudyAnalysis
    decisions: Decisions
    """They may be newer than the results, which a change of pay leaves as they are."""

    @cached_property
    def measures(self) -> dict[str, tuple[str, str]]:
        """Each kind of question has its own measure of how good someone is. These name their intervals' ends."""
        return {one.skill.name: (f"{one.skill.name} from", f"{one.skill.name} to") for one in self.results.values()}

    @cached_property
    def table(self) -> pd.DataFrame:
        """Indexed by position in the study: bad verdicts first, and then the least good."""
        results, decisions, names = self.results, self.decisions, self.results.study.annotator_ids
        used = results.by_question([one.consensus.used for one in results.values()], False).any(axis=0)
        standing = np.select([used, results.verdict == MODEL], ["counted", "not counted"], "dropped by the method")
        skills = {
            column: self._mean(measure, end)
            for measure, ends in self.measures.items()
            for column, end in zip((measure, *ends), ("value", "low", "high"), strict=True)
        }
        outdated = decisions.outdated_payments
        table = pd.DataFrame(
            {
                "Annotator": names,
                "Verdict": results.verdict,
                **skills,
                "Labels": results.n_labels.sum(axis=0),
                "Their labels": [
                    "blocked by you"
                    if name in decisions.blocked
                    else "kept by you"
                    if name in decisions.kept
                    else usual
                    for name, usual in zip(names, standing.tolist(), strict=True)
                ],
                "Pay": [decisions.payments.get(name, "") + " (earlier batches)" * (name in outdated) for name in names],
            }
        )
        highest = table[next(iter(self.measures.values()))[1]]
        return table.iloc[np.lexsort((highest, ~table["Verdict"].isin(BAD_VERDICTS)))].query("Labels > 0")

    def _mean(self, measure: str, end: str) -> np.ndarray:
        """Over the questions with this measure, weighted by labels."""
        results = self.results
        values = results.by_question([getattr(one.skill, end) for one in results.values()], np.nan)
        weights = results.n_labels * ~np.isnan(values) * [[one.skill.name == measure] for one in results.values()]
        with np.errstate(invalid="ignore"):
            return (np.nan_to_num(values) * weights).sum(axis=0) / weights.sum(axis=0)

    @property
    def headline(self) -> str:
        table = self.table
        if table.empty:
            return "These votes name no annotators, so there is nobody to block or pay."
        n_bad, payments = (
            int(table["Verdict"].isin(BAD_VERDICTS).sum()),
            table["Annotator"].map(self.decisions.payments),
        )
        blocked, kept = (
            table["Annotator"].isin(group).sum() for group in (self.decisions.blocked, self.decisions.kept)
        )
        over = f" over {len(self.results)} questions" * (len(self.results) > 1)
        return (
            f"{n_bad:,} of {count(len(table), 'annotator')} {'has' if n_bad == 1 else 'have'} a bad verdict{over}. You "
            f"have blocked {blocked:,} and kept {kept:,}, approved {(payments == 'approve').sum():,} and rejected "
            f"{(payments == 'reject').sum():,}."
        )

    @cached_property
    def to_block(self) -> frozenset[str]:
        """Those whom the verdicts suggest blocking, and on whom the user has not decided."""
        listed = self.results.block_list()
        suggested = frozenset(listed["annotator"][listed["status"] == "suggested"])
        return suggested - self.decisions.blocked - self.decisions.kept - self.decisions.models

    @cached_property
    def to_approve(self) -> frozenset[str]:
        """The people with no bad verdict, no block, no rejection and no approval that covers every batch."""
        decisions, outdated = self.decisions, self.decisions.outdated_payments
        decided = {name for name, payment in decisions.payments.items() if payment == "reject" or name not in outdated}
        people = self.table["Annotator"][~self.table["Verdict"].isin((*BAD_VERDICTS, MODEL))]
        return frozenset(people) - decided - decisions.blocked - decisions.models

    def verdict(self, name: str) -> str:
        return str(self.results.verdict[self.results.study.annotator_ids.index(name)])

    def evidence(self, name: str) -> str:
        return self.results.evidence(self.results.study.annotator_ids.index(name))
