import os
from dataclasses import dataclass
from pathlib import Path

import pytest
from hypothesis import settings

settings.register_profile("seeded", derandomize=True, deadline=None, max_examples=50, database=None)
settings.load_profile("seeded")

SHARED = Path(os.environ.get("CROWDSPAN_SHARED", Path(__file__).parents[2] / "shared"))


@pytest.fixture(scope="session")
def shared():
    """The folder of real corpora and sample files, which is not part of the repository."""
    if not (SHARED / "data").is_dir():
        pytest.skip("needs the real corpora; set CROWDSPAN_SHARED to the folder that holds data/")
    return SHARED


@dataclass
class Outcome:
    code: int
    out: str
    err: str


@pytest.fixture
def cli(capsys):
    """Run the command line in this process, and fail unless it exits with `code`."""
    from crowdspan.cli.app import main

    def run(*arguments, code=0):
        capsys.readouterr()
        with pytest.raises(SystemExit) as stopped:
            main([str(argument) for argument in arguments])
        outcome = Outcome(stopped.value.code or 0, *capsys.readouterr())
        assert outcome.code == code, outcome.err
        return outcome

    return run


@pytest.hookimpl(wrapper=True)
def pytest_runtest_makereport(item):
    """Under CROWDSPAN_NO_SKIPS only the real corpora, which cannot be installed, are an excuse for skipping."""
    report = yield
    if report.skipped and os.environ.get("CROWDSPAN_NO_SKIPS") and "CROWDSPAN_SHARED" not in str(report.longrepr):
        report.outcome = "failed"
    return report
