"""A grid of cards with buttons. It is one component however many cards it has, and their text stays text."""

from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass, field
from typing import Any

import param
from panel.custom import JSComponent

from dashboard.components.assets import script, stylesheets


@dataclass(frozen=True)
class Card:
    title: str
    text: str
    buttons: Mapping[str, Callable[[], Any]] = field(default_factory=dict)
    """What each button does, by its label. The first stands out."""
    note: str = ""
    badge: str = ""


class Cards(JSComponent):
    cards = param.List()
    disabled = param.Boolean()

    _esm = script(__file__, "cards")
    _stylesheets = stylesheets(__file__, "cards")

    def __init__(self, **params: Any) -> None:
        super().__init__(**{"margin": (4, 10, 10, 10), "sizing_mode": "stretch_width", **params})
        self._shown: list[Card] = []

    def show(self, cards: Iterable[Card]) -> None:
        self._shown = list(cards)
        self.cards = [{**vars(card), "buttons": list(card.buttons)} for card in self._shown]

    def _handle_msg(self, pressed: Any) -> None:
        # A press on a card that has since been replaced must not reach the card that took its place.
        for position, card in enumerate(self._shown):
            for label, action in card.buttons.items():
                if pressed == [position, card.title, label] and not self.disabled:
                    action()
                    return
