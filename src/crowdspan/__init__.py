"""Expert-grade span data and a tagger from a cheap crowd and a little expert time."""

from crowdspan.corpus import Annotation, Corpus, Item, Span
from crowdspan.errors import CrowdspanError
from crowdspan.formats import ReadOptions, read, write
from crowdspan.tagger import load
from crowdspan.workflows.train import train

__all__ = ["Annotation", "Corpus", "CrowdspanError", "Item", "ReadOptions", "Span", "load", "read", "train", "write"]
