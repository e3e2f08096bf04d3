"""Lemmas, tags and dependencies from a spaCy pipeline, on the items' own tokens."""

from collections.abc import Iterable, Iterator, Sequence
from typing import Any

from crowdspan.corpus import Extent
from crowdspan.errors import CrowdspanError, require_extra
from crowdspan.sequence.tokens import encodable

Analysis = dict[str, tuple[Any, ...]]

# spaCy's English pipelines make a preposition or copula the head, and Universal Dependencies the word that it brings.
# For each relation of that word to the function word: the function word's relation to it, once the two are swapped.
_UNDER_PREPOSITION, _UNDER_COPULA = {"pobj": "case", "pcomp": "mark"}, {"attr": "cop", "acomp": "cop"}


class Parser:
    def __init__(self, name: str) -> None:
        self._spacy = require_extra("spacy", "spacy", "Parsing")
        try:
            self._pipeline = self._spacy.load(name, exclude=["ner"])
        except (OSError, ValueError) as error:
            raise CrowdspanError(
                f"spaCy cannot load the pipeline {name}; install it with `python -m spacy download {name}`, "
                f"or give a pipeline's folder. spaCy says: {str(error).splitlines()[0]}"
            ) from error

    def analyses(self, texts: Iterable[tuple[str, Sequence[Extent]]]) -> Iterator[Analysis]:
        """For each text with its tokens, the lists of an item's `words` that this pipeline can fill."""
        return map(_analysis, self._pipeline.pipe(self._document(text, tokens) for text, tokens in texts))

    def _document(self, text: str, tokens: Sequence[Extent]) -> Any:
        words = [encodable(text[start:end]) for start, end in tokens]
        spaces = [text[end : end + 1].isspace() for _, end in tokens]
        return self._spacy.tokens.Doc(self._pipeline.vocab, words, spaces)


def _analysis(document: Any) -> Analysis:
    found: Analysis = {}
    for name, attribute in (("lemma", "LEMMA"), ("upos", "POS"), ("pos", "POS"), ("pos", "TAG")):
        if document.has_annotation(attribute):
            found[name] = tuple(getattr(token, f"{attribute.lower()}_") for token in document)
    if document.has_annotation("DEP"):
        found["head"], found["deprel"] = _with_content_heads(document)
    return found


def _with_content_heads(document: Any) -> tuple[tuple[int, ...], tuple[str, ...]]:
    """Each word's head, from 1 and with 0 for a root, and its relation. "in Paris" gets the head "Paris"."""
    heads = [-1 if token.head == token else token.head.i for token in document]
    relations = ["root" if token.head == token else token.dep_ for token in document]
    for token in document:
        swaps = _UNDER_PREPOSITION | (_UNDER_COPULA if token.lemma_ == "be" else {})
        children = [position for position in range(token.sent.start, token.sent.end) if heads[position] == token.i]
        if (content := next((child for child in children if relations[child] in swaps), None)) is None:
            continue
        for child in children:
            heads[child] = content
        heads[content], heads[token.i] = heads[token.i], content
        relations[content], relations[token.i] = relations[token.i], swaps[relations[content]]
    return tuple(head + 1 for head in heads), tuple(relations)
