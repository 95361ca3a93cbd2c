"""Check the files of a project that its pages link to."""

from pathlib import Path

from site_builder.commands.verify.published_files import published_bytes
from site_builder.commands.verify.records import Verified
from site_builder.commands.verify.verification import Verification
from site_builder.common.files import shown
from site_builder.load.text import is_litter
from site_builder.problems import refuse
from site_builder.render.listing_view import FILES, linked_files


def check_linked_files(verification: Verification, folder: Path, cases: list[Verified]) -> None:
    """Compare a case's files/ with its bundle. Only a family's first case may have any."""
    own = next((each.case for each in cases if each.record["id"] == folder.name), None)
    if not own:
        return
    wanted: dict[str, bytes] = {}
    for each in cases if own.bundled_files and (own.about.variant or 1) == 1 else ():
        wanted |= linked_files(each.case)
    found = (path for path in (folder / FILES, *(folder / FILES).rglob("*")) if path.is_file())
    present = {path.relative_to(folder).as_posix() for path in found if not is_litter(path.name)}
    for name in sorted(present | wanted.keys()):
        with verification.step(folder.name):
            if published_bytes(folder / name) != wanted.get(name):
                raise refuse(shown(folder / name), "this file is not the bundle's")
