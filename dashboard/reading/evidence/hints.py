"""What a name suggests, in the points of `weights`. A name can be a column's, a file's or a cell's."""

import re
from collections.abc import Callable, Iterable, Sequence
from functools import lru_cache
from itertools import islice

from dashboard.reading import names
from dashboard.reading.first_names import FIRST_NAMES

_ACCOUNT = re.compile(r"\S+@\S+\.\w+|A[0-9A-Z]{11,20}|R_\w{15}|(?i:dr|mrs?|ms|prof)\.? \w+.*")
_SHORTHAND = re.compile(r"(?i:[racwje][ _]?\d{1,5})|[A-Z]{1,3}")
_FILE = re.compile(r"(?i).*\.(jpe?g|png|gif|tiff?|bmp|wav|mp[34]|txt|pdf|dcm)\b.*")
_QUALITY = re.compile(r".{3,}(ness|ity|[ea]nc[ye]|[ts]ion|ment|ful|ive|ous|ism|[ai]ble)")
_MAY_BE_RATED = frozenset({"participant", "respondent", "volunteer"})
_NUMBERED_QUESTION = re.compile(r"(?i)(q|question|criterion)[ _]?\d{1,2}[a-z]?")
_ITEM_POINTS = (3.0, 2.5, 1.5, 1.0, 0.0, 0.0)


def share(test: Callable[[str], float], named: Iterable[str]) -> float:
    """The mean of the test over the first names."""
    found = [test(name) for name in islice(named, 60)]
    return sum(found) / max(1, len(found))


@lru_cache(maxsize=4096)
def person(name: str) -> float:
    """How plainly it names one annotator, from 0 to 3."""
    words = names.words(name)
    if names.is_sentence(name):
        return 0.0
    if names.says(name, names.ANNOTATOR - {"ann"} | names.JUDGE | names.PROGRAM) or re.search(r"(?i)\bann_?\d", name):
        return 3.0
    if _ACCOUNT.fullmatch(name) or not FIRST_NAMES.isdisjoint(words):
        return 2.0
    if names.says(name, names.LABEL) and 0 < len("".join(names.numbering(name))) < 3:
        return 1.5
    return 1.0 if _SHORTHAND.fullmatch(name) else 0.0


def thing(name: str) -> float:
    """How plainly it names one item, from 0 to 2.5."""
    is_numbered = any(map(str.isdigit, names.words(name))) and not person(name)
    if (
        "?" in name
        or _FILE.fullmatch(name)
        or (is_numbered and names.says(name, names.ITEM | names.IMAGE | names.TEXT | {"q"}))
    ):
        return 2.5
    return 1.5 * names.is_sentence(name)


def criterion(name: str) -> float:
    """1 if it names a quality to judge."""
    words = [word for word in names.words(name) if word not in FIRST_NAMES]
    is_quality = any(
        word in names.CRITERIA or (_QUALITY.fullmatch(word) and word not in names.LABEL | names.BOOKKEEPING)
        for word in words
    )
    return float(
        (is_quality or name.endswith("?") or bool(_NUMBERED_QUESTION.fullmatch(name)) or words[:1] in (["is"], ["has"]))
        and person(name) < 2
    )


def occasion(name: str) -> bool:
    """Whether it names one of the times that the same thing was done, as "round2" and "T1" do."""
    return bool(re.fullmatch(r"(?i)t(ime)?[ _]?\d|pre|post", name)) or (
        names.says(name, names.OCCASION) and not person(name)
    )


def people(headings: Sequence[str]) -> float:
    """How plainly the names are annotators'. "fluency_1" and "fluency_2" are two people's answers to one question."""
    qualities = criteria(headings)
    is_one_question = len(headings) > 1 and not qualities and share(criterion, headings) == 1
    return max(share(person, headings) * (1 - qualities), 1.5 * is_one_question)


def criteria(headings: Sequence[str]) -> float:
    """The share of the names that are told from the others by a quality, as "human_tone" is from "human_style"."""
    shared = set.intersection(*(set(names.words(name)) for name in headings[:60])) if len(headings) > 1 else set()
    if not any(criterion(word) or person(word) >= 2 for word in shared):
        return share(criterion, headings)
    return share(lambda name: criterion(" ".join(word for word in names.words(name) if word not in shared)), headings)


@lru_cache(maxsize=4096)
def annotator_column(name: str) -> float:
    """How plainly a column's name says that it holds the annotators, from -3 to 4."""
    name = name.rpartition(".")[2] if names.says(name.partition(".")[0], names.PLURALS) else name
    if names.words(name) == ("ann",):
        return 2.0 * name.islower()
    if names.says_only(name, names.ANNOTATOR | names.PEOPLE | names.PERSON | names.JUDGE) and not names.numbering(name):
        return 4.0 + 0.5 * ("annotator" in names.words(name)) if names.says(name, names.ANNOTATOR - {"ann"}) else 2.0
    if names.says(name, names.ANNOTATOR) and names.says(name, names.ID) and not names.says(name, names.LABEL):
        return 3.0
    if names.words(name) in (("response", "id"), ("record", "id"), ("email", "address"), ("prolific", "pid"), ("pid",)):
        return 2.0
    if names.words(name)[-1:] in (("name",), ("email",), ("initials",)) and names.says(name, frozenset({"your"})):
        return 4.0
    # A subject is the patient who is rated in one field, and the person who answers in another.
    if names.words(name) in (("id",), names.words(names.OUTER_KEY)) or names.says_only(name, frozenset({"subject"})):
        return 0.0
    is_other = names.says(name, names.LABEL | names.BOOKKEEPING | names.ABOUT_ITEM - {"model"}) or names.cannot_vote(
        name
    )
    if (is_other and not names.is_index(name)) or names.says(name, names.ITEM | names.TEXT | names.IMAGE):
        return -3.0 * (not names.says(name, names.ANNOTATOR) or is_other)
    # The id of something unknown, as "profile_id" is.
    return -1.0 * names_item(name)


def names_item(name: str) -> bool:
    is_id = names.says(name, names.ITEM | names.ID | names.TEXT | names.IMAGE)
    return is_id and not names.says(name, names.ANNOTATOR) and name != names.OUTER_KEY


@lru_cache(maxsize=4096)
def item_rank(name: str) -> int:
    """How plainly a column's name says "item": lower is plainer."""
    if names.says_only(name, frozenset({"item"})):
        return 0
    if names.says(name, names.LABEL | names.BOOKKEEPING) or not names_item(name) or names.is_sentence(name):
        return 5 if names.is_index(name) or re.fullmatch(r"column \d+", name) else 4
    if names.says_only(name, names.ITEM | names.ID) or names.says(name, names.ID):
        return 2 if names.says_only(name, names.TEXT) and not names.says(name, names.ID) else 1
    return 2 if names.says_only(name, names.IMAGE | names.TEXT) else 3


def item_column(name: str) -> float:
    if annotator_column(name) >= 3:
        # In a clinical study it is the participants who are rated.
        return -1.0 if names.says(name, _MAY_BE_RATED) else -4.0
    # A mapping's outer keys are more often items than annotators.
    return 1.5 * (name == names.OUTER_KEY) or _ITEM_POINTS[item_rank(name)] - 2.0 * names.says_only(name, names.LABEL)


def names_question(name: str) -> bool:
    return names.says_only(name, names.QUESTION | {"type"}) and names.says(name, names.QUESTION)


def asks_about_respondent(wording: str) -> bool:
    is_personal = names.says(wording, frozenset({"you", "your", "i"})) or len(names.words(wording)) < 4
    return is_personal and names.says(wording, names.ABOUT_PERSON) and "[" not in wording
