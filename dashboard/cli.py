"""The `crowdcore` command. Subcommands import Panel and the plots only when they run."""

import typer

from crowdcore import InputError
from dashboard.commands import analyze, convert, export, fetch, learners, replay, reproduce, serve
from dashboard.commands import next as next_labels

BAD_INPUT = 2

app = typer.Typer(
    help="Learn who to trust in a crowd, what the labels are, how sure they are, and what to buy next.",
    no_args_is_help=True,
    add_completion=False,
    pretty_exceptions_enable=False,
    rich_markup_mode=None,
    context_settings={"max_content_width": 110},
)
for module in (serve, analyze, next_labels, replay, export, convert, fetch, reproduce, learners):
    app.command(module.__name__.rpartition(".")[2], short_help=(module.run.__doc__ or "").split("\n\n")[0])(module.run)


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
