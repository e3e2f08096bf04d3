import json
import re
import shlex
from pathlib import Path

import pytest

from crowdspan import write
from crowdspan.tagger import pretrained, settings

ROOT = Path(__file__).parents[2]


@pytest.mark.parametrize("page", ["README.md", "docs/tagger.md", "docs/python.md"])
def test_the_manuals_examples_run(page, cli, crowd, gold, encoder, small, tmp_path, monkeypatch):
    monkeypatch.setitem(pretrained._BY_SCRIPT, "Chinese", encoder)
    monkeypatch.setitem(settings.PRESETS, "auto", settings.Settings().changed(small))
    monkeypatch.chdir(tmp_path)
    write(crowd, "crowd.jsonl")
    write(gold, "gold.jsonl")
    Path("sentences.txt").write_text("".join(item.text + "\n" for item in gold), encoding="utf-8")

    for language, block in re.findall(r"```(sh|python)\n(.*?)```", (ROOT / page).read_text("utf-8"), re.DOTALL):
        if language == "python":
            exec(block, {})
        for line in block.splitlines() if language == "sh" else ():
            if line.startswith("crowdspan "):
                cli(*shlex.split(line, comments=True)[1:])

    assert json.loads(cli("evaluate", "found.jsonl", "gold.jsonl", "--json").out)["exact"]["f1"] > 0.9
