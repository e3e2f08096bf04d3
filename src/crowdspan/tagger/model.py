"""A trained tagger: from texts to spans with probabilities."""

import hashlib
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import asdict, dataclass, replace
from itertools import islice
from pathlib import Path
from typing import Any

import numpy as np
import torch
from numpy.typing import NDArray

from crowdspan.corpus import Annotation, Corpus, Item, Span
from crowdspan.errors import CrowdspanError, some_of
from crowdspan.sequence.tags import TagSet
from crowdspan.tagger import int8, storage
from crowdspan.tagger.cache import FrozenLayers
from crowdspan.tagger.hardware import Hardware, prediction_hardware
from crowdspan.tagger.network import CONDITIONS, Network, trained_weights
from crowdspan.tagger.passes import run_passes
from crowdspan.tagger.pieces import Pieces, Splitter, Window
from crowdspan.tagger.pretrained import Pretrained
from crowdspan.tagger.selection import DEFAULT_CUTOFF
from crowdspan.tagger.settings import Settings
from crowdspan.tagger.spans import Scored

KIND = "crowdspan tagger"
# Enough texts at a time for most to find others of their length.
_CHUNK = 2048
_RANGES = "int8_ranges"


@dataclass(frozen=True, kw_only=True)
class Description:
    """All but the weights that it takes to build a tagger again."""

    labels: Sequence[str]
    method: str
    condition: str
    annotators: Sequence[str]
    has_expert: bool
    window: int
    by_character: bool
    settings: Settings
    cutoff: float = DEFAULT_CUTOFF
    reference_texts: Sequence[str] = ()


def text_hash(text: str) -> str:
    return hashlib.sha256(text.encode("utf-8", "surrogatepass")).hexdigest()[:12]


class Tagger:
    """Finds spans in texts. `crowdspan.load` and `crowdspan.train` give one."""

    def __init__(self, description: Description, pretrained: Pretrained, hardware: Hardware) -> None:
        self.description, self.pretrained, self.hardware = description, pretrained, hardware
        self.tags = TagSet(description.labels)
        self.splitter = Splitter(pretrained.tokenizer, window=description.window, by_character=description.by_character)
        self.network = Network(
            pretrained.model, self.tags, description.settings, description.condition, len(description.annotators)
        )
        self.network.encoder.store_frozen_as(hardware.dtype)
        self.network.to(hardware.device).eval()
        self.frozen = FrozenLayers(self.network.encoder, hardware)
        self.checksum: str | None = None  # of the stored weights, for a model that was loaded
        self._reference_texts = frozenset(description.reference_texts)

    def __repr__(self) -> str:
        return f"Tagger({some_of(self.labels)}; method {self.description.method}, on {self.hardware})"

    @property
    def labels(self) -> tuple[str, ...]:
        return self.tags.labels

    @property
    def annotators(self) -> tuple[str, ...]:
        """The crowd annotators whom this model can imitate."""
        return tuple(self.description.annotators)

    def predict(self, texts: str | Iterable[str], *, annotator: str | None = None) -> Corpus:
        """An item for each text, in order, with one annotation whose spans each have a `score`."""
        listed = [texts] if isinstance(texts, str) else texts
        items = (Item(str(number), text) for number, text in enumerate(listed, 1))
        return Corpus(self.annotate(items, annotator=annotator))

    def annotate(
        self,
        items: Iterable[Item],
        *,
        annotator: str | None = None,
        cutoff: float | None = None,
        decoder: str | None = None,
    ) -> Iterator[Item]:
        """The items, in order and in constant memory, each with this model's annotation in place of any others."""
        settings = self.description.settings.changed({"decoder": decoder} if decoder else {})
        use_viterbi = settings.decoder == "viterbi" and (cutoff is None or decoder is not None)
        for chunk, scored in self._scored_chunks(items, annotator):
            answers = scored.best_paths() if use_viterbi else scored.answers(self._cutoff(cutoff))
            for item, spans in zip(chunk, answers, strict=True):
                yield replace(item, annotations=(Annotation("crowdspan", spans, "model"),))

    def candidates(self, items: Iterable[Item], *, annotator: str | None = None) -> Iterator[tuple[Span, ...]]:
        """For each item, every span with a probability above 0.01. They may overlap."""
        for _, scored in self._scored_chunks(items, annotator):
            yield from scored.candidates()

    def saw_reference(self, item: Item) -> bool:
        """Whether an expert's answer for this text took part in training or selection."""
        return text_hash(item.text) in self._reference_texts

    def score(self, texts: Sequence[Pieces], blend: Mapping[int, float]) -> Scored:
        """Tag scores for whole texts. Each unit's come from the window in which it has the most context."""
        feed = self.frozen.run_packed if self.hardware.device.type == "cpu" else self.frozen.run

        def emissions_of(group: list[Window]) -> NDArray[np.float32]:
            with torch.no_grad(), self.hardware.products():
                scores = self.network(*feed(group), self.network.annotator_vectors([blend]))
            return np.asarray(scores.cpu().numpy())

        windows = [window for text in texts for window in text.windows]
        passes = run_passes(emissions_of, windows, self.hardware.device)
        found = {window: rows for group, scores in passes for window, rows in zip(group, scores, strict=True)}
        owned = [found[w][w.own.start - w.units.start : w.own.stop - w.units.start] for w in windows]
        emissions = np.concatenate([np.zeros((0, len(self.tags)), np.float32), *owned])
        return Scored(emissions, [text.units for text in texts], self.tags, self.network.crf.chain())

    def blend(self, annotator: str | None = None) -> dict[int, float]:
        """The weights on the table of annotators that stand for one of them, or else for the expert.

        Adapters take the expert to be the crowd's centroid, and the other conditions take it to be zero. Expert
        answers, where there were some, trained an offset from that.
        """
        count = len(self.annotators)
        if annotator is None:
            centroid = dict.fromkeys(range(count), 1 / max(count, 1)) if self.network.condition == "adapter" else {}
            return centroid | ({count: 1.0} if self.description.has_expert else {})
        if not count:
            raise CrowdspanError(
                f"this model (method {self.description.method}) learned no annotators; "
                "train with --method adapter or mixup to predict as one"
            )
        if annotator not in self.annotators:
            raise CrowdspanError(f"this model knows no annotator {annotator!r}; it has {some_of(self.annotators, 20)}")
        return {self.annotators.index(annotator): 1.0}

    def save(self, folder: Path, training: Mapping[str, Any], samples: Sequence[Item]) -> None:
        """`samples` are typical texts, on which the activations' ranges are measured for int8."""
        ranges = int8.measure_ranges(self.network.encoder, lambda: list(self.candidates(samples)))
        tensors = {**storage.snapshot(trained_weights(self.network)), _RANGES: ranges}
        storage.save_model(folder, KIND, tensors, self.pretrained, {"training": training, **asdict(self.description)})

    def _cutoff(self, cutoff: float | None) -> float:
        if cutoff is not None and not 0 < cutoff < 1:
            raise CrowdspanError(f"the cut-off is {cutoff}; it must lie between 0 and 1")
        return cutoff or self.description.cutoff

    def _scored_chunks(self, items: Iterable[Item], annotator: str | None) -> Iterator[tuple[list[Item], Scored]]:
        blend, remaining = self.blend(annotator), iter(items)
        while chunk := list(islice(remaining, _CHUNK)):
            yield chunk, self.score(self.splitter.split(chunk), blend)


def open_tagger(folder: Path, *, device: str, precision: str, encoder: str | None) -> Tagger:
    hardware = prediction_hardware(device, precision)
    manifest, weights, pretrained = storage.open_model(folder, KIND, encoder)
    with storage.reading_model(folder):
        stored = {name: manifest[name] for name in Description.__dataclass_fields__}
        description = Description(**{**stored, "settings": Settings(**stored["settings"])})
        in_range = 0 < description.cutoff < 1 and 0 < description.window <= pretrained.max_pieces
        if description.condition not in CONDITIONS or not in_range:
            raise ValueError("its condition, cut-off or window is out of range")
        tagger = Tagger(description, pretrained, hardware)
        tagger.checksum = manifest["weights"]["sha256"]
        ranges = weights.pop(_RANGES)
        storage.restore(tagger.network, weights)
    if hardware.int8:
        int8.quantise(tagger.network.encoder, ranges)
    return tagger
