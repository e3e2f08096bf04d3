"""The `crowdspan` command: its subcommands, and how errors and notices reach the terminal."""

import logging
import sys
from importlib.metadata import version
from typing import Annotated

import typer

from crowdspan.cli import aggregate, convert, datasets, evaluate, prepare, project, report, route, srl, tagger
from crowdspan.cli.output import printable
from crowdspan.errors import CrowdspanError, notices

app = typer.Typer(no_args_is_help=True, pretty_exceptions_enable=False)
for module in (convert, prepare, datasets, report, aggregate, tagger, evaluate, route, srl, project):
    app.add_typer(module.app)


class _ToStandardError(logging.Handler):
    def emit(self, record: logging.LogRecord) -> None:
        prefix = "notice: " if record.levelno >= logging.WARNING else ""
        print(prefix + printable(self.format(record)), file=sys.stderr)


_HANDLER = _ToStandardError()


def _show_version(wanted: bool) -> None:
    if wanted:
        print(f"crowdspan {version('crowdspan')}")
        raise typer.Exit


@app.callback()
def _start(
    _: Annotated[
        bool, typer.Option("--version", callback=_show_version, is_eager=True, help="Show the version.")
    ] = False,
) -> None:
    """Expert-grade span data and a tagger from a cheap crowd and a little expert time."""
    notices.addHandler(_HANDLER)
    notices.setLevel(logging.INFO)


def main(arguments: list[str] | None = None) -> None:
    try:
        app(arguments, prog_name="crowdspan")
    except CrowdspanError as error:
        print(f"error: {printable(str(error))}", file=sys.stderr)
        sys.exit(1)
