import os
import subprocess
import sys

import pytest


def test_ray_gives_the_same_spans_and_a_bad_file_costs_only_itself(cli, model, gold, tmp_path):
    pytest.importorskip("ray.data")
    posts, found = tmp_path / "posts", tmp_path / "found"
    (posts / "more").mkdir(parents=True)
    for name, items in (("a.txt", gold[:20]), ("more/b.txt", gold[20:40])):
        (posts / name).write_text("".join(item.text + "\n" for item in items), encoding="utf-8")
    (posts / "bad.jsonl").write_text('{"text": "好吃"}\n{"text": \n', encoding="utf-8")
    # Ray stays on loopback, and with a cluster file at home it does not ask the network which cloud this is.
    (tmp_path / "ray_bootstrap_config.yaml").write_text("max_workers: 0\n")
    local = {"HOME": str(tmp_path), "RAY_ENABLE_WINDOWS_OR_OSX_CLUSTER": "0", "RAY_USAGE_STATS_ENABLED": "0"}
    command = [sys.executable, "-m", "crowdspan", "predict", model, posts, "-o", found, "--ray", "local"]
    done = subprocess.run(command, env=os.environ | local, capture_output=True, text=True, timeout=400, check=False)

    assert done.returncode == 1
    assert "1 of 3 files failed" in done.stderr
    assert "bad.jsonl" in done.stderr.splitlines()[-1]
    for name in ("a.txt", "more/b.txt"):
        cli("predict", model, posts / name, "-o", tmp_path / "alone.jsonl")
        assert (found / f"{name}.jsonl").read_text() == (tmp_path / "alone.jsonl").read_text()
        assert '"POS"' in (found / f"{name}.jsonl").read_text()
    (posts / "bad.jsonl").unlink()
    assert "Tagged 0 files" in cli("predict", model, posts, "-o", found, "--ray", "local", "--resume").err
