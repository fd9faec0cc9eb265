"""A grid of cards with buttons. Their text stays text."""

from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass, field
from functools import partial
from html import escape
from typing import Any

import panel as pn
import param

from dashboard.components.assets import stylesheets

_STYLESHEETS = stylesheets(__file__, "cards")
_CARD = {
    "align-content": "space-between",
    "height": "100%",
    "flex-wrap": "wrap",
    "gap": "6px",
    "padding": "10px 12px",
    "border": "1px solid var(--mui-palette-divider)",
    "border-radius": "6px",
}


@dataclass(frozen=True)
class Card:
    title: str
    text: str
    buttons: Mapping[str, Callable[[], Any]] = field(default_factory=dict)
    """What each button does, by its label. The first stands out."""
    note: str = ""
    badge: str = ""


class Cards(pn.viewable.Viewer):
    disabled = param.Boolean()
    visible = param.Boolean(default=True)

    def __init__(self, narrowest: int = 270, **layout: Any) -> None:
        """A row holds as many cards as are at least `narrowest` pixels wide, and at most five."""
        super().__init__()
        self.cards: list[Card] = []
        self._boxes: dict[object, pn.Row] = {}
        self._actions: dict[object, Mapping[str, Callable[[], Any]]] = {}
        layout = {"margin": (4, 10, 10, 10), "sizing_mode": "stretch_width", **layout}
        columns = f"repeat(auto-fill, minmax(max({narrowest}px, 18%), 1fr))"
        grid = {"display": "grid", "grid-template-columns": columns, "gap": "10px"}
        self._grid = pn.Row(styles=grid, visible=self.param.visible, **layout)

    def show(self, cards: Iterable[Card]) -> None:
        """A card that reads as before is not drawn again, so it keeps the keyboard's focus."""
        self.cards = list(cards)
        keys = [(at, card.title, card.text, card.note, card.badge, *card.buttons) for at, card in enumerate(self.cards)]
        cards_by_key = dict(zip(keys, self.cards, strict=True))
        self._actions = {key: card.buttons for key, card in cards_by_key.items()}
        self._boxes = {key: self._boxes.get(key) or self._box(key, card) for key, card in cards_by_key.items()}
        self._grid.objects = list(self._boxes.values())

    def _box(self, key: object, card: Card) -> pn.Row:
        title, text, note, badge = map(escape, (card.title, card.text, card.note, card.badge))
        words = f'<h3>{title}</h3><p>{text}</p><p class="note">{note}</p><p class="badge">{badge}</p>'
        common = {"stylesheets": _STYLESHEETS, "margin": 0}
        buttons = (
            pn.widgets.Button(
                label=label,
                css_classes=[] if at else ["first"],
                disabled=self.disabled,
                on_click=partial(self._press, key, label),
                **common,
            )
            for at, label in enumerate(card.buttons)
        )
        pane = pn.pane.HTML(words, disable_math=True, styles={"flex": "0 0 100%"}, **common)
        return pn.Row(pane, *buttons, css_classes=["card"], styles=_CARD, sizing_mode="stretch_width", margin=0)

    @param.depends("disabled", watch=True)
    def _enable(self) -> None:
        for button in self._grid.select(pn.widgets.Button):
            button.disabled = self.disabled

    def _press(self, key: object, label: str, _event: Any) -> None:
        # A press on a card that has since been replaced must not reach the card that took its place.
        if key in self._actions and not self.disabled:
            self._actions[key][label]()

    def __panel__(self) -> pn.viewable.Viewable:
        return self._grid
