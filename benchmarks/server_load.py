"""Save-and-next latency with many workers answering once a second, while a lead watches the dashboard."""

import argparse
import asyncio
import random
import tempfile
import time
from collections import Counter
from pathlib import Path

import numpy as np
from served import Client, Refused, Server, make_project, numbered_sentences, print_table, tokens

from crowdspan import formats
from crowdspan.workflows import project

REDUNDANCY = 3


async def work(client, task, begin, seconds, latencies, handed_out, errors):
    for second in range(seconds):
        handed_out[task["prompt"]["text"]] += 1
        await asyncio.sleep(begin + second - time.monotonic())
        start = random.randrange(3)
        answer = {"spans": [{"start": start, "end": start + 2, "label": random.choice(["POS", "NEG"])}]}
        try:
            saved = await client.call("PUT", f"worker/tasks/{task['id']}", {"revision": 0, "answer": answer})
        except (Refused, ConnectionError) as error:
            errors.append(error)
            return
        # From when it was due, so that a stall counts against every request that it delayed.
        latencies.append(time.monotonic() - begin - second)
        task = saved["screen"]["task"]
    handed_out[task["prompt"]["text"]] += 1


async def watch(client, path, pause):
    while True:
        await asyncio.sleep(pause)
        await client.call("GET", path)


async def load(server, workers, lead, seconds):
    clients = [Client(server, token) for token in workers]
    screens = [await client.call("POST", "worker/advance", {"leaving": "guideline"}) for client in clients]
    latencies, handed_out, errors = [], Counter(), []
    pages = (("lead/overview", 5), ("lead/quality", 15))
    dashboard = [asyncio.create_task(watch(Client(server, lead), path, pause)) for path, pause in pages]
    cpu, begin = server.cpu_seconds(), time.monotonic() + 1
    await asyncio.gather(
        *(
            work(client, screen["task"], begin + random.random(), seconds, latencies, handed_out, errors)
            for client, screen in zip(clients, screens, strict=True)
        )
    )
    cpu = server.cpu_seconds() - cpu
    errors += [page.exception() for page in dashboard if page.done()]
    for page in dashboard:
        page.cancel()
    return latencies, handed_out, errors, cpu


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--data", type=Path, required=True)
    parser.add_argument("--items", type=int, default=100_000)
    parser.add_argument("--workers", type=int, default=200)
    parser.add_argument("--seconds", type=int, default=60)
    parser.add_argument("--database", help="an empty PostgreSQL database, in place of SQLite")
    parser.add_argument("--processes", default="1")
    options = parser.parse_args()
    random.seed(0)
    with tempfile.TemporaryDirectory() as scratch:
        folder = Path(scratch, "project")
        items = numbered_sentences(options.data, options.items)
        make_project(folder, items, database=options.database, labels=("POS", "NEG"))
        del items
        workers = tokens(folder, "worker", [f"w{n}" for n in range(options.workers)])
        with Server(folder, "--processes", options.processes) as server:
            measured = load(server, workers, *tokens(folder, "lead", ["lead"]), options.seconds)
            latencies, handed_out, errors, cpu = asyncio.run(measured)
        project.export(folder, Path(scratch, "export.jsonl"))
        exported = formats.read(Path(scratch, "export.jsonl"))
    done = Counter(len({answer.annotator for answer in item.answers()}) for item in exported if item.route == "done")
    stored = sum(len(item.answers()) for item in exported)
    figures = {
        "database": f"PostgreSQL, {options.processes} processes" if options.database else "SQLite",
        "saved": f"{len(latencies):,}",
        "stored": f"{stored:,}",
        "errors": len(errors),
        **{f"p{q} ms": f"{1000 * np.percentile(latencies, q):.1f}" for q in (50, 95, 99)},
        "server CPU ms a save": f"{1000 * cpu / len(latencies):.2f}",
        "items done": f"{done.total():,}",
        f"with exactly {REDUNDANCY} workers": f"{done[REDUNDANCY]:,}",
        "handed out too often": sum(count > REDUNDANCY for count in handed_out.values()),
    }
    print_table(figures, [figures.values()])
    if errors:
        raise SystemExit(f"the first error: {errors[0]}")


if __name__ == "__main__":
    main()
