"""Dependency trees: borrowing them from a parsed copy of the text, and finding the head word of a phrase."""

from collections.abc import Iterable, Sequence
from dataclasses import replace

from crowdspan.corpus import Extent, Item
from crowdspan.errors import CrowdspanError, counted, notices
from crowdspan.sequence.tokens import covered_tokens, tokens_of

# The word lists that routers read and that heads are found with.
ANALYSES = ("lemma", "pos", "upos", "head", "deprel")


def with_syntax(items: Sequence[Item], parsed: Iterable[Item]) -> list[Item]:
    """Give items the lemmas, tags and dependencies of the parsed sentences that have the same words."""
    known = {_forms(sentence): sentence.words for sentence in parsed if sentence.words}
    joined, unmatched = [], 0
    for item in items:
        words = known.get(_forms(item))
        unmatched += words is None
        borrowed = {name: words[name] for name in ANALYSES if name in words} if words else {}
        joined.append(replace(item, tokens=tokens_of(item), words={**borrowed, **item.words}) if borrowed else item)
    if items and unmatched == len(items):
        raise CrowdspanError("no parsed sentence has the words of an input sentence; parse the same tokens")
    if unmatched:
        notices.warning(f"no parsed sentence has the words of {counted(unmatched, 'item')}, which keep what they had")
    return joined


def head_word(item: Item, pieces: Iterable[Extent]) -> Extent | None:
    """The word of a phrase that is nearest the root, or None if the phrase has several words and there is no tree.

    A selection that strays over punctuation or over the predicate does not make either its head.
    """
    tokens = tokens_of(item)
    positions = [position for piece in pieces for position in covered_tokens(tokens, *piece)]
    content = [p for p in positions if tokens[p] != item.predicate and any(map(str.isalnum, _form(item, tokens[p])))]
    positions = content or positions
    if len(positions) == 1:
        return tokens[positions[0]]
    heads = item.words.get("head")
    if not positions or not heads or not all(type(head) is int and 0 <= head <= len(heads) for head in heads):
        return None

    def governors(position: int) -> list[int]:
        chain: list[int] = []
        while (position := heads[position] - 1) >= 0 and len(chain) < len(heads):
            chain.append(position)
        return chain

    # Where the selection is no single subtree, the word that governs most of it stands for it.
    chains = {position: governors(position) for position in positions}
    return tokens[max(positions, key=lambda p: (sum(p in chain for chain in chains.values()), -len(chains[p])))]


def _form(item: Item, token: Extent) -> str:
    return item.text[token[0] : token[1]]


def _forms(item: Item) -> tuple[str, ...]:
    return tuple(_form(item, token) for token in tokens_of(item))
