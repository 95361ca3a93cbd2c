"""A bundle is a plain zip file whose bytes depend only on its content."""

import io
import zipfile

from hypothesis import example, given
from hypothesis import strategies as st

from site_builder.render.records import QUICK, SMALL, zipped


@given(
    st.dictionaries(st.text("ab.é漢", min_size=1), st.binary(), max_size=4),
    st.sampled_from([QUICK, SMALL]),
)
@example({"folder/long.py": bytes(range(256)) * 1000, "empty": b""}, QUICK)
def test_it_holds_its_files_and_no_clock(files, level):
    with zipfile.ZipFile(io.BytesIO(zipped(files, level))) as archive:
        *members, sums = archive.infolist()
        assert {member.filename: archive.read(member) for member in members} == files
    assert sums.filename == "SHA256SUMS"
    for member in (*members, sums):
        assert (member.date_time, member.external_attr >> 16) == ((1980, 1, 1, 0, 0, 0), 0o100644)
        assert (member.create_system, member.compress_type) == (3, zipfile.ZIP_DEFLATED)
