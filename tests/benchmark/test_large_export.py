import gzip

import pytest

from site_builder import Options, build
from site_builder.benchmark import formats


@pytest.mark.parametrize(
    ("limit", "shared"), [("MOST_PLAIN_TASKS", False), ("MOST_PLAIN_PROJECT_BYTES", True)]
)
def test_a_large_archive_offers_its_tasks_gzipped(archive, monkeypatch, limit, shared):
    folder = archive.family()
    if shared:
        archive.write(folder / "shared/helper.py", "SIZE = 1\n")
    monkeypatch.setattr(formats, limit, 0)
    assert build(archive.public, Options(content=archive.content)).ok
    folder = archive.public / "export"
    assert b'"task_id":"T-001"' in gzip.decompress((folder / "tasks.jsonl.gz").read_bytes())
    assert 'href="tasks.jsonl.gz"' in (folder / "index.html").read_text(encoding="utf-8")
