"""crowdspan's own JSON Lines format: items to records and back."""

from collections.abc import Mapping
from typing import Any

from crowdspan.corpus import NOTHING, Annotation, Item, Span
from crowdspan.errors import CrowdspanError

VERSION = 1
Record = Mapping[str, Any]

_SPAN_KEYS = frozenset({"start", "end", "label", "score", "text", "fragments", "decided_by"})
_ANNOTATION_KEYS = frozenset({"annotator", "spans", "role", "status", "best", "roleset", "score", "meta"})
_ITEM_KEYS = frozenset(
    {"version", "id", "text", "annotations", "tokens", "words", "predicate", "arguments", "question", "suggestion"}
    | {"task", "route", "risk", "accepted", "meta"}
)


def item_from_record(record: Record, default_id: str) -> Item:
    if record.get("version", VERSION) > VERSION:
        raise CrowdspanError(f"this is format version {record['version']}, newer than {VERSION}; upgrade crowdspan")
    predicate, tokens = record.get("predicate"), record.get("tokens")
    return Item(
        id=str(record.get("id", default_id)),
        text=record["text"],
        annotations=tuple(annotation_from_record(a) for a in record.get("annotations", ())),
        tokens=None if tokens is None else tuple(map(tuple, tokens)),
        words=record.get("words") or NOTHING,
        predicate=(predicate["start"], predicate["end"]) if predicate else None,
        arguments=record.get("arguments", "span"),
        question=record.get("question"),
        suggestion=annotation_from_record(record["suggestion"]) if record.get("suggestion") else None,
        task=record.get("task") or NOTHING,
        route=record.get("route"),
        risk=record.get("risk"),
        accepted=annotation_from_record(record["accepted"]) if record.get("accepted") else None,
        meta=record.get("meta") or NOTHING,
        extra=_unknown(record, _ITEM_KEYS),
    )


def annotation_from_record(record: Record) -> Annotation:
    return Annotation(
        annotator=str(record["annotator"]),
        spans=tuple(_span_from_record(span) for span in record["spans"]),
        role=record.get("role", "crowd"),
        status=record.get("status", "answered"),
        best=record.get("best", False),
        roleset=record.get("roleset"),
        score=record.get("score"),
        meta=record.get("meta") or NOTHING,
        extra=_unknown(record, _ANNOTATION_KEYS),
    )


def _span_from_record(record: Record) -> Span:
    fragments = tuple(map(tuple, record.get("fragments", ())))
    extra = _unknown(record, _SPAN_KEYS)
    return Span(
        record["start"], record["end"], record["label"], record.get("score"), fragments, record.get("decided_by"), extra
    )


def _unknown(record: Record, known: frozenset[str]) -> Record:
    return NOTHING if record.keys() <= known else {key: value for key, value in record.items() if key not in known}


def item_to_record(item: Item) -> dict[str, Any]:
    optional = {
        "tokens": item.tokens,
        "words": item.words or None,
        "predicate": item.predicate and {"start": item.predicate[0], "end": item.predicate[1]},
        "arguments": None if item.arguments == "span" else item.arguments,
        "question": item.question,
        "suggestion": item.suggestion and annotation_to_record(item.suggestion, item.text),
        "task": item.task or None,
        "route": item.route,
        "risk": item.risk,
        "accepted": item.accepted and annotation_to_record(item.accepted, item.text),
        "meta": item.meta or None,
    }
    annotations = [annotation_to_record(annotation, item.text) for annotation in item.annotations]
    return {"id": item.id, "text": item.text, **_present(optional), "annotations": annotations, **item.extra}


def annotation_to_record(annotation: Annotation, text: str) -> dict[str, Any]:
    optional = {
        "status": None if annotation.status == "answered" else annotation.status,
        "best": annotation.best or None,
        "roleset": annotation.roleset,
        "score": annotation.score,
        "meta": annotation.meta or None,
    }
    spans = [_span_to_record(span, text) for span in annotation.spans]
    named = {"annotator": annotation.annotator, "role": annotation.role}
    return {**named, **_present(optional), "spans": spans, **annotation.extra}


def _span_to_record(span: Span, text: str) -> dict[str, Any]:
    optional = {"score": span.score, "fragments": span.fragments or None, "decided_by": span.decided_by}
    covered = " ".join(text[start:end] for start, end in span.pieces)
    return {
        "start": span.start,
        "end": span.end,
        "label": span.label,
        "text": covered,
        **_present(optional),
        **span.extra,
    }


def _present(values: Record) -> dict[str, Any]:
    return {key: value for key, value in values.items() if value is not None}
