import gzip

from site_builder import Options, build
from site_builder.benchmark import formats


def test_a_large_archive_offers_its_tasks_gzipped(archive, monkeypatch):
    archive.family()
    monkeypatch.setattr(formats, "MOST_PLAIN_TASKS", 0)
    assert build(archive.public, Options(content=archive.content)).ok
    folder = archive.public / "export"
    assert b'"task_id":"T-001"' in gzip.decompress((folder / "tasks.jsonl.gz").read_bytes())
    assert 'href="tasks.jsonl.gz"' in (folder / "index.html").read_text(encoding="utf-8")
