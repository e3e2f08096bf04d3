"""Rendering a page that needs nothing but itself: no script, no font and no request."""

from functools import cache
from pathlib import Path

from jinja2 import Environment, PackageLoader, StrictUndefined

from crowdspan.files import whole_file


def render(template: str, **values: object) -> str:
    """Fill one of `report/templates`, which extend `page.html`. Every value is escaped unless it is a chart."""
    return _environment().get_template(template).render(**values)


def write_page(html: str, path: Path) -> None:
    with whole_file(path) as draft:
        draft.write_text(html, encoding="utf-8", errors="replace", newline="\n")


def _percent(fraction: float | None, digits: int = 1) -> str:
    return "–" if fraction is None else f"{100 * fraction:.{digits}f}"


def _number(value: float | None, digits: int = 0) -> str:
    return "–" if value is None else f"{value:,.{digits}f}"


@cache
def _environment() -> Environment:
    environment = Environment(
        loader=PackageLoader("crowdspan.report"),
        autoescape=True,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    environment.filters.update(percent=_percent, number=_number)
    return environment
