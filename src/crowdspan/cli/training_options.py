"""Options that the commands with a neural model share."""

import json
from typing import Annotated, Any

import typer

from crowdspan.errors import CrowdspanError

Device = Annotated[str, typer.Option(help="auto, cpu, cuda, cuda:N or mps.")]
Precision = Annotated[str, typer.Option(help="auto (the fastest that the machine has), bfloat16 or float32.")]
Encoder = Annotated[str | None, typer.Option(help="A hub name or folder; chosen by the text's script if left out.")]
MovedEncoder = Annotated[str | None, typer.Option(help="Where the model's pretrained encoder lies, if it has moved.")]
Epochs = Annotated[int | None, typer.Option(min=1, help="The most passes over the data, in each stage.")]
Seed = Annotated[int, typer.Option(min=0, max=2**32, help="The same seed and data give the same model.")]
Resume = Annotated[bool, typer.Option("--resume", help="Continue this same command's interrupted run.")]
Changes = Annotated[list[str] | None, typer.Option("--set", metavar="NAME=VALUE", help="Change one setting.")]


def settings_from(changes: list[str] | None, epochs: int | None) -> dict[str, Any]:
    settings: dict[str, Any] = {} if epochs is None else {"epochs": epochs}
    for change in changes or ():
        name, equals, value = change.partition("=")
        if not equals:
            raise CrowdspanError(f"--set {change} has no value; write it as in --set batch_size=32")
        try:
            settings[name.replace("-", "_")] = json.loads(value)
        except ValueError:
            settings[name.replace("-", "_")] = value
    return settings
