"""From a corpus of propositions to a stored labeller."""

from collections.abc import Sequence

import torch

from crowdspan.corpus import Item
from crowdspan.errors import CrowdspanError, counted, notices, some_of
from crowdspan.propositions import roleset_of
from crowdspan.srl.frames import Frames
from crowdspan.srl.labeller.model import Labeller, LabellerConfig
from crowdspan.srl.labeller.objective import RoleObjective, argument_pieces
from crowdspan.srl.labeller.senses import SenseInventory
from crowdspan.srl.labeller.sentences import Sentence, read_sentences
from crowdspan.tagger.hardware import choose_hardware
from crowdspan.tagger.network.pretrained import load_pretrained
from crowdspan.tagger.settings import TrainingRun
from crowdspan.tagger.training.first_defaults import encoder_of
from crowdspan.tagger.training.selection import held_out_documents
from crowdspan.tagger.training.trainer import Trainer


def train_labeller(items: Sequence[Item], dev: Sequence[Item] | None, frames: Frames, run: TrainingRun) -> None:
    """Train on labelled items, and store the best epoch's model."""
    hardware = choose_hardware(run.device, run.precision)
    if dev is None:
        held = held_out_documents(items)
        items, dev = [i for i in items if i.document not in held], [i for i in items if i.document in held]
    labels = sorted({span.label for item in items for span in argument_pieces(item)})
    if not labels:
        raise CrowdspanError("the corpus marks no argument, so there is nothing to learn; check the input")
    pretrained = load_pretrained(encoder_of(run, items))
    # A predicate sees only its own window, so windows are as long as the encoder allows.
    tokenizer = pretrained.window_tokenizer(pretrained.max_pieces)
    sentences = read_sentences(items, tokenizer)
    arguments = next(item.arguments for item in items if item.predicate)
    config = LabellerConfig(labels=labels, arguments=arguments, window=tokenizer.window, settings=run.settings)

    torch.manual_seed(run.seed)
    labeller = Labeller(config, _sense_inventory(sentences, frames), pretrained, hardware)
    predicates = counted(sum(item.predicate is not None for item in items), "predicate")
    notices.info("Training on %s in %s, on %s", predicates, counted(len(sentences), "sentence"), hardware)
    Trainer(labeller, RoleObjective(labeller, sentences, read_sentences(dev, tokenizer)), run).fit(
        (labeller.senses.by_word, *items, *dev),
        lambda record: labeller.save(run.folder, {"sentences": len(sentences), **record}),
    )


def _sense_inventory(sentences: Sequence[Sentence], frames: Frames) -> SenseInventory:
    uses = [
        (sentence.words[position], roleset)
        for sentence in sentences
        for position, item in sentence.predicates().items()
        if (roleset := roleset_of(item))
    ]
    # PropBank marks light verbs as .LV, which its older frames do not list.
    unknown = [roleset for _, roleset in uses if roleset not in frames and not roleset.endswith(".LV")]
    if 2 * len(unknown) > len(uses):
        raise CrowdspanError(
            f"the frames lack most of the corpus's rolesets ({some_of(sorted(set(unknown)))}); "
            "give the release that its labels follow"
        )
    if unknown:
        notices.warning(
            "the frames lack the roleset of %s (%s); their arguments are learned, and those rolesets are not",
            counted(len(unknown), "predicate"),
            some_of(sorted(set(unknown))),
        )
    left_out = set(unknown)
    return SenseInventory.build(frames, (use for use in uses if use[1] not in left_out))
