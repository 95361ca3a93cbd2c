"""Our zip files against the standard library's reader and writer."""

import io
import zipfile

from hypothesis import example, given
from hypothesis import strategies as st

from site_builder.render.bundle import QUICK, SMALL
from site_builder.render.zip_file import zip_file

FIELDS = (
    *("filename", "date_time", "compress_type", "create_system", "create_version"),
    *("extract_version", "flag_bits", "external_attr", "CRC", "file_size", "extra", "comment"),
)


def described(data):
    with zipfile.ZipFile(io.BytesIO(data)) as archive:
        return [
            (*(getattr(member, name) for name in FIELDS), archive.read(member))
            for member in archive.infolist()
        ]


@given(
    st.dictionaries(st.text("ab.é漢", min_size=1), st.binary(), max_size=4),
    st.sampled_from([QUICK, SMALL]),
)
@example({"folder/long.py": bytes(range(256)) * 1000, "empty": b""}, QUICK)
def test_it_holds_what_zipfile_would_have_written(files, level):
    theirs = io.BytesIO()
    with zipfile.ZipFile(theirs, "w") as archive:
        for name, data in files.items():
            member = zipfile.ZipInfo(name)
            member.create_system, member.external_attr = 3, 0o100644 << 16
            archive.writestr(member, data, zipfile.ZIP_DEFLATED)
    assert described(zip_file(files, level)) == described(theirs.getvalue())
