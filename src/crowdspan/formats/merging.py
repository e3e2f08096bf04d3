"""Joining the items that inputs share, so that nobody votes twice and no mismatch goes unmentioned."""

import unicodedata
from collections import Counter
from collections.abc import Hashable, Iterable
from dataclasses import replace

from crowdspan.corpus import Annotation, Corpus, Item
from crowdspan.errors import counted, some_of
from crowdspan.formats.notes import Notes

_MAPPINGS = ("meta", "extra", "task")
_SINGLE_VALUES = ("suggestion", "route", "risk", "accepted")


def merge(items: Iterable[Item], notes: Notes, *, by_text: bool = False) -> Corpus:
    firsts: dict[Hashable, Item] = {}
    later: dict[Hashable, list[Item]] = {}
    for item in items:
        key = item.identity[1:] if by_text else item.identity
        if key in firsts:
            later.setdefault(key, []).append(item)
        else:
            firsts[key] = item
    merged = [_voting_once(_joined(item, later.pop(key, []), notes), notes) for key, item in firsts.items()]
    _note_shared_ids(merged, notes)
    annotations = [annotation for item in merged for annotation in item.annotations]
    _note_look_alikes("labels", {span.label for annotation in annotations for span in annotation.spans}, notes)
    _note_look_alikes("annotators", {annotation.annotator for annotation in annotations}, notes)
    if not by_text:
        _note_shared_texts(merged, notes)
    return Corpus(merged)


def _joined(item: Item, others: list[Item], notes: Notes) -> Item:
    if not others:
        return item
    annotations = [annotation for version in (item, *others) for annotation in version.annotations]
    for other in others:
        if not other.annotations and not item.annotations:
            notes.add("repeated item", "read once", f"item {item.id}")
        changes = {name: getattr(other, name) for name in _SINGLE_VALUES if getattr(other, name) is not None}
        changes |= {name: {**getattr(item, name), **getattr(other, name)} for name in _MAPPINGS if getattr(other, name)}
        if other.tokens is not None and (item.tokens is None or (item.tokens == other.tokens and other.words)):
            changes |= {"tokens": other.tokens, "words": {**item.words, **other.words}}
        elif other.tokens not in (None, item.tokens):
            notes.add("item", "tokenised in two ways, of which the first was kept", f"item {item.id}")
        if other.arguments != item.arguments:
            notes.add("item", f"with both head-word and phrase arguments, read as {item.arguments}", f"item {item.id}")
        item = replace(item, **changes) if changes else item
    return replace(item, annotations=tuple(annotations))


def _voting_once(item: Item, notes: Notes) -> Item:
    """An annotator's last answer stands. Exact copies, as when exports overlap, are read once."""
    if len({annotation.annotator for annotation in item.annotations}) == len(item.annotations):
        return item
    kept: dict[Annotation, None] = {}
    answered: set[tuple[str, str]] = set()
    for annotation in reversed(item.annotations):
        if annotation in kept:
            notes.add("repeated answer", "read once", f"item {item.id}")
            continue
        if annotation.status == "answered":
            if (annotation.annotator, annotation.role) in answered:
                what = "superseded by a later one under the same name; if these are two people in two files, give "
                notes.add("answer", what + "--separate-annotators", f"item {item.id}")
                annotation = replace(annotation, status="superseded")
            answered.add((annotation.annotator, annotation.role))
        kept[annotation] = None
    return replace(item, annotations=tuple(reversed(kept)))


def _note_shared_ids(items: list[Item], notes: Notes) -> None:
    texts: dict[str, str] = {}
    clashes = dict.fromkeys(item.id for item in items if texts.setdefault(item.id, item.text) != item.text)
    if clashes:
        notes.remark(
            f"{counted(len(clashes), 'id')} with different texts, kept as separate items: {some_of(clashes, 20)}"
        )


def _note_look_alikes(kind: str, names: set[str], notes: Notes) -> None:
    spellings: dict[str, list[str]] = {}
    for name in sorted(names):
        spellings.setdefault(unicodedata.normalize("NFKC", name).casefold().strip().rstrip("."), []).append(repr(name))
    if alike := [" and ".join(each) for each in spellings.values() if len(each) > 1]:
        notes.remark(f"{kind} that look alike are kept apart; if they are one, spell them the same: {some_of(alike)}")


def _note_shared_texts(items: list[Item], notes: Notes) -> None:
    """A project for each annotator gives the same texts other ids, and then nobody seems to overlap."""
    if any(len(item.annotations) > 1 for item in items):
        return
    answered = {(item.identity[1:], item.annotations[0].annotator) for item in items if item.annotations}
    annotators = Counter(text for text, _ in answered)
    shared = sum(count > 1 for count in annotators.values())
    if shared * 10 > len(annotators):
        notes.add("text", "annotated by several people under different ids; --merge-by-text joins them", count=shared)
