"""`crowdspan predict`: tag a stream of texts in constant memory, so that an interrupted run can go on."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from itertools import chain, islice
from pathlib import Path

from crowdspan import formats, tagger
from crowdspan.corpus import Item
from crowdspan.errors import CrowdspanError, counted, notices
from crowdspan.formats import ReadOptions
from crowdspan.formats.sources import STANDARD_STREAM
from crowdspan.workflows.journal import Journal


@dataclass(frozen=True, kw_only=True)
class Request:
    """Which model tags, and how."""

    model: Path
    annotator: str | None = None
    cutoff: float | None = None
    decoder: str | None = None
    encoder: str | None = None
    device: str = "auto"
    precision: str = "auto"


class Predictor:
    """A loaded model with the options of one request."""

    def __init__(self, request: Request) -> None:
        self._request = request
        self.tagger = tagger.load(
            request.model, device=request.device, precision=request.precision, encoder=request.encoder
        )

    def __call__(self, items: Iterable[Item]) -> Iterator[Item]:
        request = self._request
        return self.tagger.annotate(items, annotator=request.annotator, cutoff=request.cutoff, decoder=request.decoder)


def predict_file(
    request: Request, source: Path, output: Path, *, reading: ReadOptions | None = None, resume: bool = False
) -> None:
    """Tag every item of `source`, in order. `output` appears only when all are done."""
    if output.is_dir():
        raise CrowdspanError(f"{output} is a folder; give the name of a file to write")
    items = formats.stream(source, reading)
    # An unreadable input should fail before the seconds that a model takes to load.
    items = chain(list(islice(items, 1)), items)
    predictor = Predictor(request)
    if str(output) == STANDARD_STREAM or (output.exists() and not output.is_file()):
        formats.write(predictor(items), output)
        return
    options = (request.annotator, request.cutoff, request.decoder, str(predictor.tagger.hardware))
    with Journal(output, run=repr((predictor.tagger.checksum, *options))) as journal:
        journal.record(predictor(journal.remaining(items, resume=resume)))
        formats.write(journal.items(), output)
    notices.info("Tagged %s into %s", counted(journal.count, "text"), output)
