"""Items and scores as HTML, which is how a notebook draws them."""

import zlib
from collections.abc import Mapping, Sequence
from html import escape
from itertools import pairwise
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from crowdspan.corpus import Item, Span

_MOST_ITEMS = 20


def items_html(items: Sequence["Item"]) -> str:
    """A line for each answer to the first few items."""
    rows = [
        f'<tr><td>{escape(item.id)}</td><td>{escape(who)}</td><td style="text-align:left;white-space:pre-wrap">'
        f"{_marked(item.text, spans)}</td></tr>"
        for item in items[:_MOST_ITEMS]
        for who, spans in [(answer.annotator, answer.spans) for answer in item.answers()] or [("", ())]
    ]
    more = f"<p>and {len(items) - _MOST_ITEMS:,} more items</p>" if len(items) > _MOST_ITEMS else ""
    return f"<table>{''.join(rows)}</table>{more}"


def scores_html(rows: Mapping[str, Mapping[str, float | None]]) -> str:
    """A table of percentages, with a row for each name."""
    columns = dict.fromkeys(column for row in rows.values() for column in row)
    lines = ["<th></th>" + "".join(f"<th>{escape(column)}</th>" for column in columns)]
    for name, row in rows.items():
        cells = ("" if (value := row.get(column)) is None else f"{100 * value:.1f}" for column in columns)
        lines.append(f"<th>{escape(name)}</th>" + "".join(f"<td>{cell}</td>" for cell in cells))
    return f"<table>{''.join(f'<tr>{line}</tr>' for line in lines)}</table>"


def _marked(text: str, spans: Sequence["Span"]) -> str:
    edges = sorted({0, len(text), *(edge for span in spans for piece in span.pieces for edge in piece)})
    parts = []
    for start, end in pairwise(edges):
        covering = [span for span in spans if any(first <= start < last for first, last in span.pieces)]
        words = escape(text[start:end])
        if covering:
            hue = zlib.crc32(ascii(covering[-1].label).encode()) % 360
            names = "".join(f"<sub> {escape(_name(span))}</sub>" for span in covering if span.end == end)
            words = f'<mark style="background:hsl({hue} 80% 85%);color:#000">{words}{names}</mark>'
        parts.append(words)
    return "".join(parts)


def _name(span: "Span") -> str:
    return span.label if span.score is None else f"{span.label} {span.score:.2f}"
