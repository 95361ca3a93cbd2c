"""Which saved files the preview is told of."""

import threading
from contextlib import closing

from site_builder import Options
from site_builder.site.serve import saves


def test_a_hidden_data_file_counts_and_litter_does_not(tmp_path):
    shared = tmp_path / "content/cases/pages/shared"
    shared.mkdir(parents=True)
    stop = threading.Event()
    giving_up = threading.Timer(60, stop.set)
    giving_up.start()
    try:
        with closing(saves(Options(content=tmp_path / "content"), stop)) as bursts:
            assert next(bursts) is None
            (shared / ".DS_Store").write_text("left behind")
            (shared / ".rates").write_text("10")
            assert next(bursts) == {(shared / ".rates").resolve()}
    finally:
        giving_up.cancel()
