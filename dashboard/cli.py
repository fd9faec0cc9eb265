"""The `crowdcore` command. Subcommands import Panel and the plots only when they run."""

from importlib import import_module
from importlib.util import find_spec

import typer

from crowdcore import InputError

BAD_INPUT = 2

app = typer.Typer(
    help="Learn who to trust in a crowd, what the labels are, how sure they are, and what to buy next.",
    no_args_is_help=True,
    add_completion=False,
    pretty_exceptions_enable=False,
    rich_markup_mode=None,
    callback=lambda: None,
)
for name in ("serve", "analyze", "next", "replay", "export", "convert", "fetch", "reproduce", "learners"):  # TEMPORARY
    if find_spec(f"dashboard.commands.{name}"):
        app.command(name)(import_module(f"dashboard.commands.{name}").run)


def main() -> None:
    try:
        app()
    except InputError as error:
        typer.echo(f"Error: {error}", err=True)
        raise SystemExit(BAD_INPUT) from None
    except OSError as error:
        place = f"{error.filename}: " if error.filename else ""
        typer.echo(f"Error: {place}{error.strerror or error}. Check the path and its permissions.", err=True)
        raise SystemExit(BAD_INPUT) from None
