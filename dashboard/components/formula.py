"""Formulas as MathML, which browsers typeset with no script and no font to fetch."""

import re
from collections.abc import Sequence
from html import escape

import panel as pn

_TOKEN = re.compile(r'\\[a-z]+|"[^"]*"|\d+(?:\.\d+)?|[A-Za-z]+|\S')
_STYLESHEET = """
.formulas { display: flex; flex-wrap: wrap; align-items: center; gap: 6px 36px; }
math { font-size: 20px; math-style: normal; color: var(--mui-palette-text-primary); }
.radicand { border-top: 1px solid; padding: 2px 2px 0; }
mfrac > * { padding: 2px 0; }
"""


def mathml(source: str) -> str:
    r"""From a small part of TeX: groups in braces, `_`, `^`, `\frac`, `\sqrt`, and "words in quotes"."""
    tokens = _TOKEN.findall(source)[::-1]

    def row() -> str:
        parts = []
        while tokens and tokens[-1] != "}":
            part = atom()
            while tokens and tokens[-1] in ("_", "^"):
                tag = "msub" if tokens.pop() == "_" else "msup"
                part = f"<{tag}>{part}{atom()}</{tag}>"
            parts.append(part)
        return f"<mrow>{''.join(parts)}</mrow>"

    def atom() -> str:
        token = tokens.pop()
        if token == "{":
            group = row()
            tokens.pop()
            return group
        if token == r"\frac":
            return f"<mfrac>{atom()}{atom()}</mfrac>"
        if token == r"\sqrt":
            # <msqrt> draws nothing where no font for mathematics is installed.
            return f'<mrow><mo stretchy="false" rspace="0">√</mo><mrow class="radicand">{atom()}</mrow></mrow>'
        return _leaf(token)

    return f"<math>{row()}</math>"


def _leaf(token: str) -> str:
    if token.startswith('"'):
        return f"<mtext>{escape(token[1:-1]).replace(' ', '&#160;')}</mtext>"
    if token[0].isdigit():
        return f"<mn>{token}</mn>"
    # Without a font made for mathematics, stretched brackets and slanted Greek come out as empty boxes.
    if token.isalpha():
        slant = ' style="font-style: italic"' if len(token) == 1 and token.islower() else ""
        return f'<mi mathvariant="normal"{slant}>{token}</mi>'
    spacing = ' lspace="0.05em" rspace="0.05em"' if token == "|" else ""
    return f'<mo stretchy="false"{spacing}>{escape(token)}</mo>'


class Formulas(pn.viewable.Viewer):
    """A few formulas in a row."""

    def __init__(self) -> None:
        super().__init__()
        self._pane = pn.pane.HTML(
            stylesheets=[_STYLESHEET], disable_math=True, margin=(8, 10, 4, 10), sizing_mode="stretch_width"
        )

    def show(self, sources: Sequence[str]) -> None:
        self._pane.object = f'<div class="formulas">{"".join(map(mathml, sources))}</div>'

    def __panel__(self) -> pn.viewable.Viewable:
        return self._pane
