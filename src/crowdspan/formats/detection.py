"""Telling a file's format from its content."""

from itertools import islice

from crowdspan.formats import conll, oei, propositions
from crowdspan.formats.notes import Notes
from crowdspan.formats.options import ReadOptions
from crowdspan.formats.records import looks_like_json, read_records
from crowdspan.formats.sources import Source


def detect(source: Source, options: ReadOptions) -> str:
    if looks_like_json(source):
        for _, record in islice(read_records(source, Notes()), 1000):
            if record.get("annotations"):
                return "oei" if oei.recognises(record) else "crowdspan"
        return "crowdspan"
    if name := propositions.detect(list(islice(source.lines(), 500))):
        return name
    return "conll" if conll.recognises(source) else "text"
