"""Run `crowdspan predict` on long files, for its pace and peak memory, and kill and resume the first run.

python -m benchmarks.taggers.prediction_scale --data DIR --model MODEL --sentences 10000 100000

The lines are OEI's training sentences, over and over. Nothing remembers a text, so repeats cost what new ones do.
"""

import argparse
import json
import os
import subprocess
import sys
import tempfile
import time
from itertools import cycle, islice
from pathlib import Path

from crowdspan import read


def start(model: Path, source: Path, output: Path, *options: str) -> subprocess.Popen[bytes]:
    return subprocess.Popen([sys.executable, "-m", "crowdspan", "predict", model, source, "-o", output, *options])


def measured(model: Path, source: Path, output: Path) -> tuple[float, float]:
    """The whole command's seconds, and its peak memory in GB."""
    started = time.perf_counter()
    _, status, usage = os.wait4(start(model, source, output).pid, 0)
    if status:
        raise SystemExit("predict failed")
    return time.perf_counter() - started, usage.ru_maxrss / 1e6


def resumes_alike(model: Path, source: Path, whole: Path) -> bool:
    """Whether a run that is killed halfway, and resumed, writes the same bytes."""
    output = whole.with_name("resumed.jsonl")
    journal, process = Path(f"{output}.partial"), start(model, source, output)
    while process.poll() is None and not (journal.exists() and 2 * journal.stat().st_size > whole.stat().st_size):
        time.sleep(0.01)
    process.kill()
    if process.wait() == 0:
        raise SystemExit("the run ended before it could be killed; give more sentences")
    return start(model, source, output, "--resume").wait() == 0 and output.read_bytes() == whole.read_bytes()


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--data", type=Path, required=True)
    parser.add_argument("--model", type=Path, required=True)
    parser.add_argument("--sentences", type=int, nargs="+", default=[10_000, 100_000])
    parser.add_argument("--no-kill", action="store_true", help="leave out the killed and resumed run")
    arguments = parser.parse_args()
    texts = [" ".join(item.text.splitlines()) for item in read(arguments.data / "oei/train.json")]

    print(
        "| sentences | seconds | sentences a second | peak memory | in order | killed and resumed |\n"
        + "|---" * 6
        + "|"
    )
    for position, count in enumerate(arguments.sentences):
        with tempfile.TemporaryDirectory() as folder:
            source, output = Path(folder, "posts.txt"), Path(folder, "found.jsonl")
            source.write_text("".join(text + "\n" for text in islice(cycle(texts), count)), encoding="utf-8")
            seconds, memory = measured(arguments.model, source, output)
            with output.open("rb") as lines:
                in_order = [json.loads(line)["text"] for line in lines] == list(islice(cycle(texts), count))
            resumed = ""
            if not position and not arguments.no_kill:
                resumed = "the same file" if resumes_alike(arguments.model, source, output) else "DIFFERENT"
        figures = f"{count:,} | {seconds:.0f} | {count / seconds:.1f} | {memory:.2f} GB"
        print(f"| {figures} | {'yes' if in_order else 'NO'} | {resumed} |", flush=True)


if __name__ == "__main__":
    main()
