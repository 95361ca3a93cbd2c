"""How work is divided between local processes."""

from hypothesis import given
from hypothesis import strategies as st

from site_builder.work.pool import batches


@given(st.integers(0, 3000), st.integers(2, 9))
def test_batches_take_each_item_once_and_end_singly(count, jobs):
    items = list(range(count))
    taken = [items[batch] for batch in batches(count, jobs)]
    assert [item for batch in taken for item in batch] == items
    assert all(len(batch) == 1 for batch in taken[-jobs:])
