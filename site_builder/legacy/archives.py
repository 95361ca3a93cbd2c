"""How earlier releases laid an archive out: what `init` wrote, and what their sites show."""

import contextlib
import re
import zipfile
from collections import Counter
from collections.abc import Collection, Iterator
from pathlib import Path

import msgspec

from site_builder.common.files import read_if_present, shown
from site_builder.model import Page

# The fingerprint of the builder's copy that release 1.0 wrote, which left no note of it.
COPY_1_0 = "a43e2f4a1c18ff246971d19e789bd0423f0c179e8a97da68d1dd2a978788a8f8"
# The SHA-256 of each release's workflow, without what `init` fills in.
OLD_WORKFLOWS = (
    "776da78c5969bdee4a264334164f9963c956ea923458ce34e12de9d253851482",  # 1.0
    "190c6b0c0a390c23b0e8c61e1f6c6da44c1f39c119db20e2dd4ac9434b57ae21",  # 1.1
)


def with_former_slugs(
    pages: dict[str, Page], stems: dict[Path, str], reserved: Collection[str]
) -> Iterator[Page]:
    """Note each page's address in release 1.0, where that was another, so that it redirects."""
    former = {shown(path): "-".join(re.findall(r"\w+", s.lower())) for path, s in stems.items()}
    uses = Counter([*former.values(), *pages, *reserved, ""])
    for page in pages.values():
        slug = former[page.path]
        yield msgspec.structs.replace(page, former_slug=slug) if uses[slug] == 1 else page


def looks_held(case: Path, is_from_folder: bool) -> bool:
    """Whether a case's folder in a site of release 1.0 shows its repair as held."""
    page = read_if_present(case / "index.html")
    if any(case.glob("*.sealed")) or b"Held in the member archive" in page:
        return True
    if is_from_folder:  # an imported record may have this key from the archive that it left
        with (
            contextlib.suppress(OSError, zipfile.BadZipFile),
            zipfile.ZipFile(case / f"{case.name}.zip") as bundle,
        ):
            records = {"case.json", "records.jsonl"}.intersection(bundle.namelist())
            return any(b'"member_only":' in bundle.read(name) for name in records)
    return False
