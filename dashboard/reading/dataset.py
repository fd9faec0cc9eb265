"""A study together with the files that it was read from."""

from dataclasses import dataclass, field

from crowdcore import Study
from dashboard.reading.account import Reading
from dashboard.reading.options import ReadOptions
from dashboard.reading.source import Source

__all__ = ["Dataset", "Source"]


@dataclass(frozen=True, eq=False, repr=False, kw_only=True)
class Dataset(Study):
    """Its ids and classes are text. A sample has no files."""

    sources: tuple[Source, ...] = ()
    side_files: tuple[tuple[str, Source], ...] = ()
    """The files beside the labels, each after its role: one of `SIDE_ROLES`."""
    options: ReadOptions = field(default_factory=ReadOptions)
    reading: Reading | None = None
    """How the sources were read. Data that came from no file has none."""

    def files_for(self, role: str) -> list[Source]:
        return [source for its_role, source in self.side_files if its_role == role]

    @property
    def mturk_files(self) -> list[Source]:
        """The MTurk results files, unpacked. MTurk takes each batch back in a file of its own."""
        if self.reading is None:
            return [source for source in self.sources if b"AssignmentId" in source.content[:10_000]]
        return list(dict.fromkeys(table.source for table in self.reading.tables if table.platform == "MTurk"))

    @property
    def all_warnings(self) -> list[str]:
        """The study's own and each question's, which then name it."""
        if len(self.questions) == 1:
            return [*self.warnings, *self.questions[0].warnings]
        said = (f"{one.option_of or one.name}: {warning}" for one in self.questions for warning in one.warnings)
        return list(dict.fromkeys((*self.warnings, *said)))
