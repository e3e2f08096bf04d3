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
    "Evaluation",
    "Item",
    "ReadOptions",
    "Span",
    "Tagger",
    "consensus",
    "evaluate",
    "load",
    "read",
    "train",
    "write",
]

if TYPE_CHECKING:
    from crowdspan.tagger.model import Tagger
    from crowdspan.workflows.aggregate import consensus
    from crowdspan.workflows.evaluate import Evaluation, evaluate
else:
    # These bring in NumPy, SciPy or torch, which every command would otherwise wait for.
    _LATE = {
        "Evaluation": "workflows.evaluate",
        "Tagger": "tagger.model",
        "consensus": "workflows.aggregate",
        "evaluate": "workflows.evaluate",
    }

    def __getattr__(name: str) -> object:
        if name not in _LATE:
            raise AttributeError(f"module 'crowdspan' has no attribute {name!r}")
        return getattr(import_module(f"crowdspan.{_LATE[name]}"), name)

    def __dir__() -> list[str]:
        return __all__
