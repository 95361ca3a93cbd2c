import gzip
import lzma

import pytest

from site_builder import Options, build
from site_builder.benchmark import formats


@pytest.mark.parametrize(
    ("limit", "file", "module"),
    [
        ("MOST_PLAIN_TASKS", "tasks.jsonl.gz", gzip),
        ("MOST_PLAIN_PROJECT_BYTES", "tasks.jsonl.xz", lzma),
    ],
)
def test_a_large_archive_offers_its_tasks_compressed(archive, monkeypatch, limit, file, module):
    folder = archive.family()
    if module is lzma:
        archive.write(folder / "shared/helper.py", "SIZE = 1\n")
    monkeypatch.setattr(formats, limit, 0)
    assert build(archive.public, Options(content=archive.content)).ok
    folder = archive.public / "export"
    assert b'"task_id":"T-001"' in module.decompress((folder / file).read_bytes())
    assert f'href="{file}"' in (folder / "index.html").read_text(encoding="utf-8")
    assert f"path: {file}\n" in (folder / "README.md").read_text(encoding="utf-8")
