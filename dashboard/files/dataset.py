"""One question's labels, with everything else that their files said."""

from dataclasses import dataclass, field

from crowdcore import Annotations
from crowdcore.arrays import FloatArray, IntArray
from dashboard.files.account import Reading
from dashboard.files.options import ReadOptions
from dashboard.files.source import Source

__all__ = ["Dataset", "Source"]


@dataclass(frozen=True, eq=False, kw_only=True)
class Dataset:
    """Ids and classes are text. Arrays line up with the rows or the items of `data`."""

    name: str
    data: Annotations
    gold: IntArray | None = None
    """Per item, the class code of a known answer that a fit may use, or `UNKNOWN`."""
    truth: IntArray | None = None
    """Per item, the class code of a known answer that only scores a fit, or `UNKNOWN`."""
    ordered: bool = False
    """Whether the classes form a scale, in the order of `data.classes`."""
    positive: int = -1
    """The position in `data.classes` of the class that counts as "yes"."""
    item_text: tuple[str, ...] | None = None
    item_image: tuple[str, ...] | None = None
    seconds: FloatArray | None = None
    """Per label, the time spent on it; NaN where the file does not say."""
    timestamps: FloatArray | None = None
    """Per label, when it was given, in seconds since 1970; NaN where the file does not say."""
    credit: str = ""
    simulated: bool = False
    warnings: tuple[str, ...] = ()
    sources: tuple[Source, ...] = ()
    gold_source: Source | None = None
    truth_source: Source | None = None
    options: ReadOptions = field(default_factory=ReadOptions)
    reading: Reading | None = None
    """How the sources were read. Data that came from no file has none."""

    @property
    def mturk_files(self) -> list[Source]:
        """The MTurk results files, unpacked. MTurk takes each batch back in a file of its own."""
        if self.reading is None:
            return [source for source in self.sources if b"AssignmentId" in source.content[:10_000]]
        return list(dict.fromkeys(table.source for table in self.reading.tables if table.platform == "MTurk"))
