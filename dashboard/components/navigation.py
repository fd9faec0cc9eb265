"""A row of tabs that only reports the choice, so that no hidden page is ever built or drawn."""

from collections.abc import Callable
from typing import Any

import param
from panel.custom import JSComponent


class Navigation(JSComponent):
    entries = param.List(doc="[name, title] pairs.")
    current = param.String()
    label = param.String(doc="What a screen reader calls the row.")
    secondary = param.Boolean(doc="Whether the row lies on the page, and not in the coloured bar.")

    _esm = """
    export function render({model}) {
      const row = document.createElement("nav")
      row.ariaLabel = model.label
      row.className = model.secondary ? "secondary" : ""
      function mark() {
        for (const button of row.children) { button.ariaCurrent = button.name === model.current ? "page" : null }
      }
      function fill() {
        row.replaceChildren(...model.entries.map(([name, title]) => Object.assign(
          document.createElement("button"), {name, textContent: title, onclick: () => model.send_msg(name)}
        )))
        mark()
      }
      model.on("entries", fill)
      model.on("current", mark)
      fill()
      return row
    }
    """
    _stylesheets = [  # noqa: RUF012
        """
        nav { display: flex; overflow-x: auto; color: white; }
        button {
          padding: 12px 14px 9px; border: none; border-bottom: 3px solid transparent; outline-offset: -3px;
          font: inherit; font-size: 15px; color: inherit; background: none; white-space: nowrap; cursor: pointer;
        }
        button:hover { background: rgb(128 128 128 / 0.18); }
        button[aria-current] { border-color: currentColor; font-weight: 600; }
        .secondary { border-bottom: 1px solid var(--mui-palette-divider); color: var(--mui-palette-text-secondary); }
        .secondary button { padding: 9px 14px 6px; font-size: 14px; }
        .secondary button[aria-current] { color: var(--mui-palette-primary-main); }
        """
    ]

    def __init__(self, **params: Any) -> None:
        super().__init__(**{"margin": (2, 16), "sizing_mode": "stretch_width", **params})
        self.on_choice: Callable[[str], None] = lambda name: None

    def _handle_msg(self, name: str) -> None:
        if name in dict(self.entries):
            self.on_choice(name)
