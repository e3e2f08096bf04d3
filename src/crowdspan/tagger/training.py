"""From annotated items to a stored tagger."""

from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

import torch

from crowdspan.corpus import Item, Span
from crowdspan.errors import CrowdspanError, counted, notices
from crowdspan.metrics.matching import reference_answer
from crowdspan.tagger.course import TaggerCourse
from crowdspan.tagger.hardware import Hardware
from crowdspan.tagger.lessons import CONDITION, Lesson, best_guesses, lessons_for
from crowdspan.tagger.model import KIND, Description, Tagger, text_hash
from crowdspan.tagger.pieces import Splitter
from crowdspan.tagger.pretrained import Pretrained, encoder_for, load_pretrained
from crowdspan.tagger.settings import Settings
from crowdspan.tagger.trainer import Trainer

_HELD_OUT_SHARE = 0.1
_MOST_HELD_OUT = 1000
# A smaller selection set is mostly noise, and its items are better spent on training.
_FEWEST_HELD_OUT = 20
_RANGE_SAMPLES = 100
# Soft targets keep the crowd's doubt, so experts' selection sets choose low cut-offs: 0.2 to 0.325 so far.
_SOFT_TARGET_CUTOFF = 0.25


def train_tagger(
    items: Sequence[Item],
    folder: Path,
    *,
    method: str,
    settings: Settings,
    hardware: Hardware,
    encoder: str | None = None,
    dev: Sequence[Item] | None = None,
    seed: int = 0,
    resume: bool = False,
) -> Tagger:
    """Train on items that each have an answer, and store the best epoch's model in `folder`."""
    lessons = lessons_for(method, items)
    selection: list[tuple[Item, tuple[Span, ...]]] = []
    if dev is not None:
        selection = [(item, answer.spans) for item in dev if (answer := reference_answer(item))]
    elif _needs_no_selection(items, method, settings):
        notices.info("No --dev, so every item trains, and the last epoch is kept")
    else:
        lessons, selection = _hold_out(lessons)
    pretrained = load_pretrained(encoder or encoder_for(item.text for item in items))
    description = describe(lessons, method, settings, pretrained)
    leaked = [item for item in items if item.expert_answer or method == "silver"] + list(dev or ())
    description = replace(description, reference_texts=sorted({text_hash(item.text) for item in leaked}))

    torch.manual_seed(seed)
    tagger = Tagger(description, pretrained, hardware)
    notices.info("Training method %s on %s, on %s", method, counted(len(lessons), "item"), hardware)
    trainer = Trainer(TaggerCourse(tagger, lessons, selection), settings, hardware, seed=seed)
    facts = (description, pretrained.signature, seed, *items, *selection)
    history = trainer.run(folder, KIND, facts, resume=resume)

    is_fixed = not selection and _needs_no_selection(items, method, settings)
    tagger.description = replace(description, cutoff=_SOFT_TARGET_CUTOFF if is_fixed else history.cutoff)
    if trainer.ranks.leads:
        selected_on = ("held-out items" if dev is None else "dev") if selection else "nothing"
        record = {"items": len(lessons), "seed": seed, "selected_on": selected_on}
        samples = items[:: max(len(items) // _RANGE_SAMPLES, 1)]
        tagger.save(folder, {**record, "collapses": history.collapses, "epochs": history.epochs}, samples)
        notices.info("Saved to %s: %s, cut-off %.3g", folder, history.best, tagger.description.cutoff)
    return tagger


def describe(lessons: Sequence[Lesson], method: str, settings: Settings, pretrained: Pretrained) -> Description:
    """The shape of the tagger that these lessons call for."""
    views = [view for lesson in lessons for view in lesson.views]
    labels = sorted({span.label for view in views for _, spans in view.answers for span in spans})
    if not labels:
        raise CrowdspanError("the training answers hold no span, so there is nothing to learn; check the input")
    has_expert = any(view.expert for view in views) and not all(view.expert for view in views)
    splitter = Splitter.suited_to([lesson.item for lesson in lessons], pretrained.tokenizer, pretrained.max_pieces)
    if splitter.by_character:
        notices.info("Many spans begin or end inside a word, so the model tags characters")
    return Description(
        labels=labels,
        method=method,
        condition=CONDITION.get(method, "concat" if has_expert else "none"),
        annotators=sorted({view.annotator for view in views if view.annotator is not None}),
        has_expert=has_expert,
        window=splitter.window,
        by_character=splitter.by_character,
        settings=settings,
    )


def _needs_no_selection(items: Sequence[Item], method: str, settings: Settings) -> bool:
    """With soft targets and a falling rate the last epoch is about the best, and a consensus is a poor judge of it."""
    from_crowd = sum(bool(item.answers("crowd")) and not item.expert_answer for item in items)
    return method == "auto" and settings.schedule == "linear" and 2 * from_crowd > len(items)


def held_out_documents(items: Sequence[Item]) -> set[str]:
    """About a tenth of the items, in whole documents, whatever their order; none from a very small corpus."""
    wanted = min(_HELD_OUT_SHARE * len(items), _MOST_HELD_OUT)
    sizes: dict[str, int] = {}
    for item in items:
        sizes[item.document] = sizes.get(item.document, 0) + 1
    held, count = set(), 0
    for document in sorted(sizes, key=text_hash):
        if count < wanted and count + sizes[document] <= 2 * wanted:
            held.add(document)
            count += sizes[document]
    if count < _FEWEST_HELD_OUT:
        notices.warning("too few items or documents to hold any out, so the last epoch is kept; --dev would choose one")
        return set()
    notices.info("No --dev, so %s are held out to choose the epoch and the cut-off", counted(count, "item"))
    return held


def _hold_out(lessons: list[Lesson]) -> tuple[list[Lesson], list[tuple[Item, tuple[Span, ...]]]]:
    items = [lesson.item for lesson in lessons]
    held = held_out_documents(items)
    guesses = zip(items, best_guesses(items), strict=True) if held else ()
    selection = [(item, guess) for item, guess in guesses if item.document in held]
    return [lesson for lesson in lessons if lesson.item.document not in held], selection
