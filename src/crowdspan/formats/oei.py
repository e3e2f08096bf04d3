"""The files of crowd-OEI (Zhang et al. 2022)."""

from collections import defaultdict

from crowdspan.corpus import NOTHING, Annotation, Item, Span
from crowdspan.formats.native import Record


def item_from_record(record: Record) -> Item:
    rounds: dict[tuple[str, int], list[Span]] = defaultdict(list)
    for mark in record["annotations"]:
        spans = rounds[str(mark.get("user", "gold")), mark.get("r", 1)]
        # A span at -1 means "no opinion", whatever its label.
        if mark["start_offset"] != -1:
            spans.append(Span(mark["start_offset"], mark["end_offset"], mark["label"]))
    if "bestUsers" not in record:
        return Item(str(record["id"]), record["text"], (Annotation("gold", tuple(rounds["gold", 1]), "expert"),))
    best = {str(user) for user in record["bestUsers"]}
    latest = dict(sorted(rounds))
    annotations = tuple(
        Annotation(
            user,
            tuple(sorted(set(spans), key=lambda span: span.key)),
            status="answered" if number == latest[user] else "superseded",
            best=user in best and number == latest[user],
            meta={"round": number} if number > 1 else NOTHING,
        )
        for (user, number), spans in rounds.items()
    )
    return Item(str(record["id"]), record["text"], annotations)
