"""What a new reading of a project's files changes in its labels, and what it means for the reviewer's answers."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass

import numpy as np

from crowdcore import UNKNOWN, Decisions, Question
from crowdcore.arrays import IntArray
from crowdcore.wording import count, listed
from dashboard.projects.rereading import new_class_names, new_ids, successor
from dashboard.reading.dataset import Dataset
from dashboard.reading.merging import REPLACED
from dashboard.reading.votes import REPEATED

MOST_LISTED = 1_000
_NAMED = {"annotator": "annotators", "item": "items", "class": "classes", "question": "questions"}


@dataclass(frozen=True, kw_only=True)
class QuestionChange:
    """Numbers of labels. A label is one annotator's vote on one item."""

    name: str
    before: int
    new: int
    changed: int = 0
    """Those whose annotator now gives the item another class."""
    repeated: int = 0
    """Further rows for labels that are there already, which change nothing."""
    withdrawn: int = 0
    """Those that no longer count, as when the platform has since rejected the work."""
    other_rows: int = 0
    """Further rows that give no vote for another reason."""
    differences: tuple[tuple[str, str, str, str], ...] = ()
    """The first changed and withdrawn labels, each as its item, annotator, old class, and new class or ""."""

    @property
    def after(self) -> int:
        return self.before + self.new - self.withdrawn

    @property
    def is_touched(self) -> bool:
        return bool(self.new or self.changed or self.repeated or self.withdrawn)


@dataclass(frozen=True)
class Change:
    questions: tuple[QuestionChange, ...]
    gained: Mapping[str, tuple[str, ...]]
    lost: Mapping[str, tuple[str, ...]]
    """The names that come and those that go, by "annotator", "item", "class" and "question"."""

    def total(self, field: str) -> int:
        """The sum of one of `QuestionChange`'s numbers."""
        return sum(getattr(question, field) for question in self.questions)

    @property
    def labels_text(self) -> str:
        """Such as "60 labels become 75: 15 new, 2 changed, 8 repeated."."""
        tallies = {word: self.total(word) for word in ("new", "changed", "repeated", "withdrawn")}
        said = ", ".join(f"{n:,} {word}" for word, n in tallies.items() if n or word != "withdrawn")
        return f"{count(self.total('before'), 'label')} become {self.total('after'):,}: {said}."

    @property
    def names_text(self) -> list[str]:
        """A sentence for each kind of name that comes or goes."""
        return [
            f"{count(len(names), f'{word} {noun}', f'{word} {_NAMED[noun]}')}: {listed(names)}."
            for word, by_noun in (("new", self.gained), ("lost", self.lost))
            for noun, names in by_noun.items()
            if names
        ]


def compare(old: Dataset, new: Dataset) -> Change:
    """How the labels of `new` differ from those of `old`. An item or class that only got another name is the same."""
    changes, heirs = [], set()
    earlier: dict[str, dict[str, None]] = {noun: {} for noun in _NAMED}
    for question in old.questions:
        heir = successor(question, old, new)
        names = _names_now(old, new, question, heir)
        for noun, own in names.items():
            earlier[noun] |= dict.fromkeys(own)
        n_labels = question.data.n_labels
        heirs.add(heir)
        changes.append(
            _of_question(old, new, question, heir, names)
            if heir
            else QuestionChange(name=question.name, before=n_labels, new=0, withdrawn=n_labels)
        )
    changes += [QuestionChange(name=q.name, before=0, new=q.data.n_labels) for q in new.questions if q not in heirs]
    later: dict[str, dict[str, None]] = {noun: {} for noun in _NAMED}
    for question in new.questions:
        for noun, own in _names(question).items():
            later[noun] |= dict.fromkeys(own)
    gained, lost = (
        {noun: tuple(name for name in some[noun] if name not in others[noun]) for noun in _NAMED}
        for some, others in ((later, earlier), (earlier, later))
    )
    return Change(tuple(changes), gained, lost)


def dormant_answers(dataset: Dataset, decisions: Decisions) -> list[tuple[str, str, str]]:
    """The reviewer's answers whose question, item or class is not in these labels, as (question, item, answer)."""
    data_of = {question.name: question.data for question in dataset.questions}
    return [
        (name, item, answer)
        for name, review in decisions.reviews.items()
        for applied in [review.within(data_of[name]).answers if name in data_of else {}]
        for item, answer in review.answers.items()
        if item not in applied
    ]


def conflicts(dataset: Dataset, decisions: Decisions) -> Iterator[tuple[str, str, str, str, bool]]:
    """Where known answers contradict each other or the reviewer: (question, item, source, answer, counts)."""
    for question in dataset.questions:
        data, said = question.data, dict[str, dict[str, tuple[str, bool]]]()
        for role, item, file, answer in dataset.reading.questions[question.name].conflicts if dataset.reading else ():
            counted = data.classes[getattr(question, role)[data.item_index[item]]]
            said.setdefault(item, {})[f"{file} ({role})"] = answer, answer == counted
        for item, ruling in decisions.review_of(question.name).within(data).answers.items():
            gold = UNKNOWN if question.gold is None else question.gold[data.item_index[item]]
            if gold != UNKNOWN and data.classes[gold] != ruling:
                others = said.get(item) or {"Gold": (data.classes[gold], True)}
                said[item] = {source: (answer, False) for source, (answer, _) in others.items()}
                said[item]["Your ruling"] = ruling, True
        yield from ((question.name, item, source, *rest) for item in said for source, rest in said[item].items())


def cautions_for_review(dataset: Dataset, decisions: Decisions) -> list[str]:
    """What the reviewer should know of their own answers after the files have changed."""
    said = []
    if dormant := dormant_answers(dataset, decisions):
        said.append(
            f"No longer in use: {count(len(dormant), 'ruling')} whose question, item or class is not in these labels, "
            f"as on {listed((item for _, item, _ in dormant), 3)}. A ruling is kept, and counts again if that returns."
        )
    if torn := [item for _, item, source, *_ in conflicts(dataset, decisions) if source == "Your ruling"]:
        said.append(
            f"Gold conflicts with your ruling on {count(len(torn), 'item')}, such as {listed(torn, 3)}. "
            "The ruling counts."
        )
    return said


def _names(question: Question) -> dict[str, Sequence[str]]:
    data = question.data
    people = () if question.anonymous else data.annotator_ids
    return {"annotator": people, "item": data.item_ids, "class": data.classes, "question": (question.name,)}


def _names_now(old: Dataset, new: Dataset, question: Question, heir: Question | None) -> dict[str, Sequence[str]]:
    """The old question's names, each as the new reading spells it."""
    if heir is None:
        return _names(question)
    renamed = {role: new_ids(old, new, (question, heir), role) for role in ("annotator", "item")}
    renamed |= {"class": new_class_names(old, new, (question, heir)), "question": {question.name: heir.name}}
    return {noun: [renamed[noun].get(name, name) for name in own] for noun, own in _names(question).items()}


def _of_question(
    old: Dataset, new: Dataset, question: Question, heir: Question, names: Mapping[str, Sequence[str]]
) -> QuestionChange:
    was, now = question.data, heir.data

    def codes(own: Sequence[str], index: Mapping[str, int]) -> IntArray:
        return np.array([index.get(name, -1) for name in own], dtype=np.int64)

    item = codes(names["item"], now.item_index)[was.item]
    annotator = codes(names["annotator"] or was.annotator_ids, now.annotator_index)[was.annotator]
    label = codes(names["class"], {name: code for code, name in enumerate(now.classes)})[was.label]
    keys = now.item.astype(np.int64) * now.n_annotators + now.annotator
    wanted, order = item * now.n_annotators + annotator, np.argsort(keys)
    row = order[np.searchsorted(keys, wanted, sorter=order).clip(max=len(keys) - 1)]
    stays = (item >= 0) & (annotator >= 0) & (keys[row] == wanted)
    changed = stays & (now.label[row] != label)
    n_stay, n_changed = int(stays.sum()), int(changed.sum())
    before, after = _left_out(old, question), _left_out(new, heir)
    n_repeats = sum(after.pop(reason, 0) - before.pop(reason, 0) for reason in (REPEATED, REPLACED))
    return QuestionChange(
        name=heir.name,
        before=was.n_labels,
        new=now.n_labels - n_stay,
        changed=n_changed,
        repeated=max(0, n_repeats - n_changed),
        withdrawn=was.n_labels - n_stay,
        other_rows=sum(after.values()) - sum(before.values()),
        differences=tuple(
            (
                was.item_ids[was.item[at]],
                was.annotator_ids[was.annotator[at]],
                was.classes[was.label[at]],
                now.classes[now.label[row[at]]] if stays[at] else "",
            )
            for at in np.r_[np.flatnonzero(changed), np.flatnonzero(~stays)][:MOST_LISTED]
        ),
    )


def _left_out(dataset: Dataset, question: Question) -> dict[str, int]:
    groups = dataset.reading.questions[question.name].left_out if dataset.reading else ()
    return {group.reason: group.count for group in groups}
