"""How many generated role questions read well.

    python benchmarks/srl_questions.py --data DIR            # the published figures
    python benchmarks/srl_questions.py --data DIR --show     # every question with its verdict
    python benchmarks/srl_questions.py --data DIR --draw 8   # a fresh sample to judge

The verdicts in srl_questions.tsv are model-labelled. That file holds no text of the frames: each row names a role and
has a digest of the question that was judged, so that a question which has changed since is reported, not counted.
"""

import argparse
import csv
import hashlib
import random
from collections import Counter
from pathlib import Path

from scipy.stats import binomtest

from crowdspan import formats
from crowdspan.srl.frames import read_frames
from crowdspan.srl.questions import QuestionBook
from crowdspan.srl.roles import is_core

VERDICTS = Path(__file__).with_suffix(".tsv")
SIZE = 200


def question_for(book, roleset, label):
    return book.role_question(roleset, label, roleset.lemma.replace("_", " "))


def digest(question):
    return hashlib.sha256(question.encode()).hexdigest()[:8]


def draw(frames, data, seed):
    """Roles drawn evenly from the frames, and the numbered roles of predicates drawn evenly from running text."""
    generator = random.Random(seed)
    every = [(name, label) for name, roleset in frames.items() for label in roleset.roles]
    used = [item.annotations[0].roleset for item in formats.read(data / "srl" / "ewt-test.conll.gz") if item.predicate]
    asked = [(name, label) for name in used if name in frames for label in frames[name].roles if is_core(label)]
    return {"frames": generator.sample(every, SIZE), "text": generator.sample(asked, SIZE)}


def show(book, roleset, label, verdict):
    described = f"{roleset.id} ({roleset.name[:30]}) {label} {roleset.roles[label].description[:60]}"
    print(f"{verdict}\t{described}\t{question_for(book, roleset, label)}")


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--data", type=Path, required=True)
    parser.add_argument("--show", action="store_true")
    parser.add_argument("--draw", type=int, metavar="SEED")
    arguments = parser.parse_args()
    frames = read_frames(arguments.data / "srl" / "frames-3.1.tar.gz")
    book = QuestionBook(frames)
    if arguments.draw is not None:
        for sample, roles in draw(frames, arguments.data, arguments.draw).items():
            for number, (name, label) in enumerate(roles, 1):
                show(book, frames[name], label, f"{sample} {number}")
        return

    counts = {}
    with VERDICTS.open(encoding="utf-8") as table:
        for row in csv.DictReader(table, delimiter="\t"):
            roleset, label = frames[row["roleset"]], row["role"]
            verdict = row["verdict"] if row["digest"] == digest(question_for(book, roleset, label)) else "changed"
            counts.setdefault(row["sample"], Counter())[verdict] += 1
            if arguments.show:
                show(book, roleset, label, verdict)
    faults = ["awkward", "misleading", "fallback", "changed"]
    print(f"| sample | read well | 95% interval | {' | '.join(faults)} |\n|{'---|' * (3 + len(faults))}")
    for sample, count in counts.items():
        good, total = count["good"], count.total()
        low, high = binomtest(good, total).proportion_ci(method="wilson")
        rest = " | ".join(str(count[fault]) for fault in faults)
        print(f"| {sample} | {good} of {total} ({good / total:.1%}) | {low:.0%} to {high:.0%} | {rest} |")
    questions = [question_for(book, roleset, label) for roleset in frames.values() for label in roleset.roles]
    plain = sum(question.startswith("For “") for question in questions)
    print(f"\n{plain:,} of all {len(questions):,} roles ({plain / len(questions):.1%}) get the plain fallback.")


if __name__ == "__main__":
    main()
