"""Groups of options that several commands take, and that reach each as one value."""

import functools
import inspect
from collections.abc import Callable
from typing import Any

Command = Callable[..., None]


def with_group(command: Command, name: str, build: Callable[..., object]) -> Command:
    """Offer the parameters of `build` as options, and pass its result as the command's keyword `name`."""
    shared = inspect.signature(build).parameters
    own = [parameter for parameter in inspect.signature(command).parameters.values() if parameter.name != name]
    parameters = [*own, *(parameter.replace(kind=parameter.KEYWORD_ONLY) for parameter in shared.values())]

    @functools.wraps(command)
    def with_options(**values: Any) -> None:
        group = build(**{option: values.pop(option) for option in shared})
        command(**values, **{name: group})

    with_options.__signature__ = inspect.Signature(parameters)  # type: ignore[attr-defined]
    with_options.__annotations__ = {parameter.name: parameter.annotation for parameter in parameters}
    return with_options
