"""Expert-grade span data and a tagger from a cheap crowd and a little expert time."""

from importlib import import_module
from typing import TYPE_CHECKING

from crowdspan.corpus import Annotation, Corpus, Item, Span
from crowdspan.errors import CrowdspanError
from crowdspan.formats import ReadOptions, read, write
from crowdspan.tagger import load
from crowdspan.workflows.train import train

__all__ = [
    "Annotation",
    "Corpus",
    "CrowdspanError",
    "Item",
    "ReadOptions",
    "Span",
    "consensus",
    "evaluate",
    "load",
    "read",
    "train",
    "write",
]

if TYPE_CHECKING:
    from crowdspan.workflows.aggregate import consensus
    from crowdspan.workflows.evaluate import evaluate
else:

    def __getattr__(name: str) -> object:
        # These two bring in NumPy and SciPy, which every command would otherwise wait for.
        workflow = {"consensus": "aggregate", "evaluate": "evaluate"}.get(name)
        if workflow is None:
            raise AttributeError(f"module 'crowdspan' has no attribute {name!r}")
        return getattr(import_module(f"crowdspan.workflows.{workflow}"), name)
