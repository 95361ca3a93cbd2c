"""Read a zip file into memory, refusing odd paths and huge expansions. Nothing is extracted."""

import contextlib
import hashlib
import io
import itertools
import posixpath
import re
import unicodedata
import zipfile
import zlib

from site_builder.common import limits
from site_builder.load.file_names import is_tree
from site_builder.load.secrets import is_hidden, is_litter
from site_builder.load.walk import fold
from site_builder.problems import ContentError, refuse

ODD_PATH = re.compile(r"^$|^/|^[A-Za-z]:|\\|(^|/)\.\.(/|$)|[\x00-\x1f]")
CHECKSUMS = "SHA256SUMS"
LINK_MODE = 0o12
UTF_8_FLAG = 0x800


def is_zip(data: bytes) -> bool:
    return data[:4] in (b"PK\3\4", b"PK\5\6")


def unwrapped(files: dict[str, bytes]) -> dict[str, bytes]:
    """A bundle's files, without the top folder that they gain if it is unpacked and zipped."""
    sums = min((name for name in files if name.endswith(CHECKSUMS)), key=len, default="")
    folder = sums.removesuffix(CHECKSUMS)
    return {name.removeprefix(folder): data for name, data in files.items()}


def checksum_faults(files: dict[str, bytes]) -> list[str]:
    lines = [line.decode(errors="replace") for line in files[CHECKSUMS].splitlines()]
    listed = {posixpath.normpath(line[66:]): line[:64] for line in lines if line.strip()}
    return [
        f"{name} does not agree with {CHECKSUMS}" if name in files else f"{name} is missing"
        for name in sorted({*files, *listed} - {CHECKSUMS})
        if name not in files or listed.get(name) != hashlib.sha256(files[name]).hexdigest()
    ]


def _name_of(entry: zipfile.ZipInfo) -> str:
    """Many zip tools write UTF-8 unannounced, macOS splits accents, and Windows has backslashes."""
    name = entry.orig_filename.replace("\\", "/")
    if not entry.flag_bits & UTF_8_FLAG:
        with contextlib.suppress(UnicodeError):
            name = name.encode("cp437").decode()
    return unicodedata.normalize("NFC", name)


def _is_passed_over(parts: list[str]) -> bool:
    """As in a family's folder, a hidden file is data only inside a stage, shared/ or tests/."""
    above_tree = itertools.takewhile(lambda part: not is_tree(part), parts)
    return is_litter("/".join(parts)) or any(map(is_hidden, above_tree))


def read_bundle(data: bytes, path: str) -> dict[str, bytes]:
    def refusal(cause: str) -> ContentError:
        return refuse(path, f"the bundle is refused: {cause}", "Download it again from its site.")

    try:
        if data.count(b"PK\1\2") > limits.BUNDLE_FILES:
            raise refusal(f"it has over {limits.BUNDLE_FILES:,} files")
        with zipfile.ZipFile(io.BytesIO(data)) as archive:
            entries, seen = archive.infolist(), set()
            if sum(entry.file_size for entry in entries) > limits.BUNDLE_BYTES:
                raise refusal(
                    f"it expands past the limit of {limits.BUNDLE_BYTES // limits.MIB} MiB"
                )
            for entry in entries:
                name = _name_of(entry)
                if (
                    ODD_PATH.search(name)
                    or entry.external_attr >> 28 == LINK_MODE
                    or fold(name) in seen
                ):
                    raise refusal(
                        f"the path {name!r} leads outside it, is a link, or is there twice"
                    )
                if entry.compress_type not in (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED):
                    raise refusal(
                        f"{name!r} is not stored or deflated, so its expansion has no bound"
                    )
                seen.add(fold(name))
            files = {}
            for entry in entries:
                name = _name_of(entry)
                parts = [part for part in name.split("/") if part not in ("", ".")]
                if not name.endswith("/") and not _is_passed_over(parts):
                    with archive.open(entry) as member:  # a bounded read, in case the size is a lie
                        files["/".join(parts)] = member.read(entry.file_size + 1)
            return files
    except (zipfile.BadZipFile, zlib.error, EOFError, RuntimeError, ValueError, OSError) as error:
        raise refusal(f"it is damaged, cut off or encrypted ({error})") from None
