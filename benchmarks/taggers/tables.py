"""The manual's tables, from the recorded runs."""

import json
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Sequence
from pathlib import Path
from statistics import median
from typing import Any

from benchmarks.taggers.runs import DECODERS, System
from crowdspan.metrics.scores import MEASURES, Score
from crowdspan.metrics.significance import paired_bootstrap, paired_t_test
from crowdspan.tagger.settings import METHODS

Run = dict[str, Any]
Systems = dict[tuple[str, str], list[Run]]
SEEDS_FOR_T_TEST = 5
_DEFAULT = ("auto", "auto")


def rewrite_tables(results: Path, page: Path) -> None:
    """Replace what stands between each protocol's two markers in `page`."""
    text = page.read_text(encoding="utf-8")
    for folder in sorted(results.iterdir()):
        opening, closing = f"<!-- {folder.name} -->", f"<!-- /{folder.name} -->"
        body = "\n\n".join(_tables(_systems(folder)))
        if opening not in text:
            text += f"\n## {folder.name}\n\n{opening}{closing}\n"
        text = f"{text.partition(opening)[0]}{opening}\n{body}\n{closing}{text.partition(closing)[2]}"
    page.write_text(text, encoding="utf-8")


def _systems(folder: Path) -> Systems:
    systems = defaultdict(list)
    for path in sorted(folder.glob("*.json")):
        run = json.loads(path.read_text())
        systems[run["system"]["method"], System(**run["system"]).variant].append(run)
    return dict(sorted(systems.items(), key=lambda pair: (METHODS.index(pair[0][0]), pair[0][1])))


def _tables(systems: Systems) -> Iterator[str]:
    yield _table(
        [
            "method",
            "preset",
            "seeds",
            "decoder",
            "P",
            "R",
            "exact F1",
            "proportional F1",
            "binary F1",
            "F1, all items",
            "p",
        ],
        (
            [
                *(f"`{name}`" for name in key),
                len(runs),
                decoder,
                *(_median(runs, "decoders", decoder, "exact", part) for part in ("precision", "recall")),
                *(_median(runs, "decoders", decoder, measure, "f1") for measure in MEASURES),
                _median(runs, "decoders", decoder, "all_items_f1"),
                _significance(runs, systems.get(_DEFAULT), decoder),
            ]
            for key, runs in systems.items()
            for decoder in DECODERS
        ),
    )
    first = next(iter(systems.values()))[0]
    for name, title in (("length", "span length"), ("count", "spans in the sentence")):
        groups = list(first["decoders"][DECODERS[0]][name])
        yield f"Exact F1 by {title}:"
        yield _by_system(systems, groups, lambda runs, g, n=name: _median(runs, "decoders", DECODERS[0], n, g))
    if first["against_the_crowd"]:
        yield "Against the crowd's own answers to the test sentences, by Viterbi:"
        yield _by_system(systems, ["precision", "recall", "f1"], lambda runs, p: _median(runs, "against_the_crowd", p))
    if imitating := {key: runs[0]["as_annotator"] for key, runs in systems.items() if runs[0]["as_annotator"]}:
        names = sorted({name for scores in imitating.values() for name in scores}, key=lambda name: (len(name), name))
        yield "Exact F1 against the experts with each annotator as the predictor, by Viterbi:"
        rows = ([name, *(_median([scores], name) for scores in imitating.values())] for name in names)
        yield _table(["annotator", *map(" ".join, imitating)], rows)
    done = {method for method, _ in systems}
    if missing := [f"`{method}`" for method in METHODS if method not in done]:
        yield f"Not run on this protocol: {', '.join(missing)}."


def _by_system(systems: Systems, columns: Sequence[str], cell: Callable[[list[Run], str], str]) -> str:
    rows = ([*(f"`{name}`" for name in key), *(cell(runs, c) for c in columns)] for key, runs in systems.items())
    return _table(["method", "preset", *columns], rows)


def _median(runs: Sequence[Run], *path: str) -> str:
    values: list[Any] = list(runs)
    for key in path:
        values = [value[key] for value in values if value.get(key) is not None]
    return f"{100 * median(values):.1f}" if values else ""


def _significance(runs: Sequence[Run], default: Sequence[Run] | None, decoder: str) -> str:
    """Against the default: a paired t-test over five shared seeds, or else a bootstrap over the median runs' items."""
    if default is None or runs is default:
        return ""
    ours, theirs = ({run["seed"]: run["decoders"][decoder] for run in side} for side in (runs, default))
    if len(seeds := sorted(ours.keys() & theirs.keys())) >= SEEDS_FOR_T_TEST:
        difference = paired_t_test(*([side[seed]["exact"]["f1"] for seed in seeds] for side in (ours, theirs)))
    else:
        difference = paired_bootstrap(*(_median_run_items(list(side.values())) for side in (ours, theirs)))
    return "" if difference is None else "<0.001" if difference.p_value < 0.001 else f"{difference.p_value:.3f}"


def _median_run_items(runs: list[Run]) -> list[Score]:
    middle = sorted(runs, key=lambda run: run["exact"]["f1"])[(len(runs) - 1) // 2]
    counts = (map(int, item.split(",")) for item in middle["items"].split())
    return [Score(right, predicted, right, reference) for right, predicted, reference in counts]


def _table(header: Sequence[str], rows: Iterable[Sequence[object]]) -> str:
    return "\n".join("| " + " | ".join(map(str, row)) + " |" for row in (header, ["---"] * len(header), *rows))
