"""The scripts and stylesheets that lie beside their components."""

from pathlib import Path


def script(beside: str, name: str) -> str:
    """The script `name`.js. `beside` is the component's `__file__`."""
    return Path(beside).with_name(f"{name}.js").read_text(encoding="utf-8")


def stylesheets(beside: str, name: str) -> list[str]:
    return [Path(beside).with_name(f"{name}.css").read_text(encoding="utf-8")]
