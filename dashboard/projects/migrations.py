"""Format 1 held one question. These turn its JSON into that of format 2; the arrays and files are the same."""

from typing import Any

from crowdcore.data.question import SOLE_QUESTION
from dashboard.projects.checks import take, take_pairs, take_texts


def question_name(facts: dict[str, Any]) -> str:
    options = take(facts, "options", dict)
    return take(options, "question", str) if "question" in options else SOLE_QUESTION


def migrate_work(stored: dict[str, Any], question: str) -> dict[str, Any]:
    """Its audit showed the votes, so no answer counts as blind. It kept no order for the skips."""
    decided = take(stored, "decisions", dict)
    steps: list[list[Any]] = [[item, None, False] for item in take_texts(decided, "skipped")]
    steps += [[item, answer, False] for item, answer in take_pairs(decided, "rulings").items()]
    reviews = [{"question": question, "kind": "", "steps": steps}] if steps else []
    return stored | {"decisions": {"unconfirmed": {}, **decided, "reviews": reviews, "models": [], "reject_reason": ""}}


def migrate_facts(facts: dict[str, Any]) -> dict[str, Any]:
    name, options = question_name(facts), dict(take(facts, "options", dict))
    # A project on one of several questions stays on that one.
    options["questions"] = [options.pop("question")] if "question" in options else []
    added = {"name": name, "folder": "", "kind": "class", "kind_chosen": False, "option_of": "", "anonymous": False}
    question = (
        facts | added | {"things": None, "batch_names": [], "item_attributes": {}, "warnings": [], "n_repeats": 0}
    )
    return facts | {
        "options": options,
        "questions": [question],
        "lead": name,
        "set_aside": [],
        "annotator_attributes": {},
    }
