import pytest

from tests.project.campaign import Campaign, postgres_schema


@pytest.fixture(params=["sqlite", "postgresql"])
def database(request, monkeypatch):
    if request.param == "sqlite":
        yield None
    else:
        with postgres_schema(monkeypatch) as address:
            yield address


@pytest.fixture
def start(tmp_path, database):
    """Start a campaign on each database in turn. Afterwards its running total must equal the sum of its tasks."""
    started = []

    def start(items=(), **settings):
        started.append(Campaign(tmp_path / "project", database, items, **settings))
        return started[-1]

    yield start
    for campaign in started:
        try:
            campaign.assert_books_balance()
        finally:
            campaign.store.close()
