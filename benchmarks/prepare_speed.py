"""How long `crowdspan prepare` takes without a filter: python benchmarks/prepare_speed.py --data DIR"""

import argparse
import json
import random
import re
import subprocess
import sys
import tempfile
import time
from pathlib import Path

from crowdspan import formats

DEBRIS = ("", "", " http://t.cn/A6abc123", "[加油]", " #今日话题#", "//@某位网友:转发微博")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--data", type=Path, required=True)
    parser.add_argument("--posts", type=int, default=100_000)
    arguments = parser.parse_args()
    texts = [item.text for item in formats.read(arguments.data / "oei" / "train.json")]
    clauses = [clause for text in texts for clause in re.findall(r"\w{4,}", text)]
    chance = random.Random(0)

    def post() -> str:
        sentences = ("，".join(chance.sample(clauses, 3)) + "。" for _ in range(2))
        return "".join(sentences) + chance.choice(DEBRIS)

    with tempfile.TemporaryDirectory() as folder:
        raw = Path(folder, "posts.txt")
        raw.write_text("\n".join(post() for _ in range(arguments.posts)), encoding="utf-8")
        command = [sys.executable, "-m", "crowdspan", "prepare", raw, "-o", Path(folder, "items.jsonl"), "--json"]
        started = time.perf_counter()
        counts = json.loads(subprocess.run(command, check=True, stdout=subprocess.PIPE).stdout)
        seconds = time.perf_counter() - started
    print("| posts | sentences | seconds |\n|---|---|---|")
    print(f"| {counts['posts']:,} | {counts['sentences']:,} | {seconds:.1f} |")


if __name__ == "__main__":
    main()
