"""Print docs/commands.md from the command line's own help."""

from collections.abc import Iterable, Iterator
from typing import Any

import typer.main

from crowdspan.cli.app import app

_READING = "Reading input"
_OPENING = """# Command reference

`make docs` writes this page from each command's `--help`. `crowdspan --version` prints the version, and
`crowdspan --install-completion` sets up your shell. Progress and notices go to standard error. An error is one message,
with a non-zero exit, and an output appears whole or not at all. Only `convert`, `route apply` and `srl answers` may
write over an input. Those with `READING` take the [reading options](formats.md#reading-options)."""


def commands(group: Any, path: tuple[str, ...] = ()) -> Iterator[tuple[str, Any]]:
    for name, command in group.commands.items():
        if hasattr(command, "commands"):
            yield from commands(command, (*path, name))
        else:
            yield " ".join((*path, name)), command


def _section(name: str, command: Any) -> str:
    own = [p for p in command.params if getattr(p, "rich_help_panel", None) != _READING]
    arguments = [p for p in own if p.param_type_name == "argument"]
    usage = [name, *map(_spelled, arguments), *["[READING]"] * (len(own) < len(command.params))]
    summary = command.help.partition("Example:")[0].strip()
    return f"## {name}\n\n`crowdspan {' '.join(usage)}`: {summary[0].lower()}{summary[1:]}\n\n{_table(own)}"


def _table(parameters: Iterable[Any]) -> str:
    rows = [(f"`{_spelled(p)}`", _default(p), p.help or "") for p in parameters]
    lines = (" | ".join(cell.replace("|", "\\|") for cell in row) for row in rows)
    return "| | default | |\n|---|---|---|\n" + "\n".join(f"| {line} |" for line in lines)


def _spelled(parameter: Any) -> str:
    if parameter.param_type_name == "option":
        return ", ".join([*parameter.opts, *parameter.secondary_opts])
    name = (parameter.metavar or parameter.name.upper()).removesuffix("...") + "..." * (parameter.nargs == -1)
    return name if parameter.required else f"[{name}]"


def _default(parameter: Any) -> str:
    if parameter.required:
        return "required"
    return "" if parameter.default is None or parameter.default is False else f"`{parameter.default}`"


if __name__ == "__main__":
    print(_OPENING, *(_section(*pair) for pair in commands(typer.main.get_command(app))), sep="\n\n")
