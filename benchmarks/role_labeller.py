"""Score a role labeller on the English Web Treebank, with the predicates given and end to end.

python benchmarks/role_labeller.py --data DIR --model MODEL [--split dev] [--keep FOLDER]
"""

import argparse
from pathlib import Path

from crowdspan import read, write
from crowdspan.srl.scoring import score_propositions
from crowdspan.workflows.srl_model import label_roles


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--data", type=Path, required=True)
    parser.add_argument("--model", type=Path, required=True)
    parser.add_argument("--split", choices=("dev", "test"), default="test")
    parser.add_argument("--keep", type=Path, help="a folder for the predictions")
    arguments = parser.parse_args()
    gold = read(arguments.data / "srl" / f"ewt-{arguments.split}.conll.gz")
    print("| predicates | argument P | R | F1 | predicate F1 | roleset accuracy |\n|---|---|---|---|---|---|")
    for name in ("given", "found"):
        predicted = label_roles(arguments.model, gold, find_predicates=name == "found")
        if arguments.keep:
            write(predicted, arguments.keep / f"ewt-{arguments.split}-{name}.jsonl")
        scores = score_propositions(predicted, gold)
        figures = (*scores.arguments.as_json().values(), scores.predicates.f1, scores.roleset_accuracy)
        print(f"| {name} | " + " | ".join(f"{figure:.3f}" for figure in figures) + " |", flush=True)


if __name__ == "__main__":
    main()
