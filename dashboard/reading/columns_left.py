"""The columns that are neither item, annotator nor label: their lesser roles, and what became of the rest."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import replace

from crowdcore.wording import listed
from dashboard.reading import names
from dashboard.reading.account import Roles
from dashboard.reading.evidence import hints
from dashboard.reading.evidence.answers import FEW_CLASSES
from dashboard.reading.evidence.form import Form
from dashboard.reading.evidence.groups import describes_item, is_about_response, item_columns, rater_columns
from dashboard.reading.guess import text_and_image
from dashboard.reading.options import ANONYMOUS, COLUMN_NAME, NAME_END, NAME_START
from dashboard.reading.raters import overlap
from dashboard.reading.table import Mapped

_USES = {
    "batch": "batch",
    "time": "time given",
    "seconds": "time spent",
    "image": "the item's image",
    "text": "the item's text",
    "known": "known answers",
    "question": "question",
    "left": "the thing on the left",
    "right": "the thing on the right",
    "label": "labels",
    "annotator": "annotator",
    "item": "item",
}
_COUNTED = names.OCCASION | names.TIME | names.SECONDS | names.ID
_NO_ANSWER = names.NOTES | {"confidence", "conf"}
_OTHER_UNITS = frozenset({"ms", "min", "minutes", "rt", "latency"})
_MOST_GROUPS = 200
_MOST_LOOKED_AT = 400


def with_lesser_roles(form: Form, roles: Roles) -> Roles:
    """With the columns of known answers, text, image, times and batch, where the user has not named them."""
    free, table = _without_role(form, roles), form.table
    timed = [name for name in free if names.says(name, names.SECONDS | names.TIME) and not names.is_sentence(name)]
    lengths = [name for name in timed if names.says(name, names.SECONDS) or not names.says(name, names.TIME - {"time"})]
    short = [name for name in lengths if table[name].matches(r"^\d{1,6}([.,]\d+)?$").sum() > table[name].n_filled / 2]
    about_item = [name for name in (*free, *roles.item) if name in table and not names.cannot_vote(name)]
    about_item = [] if COLUMN_NAME in roles.item else about_item
    text, image = text_and_image(table, [name for name in about_item if not names.says(name, names.ANNOTATOR)])
    # The time that a whole form took is not the time of each answer in it.
    is_per_label = COLUMN_NAME not in roles.item
    seconds = (name for name in short if is_per_label and not names.says(name, _OTHER_UNITS))
    return replace(
        roles,
        known=roles.known or _known_columns(form, roles, [name for name in free if names.is_known(name)]),
        text=roles.text or (text if text and (names.says(text, names.TEXT) or form.is_prose(text)) else ""),
        image=roles.image or image,
        seconds=roles.seconds or next(seconds, ""),
        time=roles.time or next((name for name in timed if name not in short), ""),
        batch=roles.batch or next((name for name in free if names.says_only(name, names.BATCH)), ""),
    )


def unused_answers(form: Form, roles: Roles) -> list[str]:
    """A sentence on the columns without a role that look like answers all the same, if there are any."""
    spare = _without_role(form, roles)
    if not spare or form.given.label:
        return []
    if COLUMN_NAME in roles.item:
        spare = [
            name for name in spare if not (is_about_response(name) or hints.asks_about_respondent(form.wording(name)))
        ]
        plainly = {*item_columns(form, spare), *(name for name in spare if hints.thing(form.wording(name)))}
    elif COLUMN_NAME in roles.annotator or len(roles.annotator) > 1 or roles.annotator[0] in ANONYMOUS:
        spare = [name for name in spare if not names.cannot_vote(name) and not describes_item(form, name)]
        plainly = {
            name for name in spare if (hints.person(name) >= 2 or hints.criterion(name)) and not form.is_prose(name)
        }
        plainly |= set(filter(names.numbering, rater_columns(form, spare)))
    else:
        # Trials, times and ids are numbered. A "position" in words may be an answer.
        counted = {name for name in spare if any(map(str.isdigit, "".join(form.words(name) - {"0", "1"})))}
        spare = [name for name in spare if not (name in counted and names.says(name, _COUNTED))]
        spare = [name for name in spare if not names.says(name, _NO_ANSWER) and not names.is_known(name)]
        most = {name: len(form) if form.is_numeric(name) else FEW_CLASSES for name in spare}
        spare = [name for name in spare if form[name].n_distinct <= min(most[name], len(form) / 2)]
        rows = form.sample(roles.item[0])
        plainly = {name for name in spare if all(form.varies(name, ids, rows) for ids in (roles.item, roles.annotator))}
        spare = [
            name
            for name in spare
            if name in plainly
            or not (names.cannot_vote(name) or form.is_numeric(name) or hints.asks_about_respondent(name))
        ]
    words = frozenset().union(*map(form.words, roles.label[:100]))
    alike = {name for name in spare if len(form.words(name)) > 1 and overlap(form.words(name), words) > 0.7}
    unused = listed([name for name in spare if name in plainly | alike], 20)
    return [f"{form.table.name}: {unused} did not vote. If they should, give them the role of label (--label)."] * bool(
        unused
    )


def uses(mapped: Mapped) -> dict[str, str]:
    """For every column, what became of it."""
    found = dict.fromkeys(mapped.table.columns, "not used") | dict.fromkeys(
        grouping_columns(mapped), "may group items or annotators"
    )
    for role, use in _USES.items():
        found |= {name: use for name in _columns_of(mapped.roles, role) if name in found}
    unused = [name for name, use in found.items() if use == "not used"]
    return found | {name: "empty" for name in unused if not mapped.table[name].n_filled}


def grouping_columns(mapped: Mapped) -> list[str]:
    """The columns with few values that have no role, or that are one of several that name the item."""
    table, roles = mapped.table, mapped.roles
    taken = {name for role in _USES.keys() - {"batch"} for name in _columns_of(roles, role)}
    taken -= set(roles.item) if len(roles.item) > 1 else set()
    spare = [name for name in table.columns if name not in taken and not names.cannot_vote(name)]
    return [name for name in spare if 1 < table[name].n_distinct <= _MOST_GROUPS and not is_about_response(name)]


def _columns_of(roles: Roles, role: str) -> Sequence[str]:
    named = getattr(roles, role)
    return (named,) if isinstance(named, str) else named


def _without_role(form: Form, roles: Roles) -> list[str]:
    taken = {name for role in _USES for name in _columns_of(roles, role)}
    return [name for name in form.every_free if name not in taken][:_MOST_LOOKED_AT]


def _known_columns(form: Form, roles: Roles, candidates: list[str]) -> tuple[str, ...]:
    """Of the columns named like known answers, those that hold the labels' own words, and not a yes/no flag."""
    if roles.item == (COLUMN_NAME,) or not candidates:
        return ()
    # A column "correct" that differs within an item says whether each label was right.
    flags = [name for name in candidates if "correct" in names.words(name) and not names.says(name, names.LABEL)]
    candidates = [
        name
        for name in candidates
        if name not in flags or not form.varies(name, roles.item, form.sample(roles.item[0]))
    ]
    if roles.question in (NAME_START, NAME_END):
        return tuple(candidates)
    if len(roles.annotator) == 1 and roles.annotator != (COLUMN_NAME,) and len(roles.label) > 1:
        twins = [[c for c in candidates if set(names.words(label)) < set(names.words(c))] for label in roles.label]
        if not any(twins):
            twins = [[c for c in candidates if overlap(form.words(c), form.words(own)) > 0.5] for own in roles.label]
        if any(twins):
            return tuple(twin[0] if twin else "" for twin in twins)
    words = frozenset().union(*map(form.words, roles.label[:100]))
    shares = Counter({name: overlap(form.words(name), words) for name in candidates})
    return tuple(name for name, _ in shares.most_common(1))
