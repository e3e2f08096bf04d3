"""The options that every command with an input file shares."""

import functools
import inspect
from collections.abc import Callable
from typing import Annotated, Any

import typer

from crowdspan.formats.options import ReadOptions

_PANEL = "Reading input"


def _read_options(
    source_format: Annotated[
        str | None, typer.Option("--from", help="The input's format; detected if left out.", rich_help_panel=_PANEL)
    ] = None,
    separate_annotators: Annotated[
        bool,
        typer.Option("--separate-annotators", help="The same name in two files is two people.", rich_help_panel=_PANEL),
    ] = False,
) -> ReadOptions:
    return ReadOptions(format=source_format, separate_annotators=separate_annotators)


def reads_input(command: Callable[..., None]) -> Callable[..., None]:
    """Give a command the reading options, which reach it as its keyword-only parameter `reading`."""
    shared = inspect.signature(_read_options).parameters
    own = [parameter for name, parameter in inspect.signature(command).parameters.items() if name != "reading"]
    parameters = [*own, *(parameter.replace(kind=parameter.KEYWORD_ONLY) for parameter in shared.values())]

    @functools.wraps(command)
    def with_options(**values: Any) -> None:
        reading = _read_options(**{name: values.pop(name) for name in shared})
        command(**values, reading=reading)

    with_options.__signature__ = inspect.Signature(parameters)  # type: ignore[attr-defined]
    with_options.__annotations__ = {parameter.name: parameter.annotation for parameter in parameters}
    return with_options
