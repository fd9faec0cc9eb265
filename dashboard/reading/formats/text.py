"""Bytes to text."""

import charset_normalizer

from crowdcore import InputError
from dashboard.reading.source import Source

# Label files have too few letters for a free choice among code pages, which reads "très" as Chinese.
_USUAL_ENCODINGS = ["ascii", "utf_8", "utf_16", "utf_32", "cp1252"]


def decode(source: Source, encoding: str = "") -> str:
    return text_and_encoding(source, encoding)[0]


def text_and_encoding(source: Source, encoding: str) -> tuple[str, str]:
    match = charset_normalizer.from_bytes(
        source.content,
        cp_isolation=[encoding] if encoding else _USUAL_ENCODINGS,
        threshold=10,
        preemptive_behaviour=False,
    ).best()
    if match is None or _is_binary(str(match).rstrip("\0")[:4096]):
        raise InputError(
            f"{source.name} is not Excel, Parquet, zip, or text in {encoding or 'Unicode or Windows-1252'}. "
            "Save it as CSV in UTF-8, or name its encoding (--encoding cp1251)."
        )
    return str(match), match.encoding


def _is_binary(start: str) -> bool:
    return start.count("\0") > 0.05 * len(start)
