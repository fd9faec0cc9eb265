"""The one sentence behind each verdict, in counts that anyone can check against the labels."""

from __future__ import annotations

from typing import TYPE_CHECKING

from crowdcore.quality.skill import COMPETENT_SKILL
from crowdcore.quality.speed import in_seconds

if TYPE_CHECKING:
    from crowdcore.quality.verdicts import Assessment


def evidence_for(assessment: Assessment, annotator: int) -> str:
    clauses = [_finding(assessment, annotator)]
    if n_gold := assessment.on_gold.n_labels[annotator]:
        clauses.append(f"right on {assessment.on_gold.n_right[annotator]:,.0f} of {_count(n_gold, 'gold item')}")
    speed = assessment.speed
    if speed is not None and assessment.is_bad[annotator] and speed.is_hasty(annotator):
        clauses.append(f"takes {in_seconds(speed.median[annotator])} a label against a usual {in_seconds(speed.usual)}")
    return "; ".join(clauses) + "."


def _finding(assessment: Assessment, annotator: int) -> str:
    data, skill, verdict = assessment.data, assessment.skill, assessment.verdict[annotator]
    n = skill.n_compared[annotator]
    if verdict == "colluder":
        return f"One of {assessment.rings.rings[assessment.rings.group[annotator]].evidence}"
    if not data.labels_per_annotator[annotator]:
        return "Has no labels to judge"
    if not n:
        return "Shares no item with anyone else, so there is nothing to compare with"
    if data.n_classes == 1:
        return "All labels are of one class, so careful work cannot be told from guessing"
    if assessment.depends_on_camp[annotator]:
        return "Looks good if one of the crowd's two camps is right and bad if the other is, which gold would settle"

    agrees = f"Agrees with the rest of the crowd on {skill.n_agreed[annotator]:,.0f} of {_count(n, 'item')}"
    against_chance = f"{agrees}, where guessing would match {skill.n_by_chance[annotator]:,.0f}"
    if verdict == "spammer" and skill.favourite_given[annotator] >= 0.8 * n:
        return (
            f"Says '{data.classes[skill.favourite[annotator]]}' on {skill.favourite_given[annotator] / n:.0%} of "
            f"{_count(n, 'item')}, whatever they show (the rest of the crowd says it on "
            f"{skill.favourite_due[annotator] / n:.0%})"
        )
    if verdict == "spammer":
        return f"{against_chance}: the labels say next to nothing about the items"
    if verdict == "adversary":
        return f"{against_chance}: the labels follow the items, but to the wrong class"
    if verdict != "undecided":
        accuracy = assessment.accuracy[annotator]
        differs = bool(accuracy - skill.n_agreed[annotator] / n >= 0.03)
        return against_chance + f"; allowing for the crowd's own mistakes, they are {accuracy:.0%} right" * differs
    if assessment.on_gold.convincing[annotator]:
        return f"{against_chance}, but gold speaks for them"
    if skill.above_guessing[annotator] > 1 and skill.value[annotator] + 2 * skill.error[annotator] < COMPETENT_SKILL:
        return f"{against_chance}: weak work, but perhaps more than guessing"
    if n >= 100:
        return f"{against_chance}: the rest of the crowd is too unsure of these items to judge by"
    return f"{against_chance}: too little to tell skill from luck"


def _count(n: float, noun: str) -> str:
    return f"{n:,.0f} {noun}{'' if n == 1 else 's'}"
