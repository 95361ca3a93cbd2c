"""How work is divided between local processes."""

from driver import BROKEN
from hypothesis import given
from hypothesis import strategies as st

from site_builder import Options, build
from site_builder.work.pool import batches


@given(st.integers(0, 3000), st.integers(2, 9))
def test_batches_take_each_item_once_and_end_singly(count, jobs):
    items = list(range(count))
    taken = [items[batch] for batch in batches(count, jobs)]
    assert [item for batch in taken for item in batch] == items
    assert all(len(batch) == 1 for batch in taken[-jobs:])


def test_a_family_that_may_hang_is_started_first(archive):
    archive.family("early", "T-001", variants=1)
    looping = BROKEN.replace("    return", "    while size < 0:\n        pass\n    return")
    archive.family("late", "T-002", variants=1, broken=looping)
    staged = []

    def note_pages(done, total):
        staged.append(sorted(path.parent.name for path in archive.folder.rglob("case.json")))

    assert build(archive.public, Options(content=archive.content, jobs=1, progress=note_pages)).ok
    assert staged == [["T-002"], ["T-001", "T-002"]]
