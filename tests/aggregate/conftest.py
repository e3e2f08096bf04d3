import re

import pytest

from crowdspan.corpus import Annotation, Item, Span


@pytest.fixture
def marked():
    """Build an item from one string an annotator, with spans written as [text]LABEL."""

    def build(*versions, id="1", **fields):
        annotations = []
        for number, version in enumerate(versions):
            text, spans = "", []
            for plain, inside, label in re.findall(r"([^\[]+)|\[([^\]]+)\]([A-Z0-9]+)", version):
                if inside:
                    spans.append(Span(len(text), len(text) + len(inside), label))
                text += plain or inside
            annotations.append(Annotation(f"w{number}", tuple(spans)))
        return Item(id, text, tuple(annotations), **fields)

    return build
