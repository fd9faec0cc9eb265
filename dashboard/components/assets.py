"""The scripts and stylesheets that lie beside their components."""

from pathlib import Path

_HELPERS = Path(__file__).with_name("element.js")


def script(beside: str, name: str) -> str:
    """The script `name`.js, which may call `element`. `beside` is the component's `__file__`."""
    return "\n".join(path.read_text(encoding="utf-8") for path in (_HELPERS, Path(beside).with_name(f"{name}.js")))


def stylesheets(beside: str, name: str) -> list[str]:
    return [Path(beside).with_name(f"{name}.css").read_text(encoding="utf-8")]
