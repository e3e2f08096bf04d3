import json
import zipfile

import pytest

from crowdspan import formats
from crowdspan.errors import CrowdspanError


def as_bytes(content):
    if isinstance(content, list):
        content = "".join(json.dumps(record) + "\n" for record in content)
    return content.encode() if isinstance(content, str) else content


@pytest.fixture
def file(tmp_path):
    """Write bytes, text, a list of JSON Lines records, or a dict of such things as a zip archive."""

    def write(name, content):
        path = tmp_path / name
        path.parent.mkdir(parents=True, exist_ok=True)
        if isinstance(content, dict):
            with zipfile.ZipFile(path, "w", zipfile.ZIP_DEFLATED) as archive:
                for member, inner in content.items():
                    archive.writestr(member, as_bytes(inner))
        else:
            path.write_bytes(as_bytes(content))
        return path

    return write


@pytest.fixture
def answers():
    """Read, and give the words of each voting answer by item and annotator."""

    def read(paths, **options):
        return {
            (item.id, answer.annotator): [f"{item.text[span.start : span.end]}/{span.label}" for span in answer.spans]
            for item in formats.read(paths, formats.ReadOptions(**options))
            for answer in item.answers()
        }

    return read


@pytest.fixture
def refusal():
    """The message with which reading fails."""

    def read(paths, **options):
        with pytest.raises(CrowdspanError) as caught:
            formats.read(paths, formats.ReadOptions(**options))
        return str(caught.value)

    return read
