"""The questions that the files answer, and the choice of one."""

import re
from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace

from crowdcore import InputError
from crowdcore.data.question import SOLE_QUESTION
from crowdcore.wording import listed
from dashboard.reading import limits, names, spelling
from dashboard.reading.cells import kind_of
from dashboard.reading.classes import are_numbers
from dashboard.reading.column import Column
from dashboard.reading.doubt import Doubt
from dashboard.reading.options import ReadOptions
from dashboard.reading.responses import Responses
from dashboard.reading.spelling import SEVERAL
from dashboard.reading.table import Mapped

YES, NO = "yes", "no"


@dataclass(frozen=True, kw_only=True)
class Choice:
    """One question with its responses."""

    whole: str
    """The question as the files name it: for one option of a multi-select question, without the option."""
    option: str
    answers: Responses

    @property
    def name(self) -> str:
        return f"{self.whole}: {self.option}" if self.option else self.whole

    @property
    def responses(self) -> Responses:
        return _for_option(self.answers, self.option) if self.option else _single_choice(self.answers)


@dataclass(frozen=True, kw_only=True)
class Chosen:
    """The questions to read, and what else the files hold."""

    choices: tuple[Choice, ...]
    lead: str
    available: tuple[str, ...]
    set_aside: Mapping[str, str]
    notes: tuple[str, ...]


def choose_questions(
    files: str, answers: Mapping[str, Responses], options: ReadOptions, mapped: Sequence[Mapped]
) -> Chosen:
    """Each of `options.questions` is a question or one option of a multi-select question. With none, all are read."""
    wanted = options.questions
    usable, set_aside = _with_classes(answers, options, mapped)
    notes = [
        f"{listed((name for name in set_aside if set_aside[name] == kind), 8)}: set aside as {kind}, not classes."
        for kind in dict.fromkeys(set_aside.values())
    ]
    if not usable:
        raise InputError(f"{files}: no question is answered with classes. {' '.join(notes)}".strip())
    if refused := [name for name in wanted if name in set_aside]:
        raise Doubt(f"{files}: '{refused[0]}' holds {set_aside[refused[0]]}, not classes.", "question", usable)
    every = [
        Choice(whole=name, option=option, answers=rows)
        for name, rows in usable.items()
        for option in _options(rows.label) or ("",)
    ]
    known = [*dict.fromkeys([*usable, *(choice.name for choice in every)])]
    names = {_named(files, name, known) for name in wanted} or usable.keys()
    choices = tuple(choice for choice in every if choice.name in names or choice.whole in names)
    for whole, n_options in Counter(
        choice.whole for choice in choices if choice.option and choice.whole in names
    ).items():
        notes.append(
            f"'{whole}' allows several options at once, so each of its {n_options} options is a yes/no question."
        )
    wholes = {choice.whole: usable[choice.whole] for choice in choices}
    main = "" if wanted and len(wholes) > 1 else _main_question(wholes, mapped)
    return Chosen(
        choices=choices,
        lead=next((choice.name for choice in choices if choice.whole == main), ""),
        available=tuple(usable),
        set_aside={} if wanted else set_aside,
        notes=tuple(notes),
    )


def _with_classes(
    answers: Mapping[str, Responses], options: ReadOptions, mapped: Sequence[Mapped]
) -> tuple[dict[str, Responses], dict[str, str]]:
    """The questions that are answered with classes, and what the others hold instead."""
    set_aside = {name: kind for one in mapped for name, kind in one.set_aside.items() if name not in answers}
    set_aside |= {name: kind for name, rows in answers.items() if (kind := kind_of(rows.label))}
    beyond_doubt = {*options.questions, *set_aside, *(name for one in mapped for name in one.closed)}
    # A platform's numbers may be its timers. Other tables' columns were chosen as answers.
    meant = [name for name in answers if not mapped[0].platform or _is_rating(name, options)]
    beyond_doubt |= {name for name in meant if are_numbers(answers[name].label.counts(200))}
    beyond_doubt |= answers.keys() if any(one.roles.left for one in mapped) else set()
    prose = [name for name in answers if name not in beyond_doubt and _is_free_text(name, answers[name].label)]
    # A lone column of prose is more likely a wrong mapping, which has a message of its own.
    if len(prose) < len(answers) or set_aside:
        set_aside |= dict.fromkeys(prose, "free text")
    rest = {name: rows for name, rows in answers.items() if name not in set_aside}
    return {name: rows for name, rows in rest.items() if rows.label.tidy.n_filled} or rest, set_aside


def _is_rating(name: str, options: ReadOptions) -> bool:
    return options.for_question(name).kind == "rating" or names.says(name, names.SCALE | names.CRITERIA | names.LABEL)


def _is_free_text(name: str, labels: Column) -> bool:
    if labels.tidy.n_distinct > 4 * limits.MAX_CLASSES and not labels.matches(SEVERAL).any():
        return True
    counts = _ticks(labels)
    if not counts:
        return False
    n_once = sum(count == 1 for count in counts.values())
    if names.says(name, names.NOTES):
        return len(counts) > 10 or n_once > 0.3 * counts.total() or 2 * labels.tidy.n_filled < len(labels)
    is_wordy = sum(" " in cell for cell in counts) > len(counts) / 2
    return (len(counts) > 20 and n_once > 0.6 * len(counts)) or (is_wordy and n_once > max(4, 0.3 * counts.total()))


def _ticks(labels: Column) -> Counter[str]:
    """How often each label, or each option of a list, was given."""
    ticks: Counter[str] = Counter()
    spelt: dict[str, str] = {}
    for answer, count in labels.counts().items():
        for option in filter(spelling.key, answer.split(SEVERAL)):
            ticks[spelt.setdefault(spelling.key(option), spelling.plain(option))] += count
    return ticks


def _options(labels: Column) -> tuple[str, ...]:
    """The options of a multi-select question, the most ticked first; () if nobody ticked two."""
    if not labels.matches(f"[^{SEVERAL}]{SEVERAL}[^{SEVERAL}]").any():
        return ()
    ticks = _ticks(labels)
    return tuple(sorted(ticks, key=lambda option: (-ticks[option], option)))


def ticked(answers: Column, option: str, separators: str = "") -> Column:
    """Per row, whether the option is among those that the answer lists; "" where there is no answer."""
    wanted, separator = spelling.key(option), re.compile(f"[{SEVERAL}{separators}]")
    return answers.tidy.map(lambda cell: cell and (YES if wanted in map(spelling.key, separator.split(cell)) else NO))


def _for_option(responses: Responses, option: str) -> Responses:
    known = None if responses.known is None else ticked(responses.known, option)
    return replace(responses, label=ticked(responses.label, option), known=known)


def _single_choice(responses: Responses) -> Responses:
    """Lists of one are their entry. A known answer that accepts several classes is left to be reported."""

    def single(answers: Column) -> Column:
        if not answers.matches(SEVERAL).any():
            return answers
        return answers.map(lambda answer: answer.strip(SEVERAL).replace(SEVERAL, " or "))

    return replace(responses, label=single(responses.label), known=responses.known and single(responses.known))


def _named(files: str, wanted: str, questions: Sequence[str]) -> str:
    """The question of that name, in any case, and with or without what the platform puts around it."""

    def bare(name: str) -> str:
        return re.sub(r"^(answer\.|output:)|\.labels?$", "", spelling.key(name))

    found = [wanted] if wanted in questions else [name for name in questions if bare(name) == bare(wanted)]
    if len(found) != 1:
        raise Doubt(f"{files}: there is no question '{wanted}'.", "question", questions)
    return found[0]


def _main_question(usable: Mapping[str, Responses], mapped: Sequence[Mapped]) -> str:
    """The one question that was widely answered, and not all alike; of several, the one called "label"; or ""."""
    answered = {name: rows.label.tidy.n_filled for name, rows in usable.items()}
    main = [name for name in usable if any(name in one.main for one in mapped)] or list(usable)
    main = [name for name in main if usable[name].label.tidy.n_distinct > 1] or main
    main = [name for name in main if 4 * answered[name] >= max(answered[other] for other in main)]
    main = [name for name in main if name.casefold() == SOLE_QUESTION] or main
    return main[0] if len(main) == 1 else ""
