"""Run a tagger protocol over methods and seeds, and rewrite the manual's tables from all recorded runs.

Finished runs are skipped and an interrupted one goes on from its checkpoint, so the same command can be repeated.
With no --methods it only writes the tables.
"""

import argparse
import logging
from itertools import product
from pathlib import Path

from benchmarks.taggers.protocols import PROTOCOLS
from benchmarks.taggers.runs import System, run
from benchmarks.taggers.tables import rewrite_tables
from crowdspan.cli.training_options import settings_from
from crowdspan.errors import CrowdspanError, notices
from crowdspan.tagger.settings import METHODS, PRESETS

ROOT = Path(__file__).parents[2]


def main() -> None:
    parser = argparse.ArgumentParser("python -m benchmarks.taggers", description=__doc__)
    parser.add_argument("--data", type=Path, default=Path("data"), help="the folder that holds oei/ and ner/")
    parser.add_argument("--protocol", choices=PROTOCOLS, default="oei-two-fold")
    parser.add_argument("--methods", nargs="+", choices=METHODS, default=[])
    parser.add_argument("--seeds", nargs="+", type=int, default=[0])
    parser.add_argument("--preset", choices=PRESETS, default="auto")
    parser.add_argument("--set", action="append", metavar="NAME=VALUE", help="change a setting, as in a sweep")
    parser.add_argument("--no-dev", action="store_true", help="select on held-out crowd items")
    parser.add_argument("--expert-share", type=float, default=0.0, help="of training items, given as --gold")
    parser.add_argument("--each-annotator", action="store_true", help="also predict as every annotator (slow)")
    parser.add_argument("--work", type=Path, default=ROOT / "build/taggers", help="for models and predictions")
    parser.add_argument("--results", type=Path, default=ROOT / "benchmarks/results/taggers")
    parser.add_argument("--page", type=Path, default=ROOT / "docs/benchmarks/taggers.md")
    options = parser.parse_args()
    logging.basicConfig(format="%(asctime)s %(message)s", datefmt="%X")
    notices.setLevel(logging.INFO)

    for seed, method in product(options.seeds, options.methods):
        system = System(
            method, options.preset, settings_from(options.set, None), not options.no_dev, options.expert_share
        )
        record = options.results / options.protocol / f"{system.name(seed)}.json"
        if not record.exists():
            work = options.work / options.protocol / system.name(seed)
            protocol = PROTOCOLS[options.protocol](options.data)
            run(protocol, system, seed, work, record, each_annotator=options.each_annotator)
    rewrite_tables(options.results, options.page)


if __name__ == "__main__":
    try:
        main()
    except CrowdspanError as error:
        raise SystemExit(f"error: {error}") from None
