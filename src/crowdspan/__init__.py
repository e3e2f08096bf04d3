"""Expert-grade span data and a tagger from a cheap crowd and a little expert time."""

from crowdspan.corpus import Annotation, Corpus, Item, Span
from crowdspan.errors import CrowdspanError

__all__ = ["Annotation", "Corpus", "CrowdspanError", "Item", "Span"]
