"""Which items each protocol trains, selects and tests on."""

from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

from crowdspan.corpus import Item
from crowdspan.errors import CrowdspanError
from crowdspan.formats import read


@dataclass(frozen=True)
class Fold:
    crowd: list[Item]
    gold: list[Item]  # the same training texts with expert labels, for the `gold` method alone
    dev: list[Item]
    test: list[Item]
    crowd_test: list[Item]  # the crowd's own answers to the test texts, where there are any
    # Ids in `gold` whose labels are one worker's answer, picked by an expert, and so are never given to --gold.
    picked: frozenset[str] = frozenset()


@dataclass(frozen=True)
class Protocol:
    encoder: str
    folds: list[Fold]
    # Test items that select in another fold count only in the figure on all items.
    selecting: frozenset[str] = frozenset()


def oei_two_fold(data: Path) -> Protocol:
    """Real crowd labels and the paper's test set, without the paper's training file."""
    folder = data / "oei"
    crowd, dev_crowd = read(folder / "test-crowd.json"), read(folder / "dev-crowd.json")
    reference = {item.id: item for name in ("test.json", "dev.json") for item in read(folder / name)}
    folds, picked = [], frozenset(item.id for item in dev_crowd)
    for parity in (0, 1):
        own = [item for item in crowd if int(item.id) % 2 == parity]
        other = [item for item in crowd if int(item.id) % 2 != parity]
        test = [reference[item.id] for item in other]
        tested = {item.text for item in (*other, *test)}
        rest = [item for position, item in enumerate(own) if position % 4]
        train = [item for item in (*rest, *dev_crowd) if item.text not in tested]
        dev = [reference[item.id] for item in own[::4]]
        folds.append(Fold(train, [reference[item.id] for item in train], dev, test, other, picked))
    return Protocol("google-bert/bert-base-chinese", folds, frozenset(item.id for fold in folds for item in fold.dev))


def oei_one_fold(data: Path) -> Protocol:
    """The first fold alone, for sweeps of settings. No other fold selects on its test items, so all count."""
    both = oei_two_fold(data)
    return Protocol(both.encoder, both.folds[:1])


def oei_paper(data: Path) -> Protocol:
    """Zhang et al.'s own split."""
    folder = data / "oei"
    if not (folder / "train-crowd.json").exists():
        raise CrowdspanError(f"{folder} has no train-crowd.json; fetch it with `crowdspan datasets get crowd-oei`")
    names = ("train-crowd", "train", "dev", "test", "test-crowd")
    return Protocol("google-bert/bert-base-chinese", [Fold(*(list(read(folder / f"{n}.json")) for n in names))])


def ner(data: Path) -> Protocol:
    """Mechanical Turk's CoNLL-2003 entities, tested on CoNLL-2003's own test set."""
    folder = data / "ner"
    gold = list(read([folder / "gold-val.jsonl", folder / "gold-test.jsonl"]))
    dev, test = (list(read(folder / f"conll03-{name}.bio")) for name in ("dev", "test"))
    return Protocol("google-bert/bert-base-cased", [Fold(list(read(folder / "crowd.jsonl")), gold, dev, test, [])])


PROTOCOLS: dict[str, Callable[[Path], Protocol]] = {
    "oei-two-fold": oei_two_fold,
    "oei-one-fold": oei_one_fold,
    "oei-paper": oei_paper,
    "ner": ner,
}
