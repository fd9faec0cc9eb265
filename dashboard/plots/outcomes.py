"""The colour and shape of each outcome of ExpertS and of each verdict. Shapes repeat what the colours say."""

from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from dashboard.plots.theme import BLUE, GREEN, GREY, ORANGE, PURPLE, SKY, VERDICT_COLOURS, VERMILION

COLOURS = {
    "expert": BLUE,
    "kept by you": GREEN,
    "inverted": VERMILION,
    "spammer": ORANGE,
    "too few labels": SKY,
    "low entropy": PURPLE,
    "not reached": GREY,
    "blocked": GREY,
    "model": GREEN,
    **VERDICT_COLOURS,
}
MARKERS = {
    "expert": "circle",
    "kept by you": "star",
    "ordinary": "hex",
    "inverted": "inverted_triangle",
    "adversary": "inverted_triangle",
    "spammer": "square",
    "too few labels": "hex",
    "low entropy": "triangle",
    "colluder": "triangle",
    "not reached": "diamond",
    "undecided": "diamond",
    "blocked": "plus",
    "model": "star",
}
SYMBOLS = {
    "circle": "●",
    "star": "★",
    "hex": "⬢",
    "inverted_triangle": "▼",
    "square": "■",
    "triangle": "▲",
    "diamond": "◆",
    "plus": "✚",
}


def mark(outcome: str) -> str:
    """The outcome's shape in its colour, as HTML to stand before its name. Other words have none."""
    if outcome not in MARKERS:
        return ""
    style = f"display: inline-block; width: 1.3em; font-family: system-ui; color: {COLOURS[outcome]}"
    return f'<span aria-hidden="true" style="{style}">{SYMBOLS[MARKERS[outcome]]}</span>'


def styled(outcomes: pd.Series, styles: dict[str, str]) -> list[str]:
    """Each row's entry in `COLOURS` or `MARKERS`."""
    return [styles[outcome] for outcome in outcomes.tolist()]


def compact(values: pd.Series) -> NDArray[Any]:
    """Single precision, which halves the message and is finer than any screen."""
    return values.to_numpy(dtype=np.float32)
