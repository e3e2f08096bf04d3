"""Inline SVG charts. Colours come from the page's style sheet, and every label is escaped."""

import math
import unicodedata
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Literal

from markupsafe import Markup

Format = Callable[[float], str]
Range = tuple[float, float]
COLOURS = 8

_WIDTH, _HEIGHT = 520, 320
_LEFT, _RIGHT, _TOP, _BOTTOM = 56, 18, 12, 44
_NAME_COLUMNS = 20


@dataclass(frozen=True)
class Series:
    """Points to plot. `notes` are their tooltips, and `band` is an interval around each point's y."""

    name: str
    points: Sequence[tuple[float, float]]
    style: Literal["line", "dashed", "dots"] = "line"
    notes: Sequence[str] = ()
    band: Sequence[Range] = ()


def as_percent(value: float) -> str:
    return f"{100 * value:.4g}%"


def as_number(value: float) -> str:
    return f"{value:,.0f}" if abs(value) >= 1000 else f"{value:.3g}"


def plot(
    series: Sequence[Series],
    *,
    title: str,
    x_label: str,
    y_label: str,
    x_range: Range | None = None,
    y_range: Range | None = None,
    x_format: Format = as_number,
    y_format: Format = as_number,
) -> Markup:
    """A figure of lines and dots on two axes, with a legend when there are several series."""
    heights = [y for s in series for _, y in s.points] + [y for s in series for edges in s.band for y in edges]
    x = _Axis(x_range, [value for s in series for value, _ in s.points], _LEFT, _WIDTH - _RIGHT)
    y = _Axis(y_range, heights, _HEIGHT - _BOTTOM, _TOP)
    parts = []
    for tick in x.ticks:
        parts.append(_element("line", "grid", x1=x(tick), x2=x(tick), y1=_TOP, y2=_HEIGHT - _BOTTOM))
        parts.append(_element("text", "middle", x_format(tick), x=x(tick), y=_HEIGHT - _BOTTOM + 16))
    for tick in y.ticks:
        parts.append(_element("line", "grid", x1=_LEFT, x2=_WIDTH - _RIGHT, y1=y(tick), y2=y(tick)))
        parts.append(_element("text", "end", y_format(tick), x=_LEFT - 6, y=y(tick) + 4))
    parts.append(_element("text", "middle", x_label, x=(_LEFT + _WIDTH - _RIGHT) / 2, y=_HEIGHT - 6))
    parts.append(_element("text", "middle", y_label, x=(_BOTTOM - _HEIGHT - _TOP) / 2, y=12, transform="rotate(-90)"))
    for index, one in enumerate(series):
        parts.extend(_marks(one, f"c{index % COLOURS}", x, y))
    keys = [_element("span", f"key c{i % COLOURS} {one.style}", one.name) for i, one in enumerate(series)]
    return _figure(title, parts, _HEIGHT, _element("div", "legend", Markup("").join(keys)) if len(keys) > 1 else "")


def bars(rows: Sequence[tuple[str, float]], *, title: str, value_format: Format = as_number) -> Markup:
    """A figure of named horizontal bars, each with its value written beside it."""
    names = [_shortened(name) for name, _ in rows]
    left = 14 + 7 * max(map(columns, names), default=0)
    scale = (_WIDTH - left - 64) / max([value for _, value in rows if value > 0], default=1)
    parts = []
    for index, (name, value) in enumerate(rows):
        top, width = 24 * index + 2, max(value, 0) * scale
        parts.append(_element("text", "end", names[index], x=left - 8, y=top + 13))
        parts.append(_element("rect", "bar c0", _element("title", "", name), x=left, y=top, width=width, height=18))
        parts.append(_element("text", "", value_format(value), x=left + width + 6, y=top + 13))
    return _figure(title, parts, 24 * len(rows) + 4, "")


class _Axis:
    """Round ticks over a range, and the pixel at which a value lies."""

    def __init__(self, limits: Range | None, values: Sequence[float], near: float, far: float) -> None:
        low, high = limits or (min(values, default=0.0), max(values, default=1.0))
        if high - low < 1e-9:
            low, high = low - (abs(low) / 10 or 0.0), high + (abs(high) / 10 or 1.0)
        magnitude = 10 ** math.floor(math.log10((high - low) / 6))
        step = next(m * magnitude for m in (1, 2, 5, 10) if (high - low) / (m * magnitude) <= 6 + 1e-9)
        if limits is None:
            low, high = step * math.floor(low / step + 1e-9), step * math.ceil(high / step - 1e-9)
        self.ticks = [step * n for n in range(math.ceil(low / step - 1e-9), math.floor(high / step + 1e-9) + 1)]
        self._low, self._near, self._scale = low, near, (far - near) / (high - low)

    def __call__(self, value: float) -> float:
        return self._near + (value - self._low) * self._scale


def _marks(series: Series, colour: str, x: _Axis, y: _Axis) -> list[Markup]:
    def path(points: Sequence[tuple[float, float]]) -> str:
        return " ".join(f"{x(across):.1f},{y(up):.1f}" for across, up in points)

    marks = []
    if series.band:
        edges = [(point[0], *band) for point, band in zip(series.points, series.band, strict=True)]
        outline = [(at, low) for at, low, _ in edges] + [(at, high) for at, _, high in reversed(edges)]
        marks.append(_element("polygon", f"band {colour}", points=path(outline)))
    if series.style != "dots":
        return [*marks, _element("polyline", f"{series.style} {colour}", points=path(series.points))]
    for index, (across, up) in enumerate(series.points):
        note = _element("title", "", series.notes[index] if series.notes else series.name)
        marks.append(_element("circle", f"dot {colour}", note, cx=x(across), cy=y(up), r=4.5))
    return marks


def _figure(title: str, parts: Sequence[Markup], height: int, legend: str) -> Markup:
    return Markup(
        '<figure><figcaption>{0}</figcaption><svg viewBox="0 0 {1} {2}" role="img" aria-label="{0}">{3}</svg>{4}'
        "</figure>"
    ).format(title, _WIDTH, height, Markup("").join(parts), legend)


def _element(name: str, classes: str, content: str = "", **attributes: float | str) -> Markup:
    if classes:
        attributes["class"] = classes
    written = Markup("").join(
        Markup(' {}="{}"').format(key, value if isinstance(value, str) else round(float(value), 1))
        for key, value in attributes.items()
    )
    return Markup("<{0}{1}>{2}</{0}>").format(name, written, content)


def columns(text: str) -> int:
    """A text's width, with a Chinese character as wide as two Latin ones."""
    return sum(2 if unicodedata.east_asian_width(character) in "WF" else 1 for character in text)


def _shortened(name: str) -> str:
    kept = name[:_NAME_COLUMNS]
    while columns(kept) > _NAME_COLUMNS:
        kept = kept[:-1]
    return kept if kept == name else kept[:-1] + "…"
