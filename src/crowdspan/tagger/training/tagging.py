"""From annotated items to a stored tagger."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Any

import torch

from crowdspan.aggregate.constants import FEWEST_REFERENCES, LOWEST_CUTOFF, SOFT_TARGET_CUTOFF
from crowdspan.aggregate.sources import Sources
from crowdspan.answers import is_plain
from crowdspan.corpus import Item, Span
from crowdspan.errors import CrowdspanError, counted, notices
from crowdspan.metrics.matching import reference_answer
from crowdspan.tagger.hardware import choose_hardware
from crowdspan.tagger.inference.torch_tagger import TorchTagger
from crowdspan.tagger.model import TaggerConfig, text_hash
from crowdspan.tagger.network.pretrained import Pretrained, load_pretrained
from crowdspan.tagger.probe import TextEvidence, TextReader, is_worth_reading
from crowdspan.tagger.settings import CONDITION_OF_METHOD, DEFAULT_CUTOFF, Settings, TrainingRun
from crowdspan.tagger.training.first_defaults import encoder_of
from crowdspan.tagger.training.objective import TaggingObjective
from crowdspan.tagger.training.selection import choose_cutoff, held_out_documents
from crowdspan.tagger.training.targets import TrainingTarget, selection_references, training_targets
from crowdspan.tagger.training.trainer import Trainer
from crowdspan.tagger.windows import splits_words

_SHORTEST_WINDOW = 64
_MOST_UNKNOWN = 0.2


def train_tagger(items: Sequence[Item], dev: Sequence[Item] | None, method: str, run: TrainingRun) -> TorchTagger:
    """Train on items that each have an answer, and store the best epoch's model."""
    hardware = choose_hardware(run.device, run.precision)
    encoder = encoder_of(run, items)
    text = _text_evidence(items, encoder, run) if method == "auto" else None
    targets, cutoff = training_targets(method, items, text), _cutoff_for_new_texts(items, text)
    selection: list[tuple[Item, tuple[Span, ...]]] = []
    keeps_last_epoch = dev is None and _needs_no_selection(items, method, run.settings, cutoff)
    if dev is not None:
        selection = [(item, answer.spans) for item in dev if (answer := reference_answer(item))]
    elif keeps_last_epoch:
        notices.info("No --dev, so every item trains, and the last epoch is kept")
    else:
        targets, selection = _hold_out(targets)
    pretrained = load_pretrained(encoder)
    seen = [item for item in items if item.expert_answer or method == "silver"] + list(dev or ())
    config = config_for(targets, method, run.settings, pretrained)
    config = replace(config, reference_texts=sorted({text_hash(item.text) for item in seen}))

    torch.manual_seed(run.seed)
    tagger = TorchTagger(config, pretrained, hardware)
    notices.info("Training method %s on %s, on %s", method, counted(len(targets), "item"), hardware)
    selected_on = ("held-out items" if dev is None else "dev") if selection else "nothing"

    def save(record: dict[str, Any]) -> None:
        tagger.save(run.folder, {"items": len(targets), "selected_on": selected_on, **record}, items)

    later = run.settings.of_expert_stage() if method == "auto" and run.settings.expert_epochs else None
    trainer = Trainer(tagger, TaggingObjective(tagger, targets, selection), run, later)
    trainer.fit((*items, *selection), save, cutoff=(cutoff or SOFT_TARGET_CUTOFF) if keeps_last_epoch else None)
    return tagger


def config_for(
    targets: Sequence[TrainingTarget], method: str, settings: Settings, pretrained: Pretrained
) -> TaggerConfig:
    """The shape of the tagger that these targets call for."""
    items = [target.item for target in targets]
    sources = [source for target in targets for source in target.by_annotator]
    labels = sorted({span.label for source in sources for _, spans in source.answers for span in spans})
    if not labels:
        raise CrowdspanError("the training answers hold no span, so there is nothing to learn; check the input")
    has_expert = any(source.expert for source in sources) and not all(source.expert for source in sources)
    # Windows are no longer than the training texts, as the network never learns the positions past those.
    pieces = pretrained.window_tokenizer(pretrained.max_pieces).piece_ids(items)
    unknown = sum(ids.count(pretrained.tokenizer.unk_token_id) for ids in pieces) / max(sum(map(len, pieces)), 1)
    if unknown > _MOST_UNKNOWN:
        notices.warning(
            "%.0f%% of the text is not in the encoder's vocabulary; choose another --encoder", 100 * unknown
        )
    if by_character := splits_words(items):
        notices.info("Many spans begin or end inside a word, so the model tags characters")
    return TaggerConfig(
        labels=labels,
        method=method,
        condition=CONDITION_OF_METHOD.get(method, "concat" if has_expert else "none"),
        annotators=sorted({source.annotator for source in sources if source.annotator is not None}),
        has_expert=has_expert,
        window=min(pretrained.max_pieces, max(_SHORTEST_WINDOW, *map(len, pieces))),
        by_character=by_character,
        settings=settings,
    )


def _text_evidence(items: Sequence[Item], encoder: str, run: TrainingRun) -> TextEvidence | None:
    if not (run.settings.read_text and is_worth_reading(items)):
        return None
    return TextReader(encoder, seed=run.seed, device=run.device, precision=run.precision).read(items)


def _cutoff_for_new_texts(items: Sequence[Item], text: TextEvidence | None) -> float | None:
    """Half of the F1 within reach, which the probes show on the experts' items, since they did not see those.

    A small sample may promise too much, and on the selection sets nothing was gained above the usual cut-off.
    """
    checked = [(item, item.expert_answer.spans) for item in items if item.expert_answer and is_plain(item)]
    if text is None or len(checked) < FEWEST_REFERENCES:
        return None
    found = choose_cutoff(text.candidates([item for item, _ in checked]), [spans for _, spans in checked])
    return round(min(max((found.f1 or 0.0) / 2, LOWEST_CUTOFF), DEFAULT_CUTOFF), 3)


def _needs_no_selection(items: Sequence[Item], method: str, settings: Settings, cutoff: float | None) -> bool:
    """With soft targets and a falling rate the last epoch is about the best, and a consensus selects poorly."""
    from_crowd = sum(
        bool(votes) and not item.expert_answer for item, votes in zip(items, Sources.of(items).votes, strict=True)
    )
    return method == "auto" and settings.schedule == "linear" and (cutoff is not None or 2 * from_crowd > len(items))


def _hold_out(targets: list[TrainingTarget]) -> tuple[list[TrainingTarget], list[tuple[Item, tuple[Span, ...]]]]:
    items = [target.item for target in targets]
    held = held_out_documents(items)
    references = zip(items, selection_references(items), strict=True) if held else ()
    selection = [(item, spans) for item, spans in references if item.document in held]
    return [target for target in targets if target.item.document not in held], selection
