"""Which tables a study gives, and where each stands among its files."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property, partial

from crowdcore import Analysis, StudyAnalysis, Table
from crowdcore.analysis.groups import Groups, compare_groups, group_columns
from crowdcore.analysis.judges import ModelComparison, compare_models
from crowdcore.quality.alt_test import EPSILON
from crowdcore.tables import option_table
from dashboard.exports.names import distinct, safe_name


@dataclass(frozen=True)
class Layout:
    results: StudyAnalysis
    epsilon: float = EPSILON
    group_by: str = ""

    @cached_property
    def lead(self) -> Analysis | None:
        """The question whose files stand at the top: the only one, or the main one."""
        dataset = self.results.study
        return self.results.get(dataset.question().name) if dataset.lead or len(dataset.questions) == 1 else None

    @cached_property
    def folders(self) -> dict[str, str]:
        """By question, its folder. A single question, multi-select or not, has none."""
        if len({one.option_of or one.name for one in self.results.study.questions}) == 1 and self.lead:
            return {}
        return dict(zip(self.results, distinct([safe_name(name) for name in self.results]), strict=True))

    @cached_property
    def tables(self) -> dict[str, Callable[[], Table]]:
        """By its path without the suffix, each result table."""
        tables = self._tables_of(self.lead) if self.lead else {}
        tables["annotators"] = self.results.annotator_table
        if self.lead and self.lead.question.option_of:
            tables["options"] = partial(option_table, self.results, self.lead.question.option_of)
        if self.models.tests:
            tables["models"] = self.models.table
        if self.folders:
            tables["questions"] = self._question_table
        for name, folder in self.folders.items():
            tables |= {f"{folder}/{key}": table for key, table in self._tables_of(self.results[name]).items()}
        return tables

    @cached_property
    def models(self) -> ModelComparison:
        """Over all questions together."""
        marked = [one for one in self.results.values() if one.settings.models]
        return compare_models(marked, self.epsilon)

    @cached_property
    def groups(self) -> dict[str, Groups]:
        """By question, for those that can be grouped by the column. If none can, the first says why."""
        study, column = self.results.study, self.group_by
        if not column:
            return {}
        suited = [
            one
            for one in self.results.values()
            if one.question.kind != "pair" and column in group_columns(study, one.question)
        ]
        return {one.question.name: compare_groups(study, one, column) for one in suited or self.results.values()}

    @property
    def findings(self) -> list[str]:
        """What the command prints."""
        found = self.lead.findings() if self.lead and not self.folders else [repr(self.results)]
        found += map(self.models.answer, self.models.tests)
        return found + [f"{name}: " * bool(self.folders) + groups.finding for name, groups in self.groups.items()]

    def _tables_of(self, analysis: Analysis) -> dict[str, Callable[[], Table]]:
        tables = {"items": analysis.item_table, "annotators": analysis.annotator_table, **analysis.more_tables()}
        if analysis.settings.models:
            tables["models"] = compare_models(analysis, self.epsilon).table
        if groups := self.groups.get(analysis.question.name):
            tables["groups"] = groups.table
        return tables

    def _question_table(self) -> Table:
        table = self.results.question_table()
        table["folder"] = [self.folders.get(name, "") for name in table["question"]]
        return table
