"""The words behind each verdict. Every count can be recounted from the labels, and an estimate is called one."""

from __future__ import annotations

from typing import TYPE_CHECKING

import numpy as np

from crowdcore.models.classes.auto.record import COMPETENT_SKILL
from crowdcore.quality.rules import meets_one_class
from crowdcore.quality.speed import in_seconds
from crowdcore.quality.votes import count_others_votes
from crowdcore.quality.witnesses import REASONS, Obstacle
from crowdcore.wording import count

if TYPE_CHECKING:
    from crowdcore.quality.verdicts import Assessment

ANONYMOUS = "The votes came without annotators, so nobody's record can be followed and there are no verdicts."
# The share of one class from which an annotator is quoted as saying nothing else.
_ONE_NOTE = 0.8
# With this many shared items, a missing verdict is not for want of labels.
_MANY_ITEMS = 100
# Nor with this many, if they are nearly all of one class.
_SOME_ITEMS = 30
# By how much the share of matching votes may exceed the estimated accuracy before that needs a word.
_NOTABLE_GAP = 0.25
_CONCLUSIONS = {
    "spammer": "The labels say next to nothing about the items.",
    "adversary": "The labels follow the items, but to the wrong class.",
}


class Evidence:
    """Counts the votes once, for all the annotators."""

    def __init__(self, assessment: Assessment) -> None:
        self._found, self._votes = assessment, count_others_votes(assessment.data)
        self._meets_one_class = meets_one_class(assessment.skill)

    def of(self, annotator: int) -> str:
        found = self._found
        if found.anonymous:
            return ANONYMOUS
        if not found.data.labels_per_annotator[annotator]:
            return "Has no labels to judge."
        counted = "; ".join([self._against_others(annotator), *self._other_counts(annotator)])
        return " ".join(filter(None, (f"{counted}.", self._estimate(annotator), self._conclusion(annotator))))

    def _against_others(self, annotator: int) -> str:
        found, votes = self._found, self._votes
        n_items, n_votes = int(votes.n_items[annotator]), int(votes.n_votes[annotator])
        if found.verdict[annotator] == "colluder":
            return f"One of {found.rings.rings[found.rings.group[annotator]].evidence}"
        if not n_items:
            return "Shares no item with anyone else"
        shared = count(n_items, "shared item")
        if found.verdict[annotator] == "spammer" and votes.n_favourite[annotator] >= _ONE_NOTE * n_items:
            return (
                f"Says '{found.data.classes[votes.favourite[annotator]]}' on {votes.n_favourite[annotator]:,.0f} of "
                f"{shared}, where the others said it in {votes.n_favourite_votes[annotator]:,.0f} of their "
                f"{count(n_votes, 'vote')}"
            )
        return f"Matches {votes.n_matching[annotator]:,.0f} of the others' {count(n_votes, 'vote')} on {shared}"

    def _other_counts(self, annotator: int) -> list[str]:
        found, repeats = self._found, self._found.self_agreement
        clauses = [
            f"right on {record.n_right[annotator]:,.0f} of {count(int(record.n_labels[annotator]), noun)}"
            for record, noun in ((found.on_gold, "gold item"), (found.on_audit, "audited item"))
            if record.n_labels[annotator]
        ]
        if n_repeated := int(repeats.n_items[annotator]):
            repeated = count(n_repeated, "repeated item")
            clauses.append(f"contradicts themselves on {repeats.n_contradicted[annotator]:,.0f} of {repeated}")
        if found.is_bad[annotator] and (speed := found.speed) is not None and speed.is_hasty(annotator):
            clauses.append(
                f"takes {in_seconds(speed.median[annotator])} a label against a usual {in_seconds(speed.usual)}"
            )
        return clauses

    def _estimate(self, annotator: int) -> str:
        found = self._found
        if np.isnan(accuracy := found.accuracy[annotator]):
            return ""
        return f"Estimated accuracy {accuracy:.0%} ({100 * found.low[annotator]:.0f}–{found.high[annotator]:.0%})."

    def _conclusion(self, annotator: int) -> str:
        found, skill, verdict = self._found, self._found.skill, str(self._found.verdict[annotator])
        if verdict == "spammer" and found.self_agreement.is_random[annotator]:
            return "The repeated answers agree with each other little more than guesses would."
        if verdict in _CONCLUSIONS:
            matched = self._votes.n_matching[annotator] / max(self._votes.n_votes[annotator], 1)
            discounted = " The votes that they match come from annotators who are estimated to be unreliable too."
            return _CONCLUSIONS[verdict] + discounted * bool(matched > found.accuracy[annotator] + _NOTABLE_GAP)
        if verdict != "undecided":
            return REASONS[Obstacle.ONE_PARTNER] if found.obstacle[annotator] == Obstacle.ONE_PARTNER else ""
        is_weak = (
            skill.above_guessing[annotator] > 1
            and skill.value[annotator] + 2 * skill.error[annotator] < COMPETENT_SKILL
        )
        reasons = (
            (not skill.n_compared[annotator], "There is nothing to compare with."),
            (found.data.n_classes == 1, "All labels are of one class, so careful work cannot be told from guessing."),
            (
                found.depends_on_camp[annotator],
                "Looks good if one of the crowd's two camps is right and bad if the other is, which gold would settle.",
            ),
            *((found.obstacle[annotator] == obstacle, words) for obstacle, words in REASONS.items()),
            (
                found.on_gold.convincing[annotator] or found.on_audit.convincing[annotator],
                "Known answers speak for them.",
            ),
            (
                skill.n_compared[annotator] >= _SOME_ITEMS and self._meets_one_class[annotator],
                "Nearly all of these items are of one class, so care can hardly be told from habit.",
            ),
            (is_weak, "Weak work, but perhaps more than guessing."),
            (
                skill.n_compared[annotator] >= _MANY_ITEMS,
                "The rest of the crowd is too unsure of these items to judge by.",
            ),
        )
        return next((words for holds, words in reasons if holds), "Too little to tell skill from luck.")
