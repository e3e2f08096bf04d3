import re
import shlex
from dataclasses import fields
from pathlib import Path

import pytest
import typer.main

import crowdspan
from crowdspan.cli.app import app
from crowdspan.tagger.settings import Settings

ROOT = Path(__file__).parents[1]
PAGES = {path: path.read_text(encoding="utf-8") for path in (ROOT / "README.md", *sorted(ROOT.glob("docs/**/*.md")))}
MANUAL = "\n".join(PAGES.values())


def commands(group, path=()):
    for name, command in group.commands.items():
        if hasattr(command, "commands"):
            yield from commands(command, (*path, name))
        else:
            yield (*path, name), command


COMMANDS = dict(commands(typer.main.get_command(app)))


@pytest.mark.parametrize("name", COMMANDS, ids=" ".join)
def test_every_command_and_option_is_in_the_manual(name):
    assert " ".join(name) in MANUAL
    options = [parameter.opts for parameter in COMMANDS[name].params if parameter.param_type_name == "option"]
    assert not [names for names in options if not any(re.search(rf"{own}(?![\w-])", MANUAL) for own in names)]


def test_every_command_line_in_the_manual_parses():
    blocks = re.findall(r"```\w*\n(.*?)```", MANUAL.replace("\\\n", " "), re.DOTALL)
    lines = [line for block in blocks for line in block.splitlines() if line.startswith("crowdspan ")]
    assert len(lines) > 30
    # A synopsis has brackets or dots, and is no command line.
    for words in (shlex.split(line, comments=True)[1:] for line in lines if not re.search(r"\[|\.\.\.|\||>", line)):
        name = next(name for name in COMMANDS if tuple(words[: len(name)]) == name)
        COMMANDS[name].make_context(" ".join(name), words[len(name) :])


def test_every_link_leads_somewhere_and_every_page_is_linked():
    targets = {
        (path.parent / target).resolve()
        for path, text in PAGES.items()
        for target in re.findall(r"\]\((?!https?:|#)([^)#]+)", text)
    }
    assert not [target for target in targets if not target.exists()]
    assert PAGES.keys() - targets <= {ROOT / "README.md"}


def test_every_public_name_and_setting_is_in_the_manual():
    assert not [name for name in crowdspan.__all__ if f"`{name}" not in PAGES[ROOT / "docs/python.md"]]
    assert not [field.name for field in fields(Settings) if f"`{field.name}`" not in PAGES[ROOT / "docs/tagger.md"]]
