"""Ask before publishing a hidden file that release 1.1 and those before it left out."""

from collections.abc import Callable
from pathlib import Path

from site_builder.commands.archive import Archive
from site_builder.common.files import shown
from site_builder.load.screening import how_to_include
from site_builder.load.secrets import is_hidden
from site_builder.problems import ContentError, Problem

# Every site has this file now, so one without it is the work of an earlier release.
MARK_PATH = "assets/hidden-files.txt"
MARK_TEXT = b"The bundles of this site hold their projects' hidden files too.\n"


def _has_earlier_builder(content: Path) -> bool:
    """Whether the archive's workflow installs a copy of the builder that leaves them out."""
    loader = content.resolve().parent / ".builder/site_builder/load"
    return (loader / "text.py").exists() and not (loader / "secrets.py").exists()


def refuse_unasked(archive: Archive, last_site: Callable[[], set[str]] = set) -> None:
    """`last_site` gives the paths that the previous build wrote.

    This stops even a build that keeps going, whose new site would erase the evidence.
    """
    hidden = [
        (source, name, piece)
        for source in archive.sources + archive.set_aside
        for name, piece in source.pieces
        if is_hidden(name) and name not in source.include
    ]
    if hidden and not _has_earlier_builder(archive.content):
        paths = last_site()
        built = set() if MARK_PATH in paths else paths
        hidden = [each for each in hidden if f"cases/{each[0].first_id}/index.html" in built]
    if hidden:
        cause = "an earlier release left this hidden file out, and now it would be published"
        raise ContentError(
            *(
                Problem(shown(piece.path), cause, f"Move it out. {how_to_include(name)}")
                for _, name, piece in hidden
            )
        )
