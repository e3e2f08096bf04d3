"""Teaching a span tagger: lessons as examples, annotator mixup, the loss, and the score that selects an epoch."""

from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence

import numpy as np
from torch import Tensor

from crowdspan.corpus import Item, Span
from crowdspan.metrics.scores import exact_f1
from crowdspan.sequence.tags import TaggingLosses
from crowdspan.tagger.batches import Example, Row, Targets
from crowdspan.tagger.lessons import Lesson, View
from crowdspan.tagger.model import Tagger
from crowdspan.tagger.pieces import Pieces
from crowdspan.tagger.selection import Selection, choose_cutoff


class TaggerCourse:
    def __init__(
        self, tagger: Tagger, lessons: Sequence[Lesson], selection: Sequence[tuple[Item, tuple[Span, ...]]]
    ) -> None:
        self._tagger, self.network = tagger, tagger.network
        self._method, self._settings = tagger.description.method, tagger.description.settings
        self.stages = self._settings.mixup_stages if self._method == "mixup" else 1
        texts = tagger.splitter.split([lesson.item for lesson in lessons])
        losses = TaggingLosses()
        self._examples = [
            example
            for lesson, text in zip(lessons, texts, strict=True)
            for example in self._examples_of(lesson, text, losses)
        ]
        losses.report()
        self._selection_texts = tagger.splitter.split([item for item, _ in selection])
        self._references = [reference for _, reference in selection]
        windows = [window for text in (*texts, *self._selection_texts) for window in text.windows]
        tagger.frozen.keep(windows, self._settings.cache_megabytes)

    def examples(self, stage: int, random: np.random.Generator) -> Sequence[Example]:
        if self._method == "mixup" and stage == self.stages - 1:
            return [with_mixtures(example, self._settings.mixup_alpha, random) for example in self._examples]
        return self._examples

    def encoder_rows(self, example: Example) -> int:
        return len(example.rows) if self.network.condition == "adapter" else 1

    def loss(self, examples: Sequence[Example]) -> Tensor:
        frozen, inputs = self._tagger.frozen.run([example.window for example in examples])
        targets = Targets.of(examples, frozen.device)
        vectors = self.network.annotator_vectors([row.annotators for example in examples for row in example.rows])
        emissions = self.network(frozen, inputs, vectors, targets.owners)
        lengths = inputs.lengths[targets.owners]
        loss = self.network.crf.loss(emissions, lengths, targets.paths, targets.rows, targets.weights)
        if self._method.startswith("lstm-crowd"):
            # Nguyen et al. pull the annotators towards zero, so that zero can stand for the expert.
            loss = loss + targets.weights.sum() * self.network.annotators.square().mean()
        return loss

    def select(self) -> Selection:
        if not any(self._references):
            return Selection()
        scored = self._tagger.score(self._selection_texts, self._tagger.blend())
        selection = choose_cutoff(scored.candidates(), self._references)
        if self._settings.decoder == "viterbi":
            return Selection(exact_f1(zip(scored.best_paths(), self._references, strict=True)), selection.cutoff)
        return selection

    def _examples_of(self, lesson: Lesson, text: Pieces, losses: TaggingLosses) -> Iterator[Example]:
        tags = self._tagger.tags
        # Losses are counted on what people wrote, and not again on each answer derived from it.
        for answer in lesson.item.answers():
            tags.encode((span for span in answer.spans if span.label in tags.labels), text.units, losses)
        rows = []
        for view in lesson.views:
            weights: dict[tuple[int, ...], float] = defaultdict(float)
            for weight, spans in view.answers:
                weights[tuple(tags.encode(spans, text.units, TaggingLosses()))] += weight
            paths = np.array(list(weights), dtype=np.int16)
            rows.append(Row(paths, np.array(list(weights.values()), dtype=np.float32), self._blend(view)))
        for window in text.windows:
            yield Example(window, tuple(Row(row.paths[:, window.units], row.weights, row.annotators) for row in rows))

    def _blend(self, view: View) -> Mapping[int, float]:
        return self._tagger.blend(view.annotator) if view.expert or view.annotator is not None else {}


def with_mixtures(example: Example, alpha: float, random: np.random.Generator) -> Example:
    """Annotator mixup (equations 7 and 8): each annotation is also blended with another of the same sentence."""
    rows = example.rows
    if len(rows) < 2:
        return example
    mixtures = []
    for position, first in enumerate(rows):
        second = rows[(position + random.integers(1, len(rows))) % len(rows)]
        share = float(random.beta(alpha, alpha))
        annotators = {
            index: share * first.annotators.get(index, 0.0) + (1 - share) * second.annotators.get(index, 0.0)
            for index in (*first.annotators, *second.annotators)
        }
        weights = np.concatenate([share * first.weights, (1 - share) * second.weights], dtype=np.float32)
        mixtures.append(Row(np.concatenate([first.paths, second.paths]), weights, annotators))
    return Example(example.window, (*rows, *mixtures))
