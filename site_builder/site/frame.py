"""What surrounds the cases: templates, standing pages, styles, scripts and static files."""

import difflib
import json
import os
from collections.abc import Iterator
from datetime import UTC, datetime
from functools import cache
from pathlib import Path

import msgspec
import xxhash

from site_builder.archive import Archive
from site_builder.browser import shipping
from site_builder.common import limits
from site_builder.common.files import read_if_present, shown
from site_builder.content.site_files import RESERVED, files_below, find, load_pages, static_files
from site_builder.content.source import Source, load_family
from site_builder.content.structured import line_of
from site_builder.content.text import decode, opened, read_bytes, read_file
from site_builder.members.holding import HOLDING_PATH, Holding
from site_builder.members.roster import KEYRING_PATH, Access, Roster
from site_builder.model import File, Role
from site_builder.options import Report
from site_builder.problems import ContentError, Problem, UsageError, collecting
from site_builder.render.page_libraries import LIBRARIES, Library, addresses
from site_builder.render.theme import Theme
from site_builder.version import TEMPLATES

STATIC_BYTES = 100 * limits.MIB
RESERVED_FILES = {"404.html", "archive.json", "feed.xml", "index.html", "sitemap.xml"}


def _fixed_time() -> str | None:
    epoch = os.environ.get("SOURCE_DATE_EPOCH")
    if not epoch:
        return None
    try:
        return datetime.fromtimestamp(int(epoch), UTC).isoformat()
    except (ValueError, OverflowError, OSError):
        raise UsageError(f"SOURCE_DATE_EPOCH is {epoch!r}, and not seconds since 1970.") from None


def template_folders(content: Path) -> list[Path]:
    """An archive's own templates lie beside its content folder, or in it. The later one wins."""
    folders = [Path(os.path.abspath(content)).parent / "templates", find(content, "templates")]
    return [
        folder
        for folder in folders
        if folder and folder.is_dir() and folder.resolve() != TEMPLATES.resolve()
    ]


@cache
def _browser_python() -> bytes:
    return json.dumps(shipping.sources()).encode()


class Frame:
    """`copied` has each file that is published as it is, by its path in the site."""

    def __init__(self, archive: Archive, report: Report) -> None:
        self.archive, self.problems = archive, report.problems
        self.pages = load_pages(archive.content, self.problems)
        self.copied = {
            f"assets/{path.name}": path for path in sorted((TEMPLATES / "assets").glob("[!._]*.*"))
        }
        overrides = self._read_overrides()
        self._add_static_files()
        for library in LIBRARIES:
            self._add_local_copy(library)
        self._check_copied()
        self._check_logo()
        menu = tuple((page.slug, page.title) for page in self.pages)
        self.access = self._access(report)
        self.theme = Theme(
            archive.site,
            overrides,
            menu,
            "assets/custom.css" in self.copied,
            _fixed_time(),
            assets_version=self._assets_version(),
            sign_in=bool(self.access) and any(map(self._has_held_repair, archive.sources)),
        )

    def _assets_version(self) -> str:
        """A hash for the assets' addresses, so that no browser pairs a new page with old ones."""
        digest = xxhash.xxh3_64(_browser_python())
        for name, path in sorted(self.copied.items()):
            if name.startswith("assets/") or name == self.archive.site.logo:
                digest.update(name.encode(errors="replace") + read_if_present(path))
        return digest.hexdigest()[:8]

    def _has_held_repair(self, source: Source) -> bool:
        if not source.held:
            return False
        try:
            plans = load_family(source.read(), self.archive.site).plans
        except ContentError:
            return False  # the work on that family reports it
        return any(stage.role is Role.REPAIR for plan in plans for stage in plan.stages.values())

    def _read_overrides(self) -> tuple[tuple[str, File], ...]:
        """The archive's own templates. Its assets are copied instead."""
        overrides = {}
        for folder in template_folders(self.archive.content):
            for name, path in files_below(folder, self.problems):
                if name.startswith("assets/"):
                    self.copied[name] = path
                    continue
                with collecting(self.problems):
                    data, ours = read_bytes(path), TEMPLATES / name
                    if not ours.is_file() or ours.read_bytes() != data:
                        overrides[name] = File(shown(path), decode(data, shown(path)))
        self._warn_of_unused(overrides)
        return tuple(overrides.items())

    def _warn_of_unused(self, overrides: dict[str, File]) -> None:
        ours = [*(path.name for path in TEMPLATES.glob("*.*")), *self.copied, "assets/custom.css"]
        for name, file in overrides.items():
            if name not in ours and not any(name in other.text for other in overrides.values()):
                nearest = difflib.get_close_matches(name, ours, 1)
                remedy = f"Did you mean {nearest[0]}?" if nearest else "See docs/templates.md."
                cause = "it replaces no template, and no template names it"
                self.problems.append(Problem(file.path, cause, remedy, warning=True))

    def _add_static_files(self) -> None:
        taken = {*(RESERVED - {"static"}), *RESERVED_FILES}
        slugs = [slug for page in self.pages for slug in (page.slug, page.former_slug) if slug]
        pages = {name for slug in slugs for name in (slug, f"{slug}/index.html")}
        for name, path in static_files(find(self.archive.content, "static"), self.problems):
            first = name.lower().partition("/")[0]
            if first in taken or name.lower() in pages or first.startswith("sitemap-"):
                self.problems.append(
                    Problem(shown(path), f"the site uses `{first}` itself", "Rename it.")
                )
            else:
                self.copied[name] = path

    def _check_copied(self) -> None:
        """Find what would stop the copying now, so that `check` reports it too."""
        for name, path in list(self.copied.items()):
            try:
                with opened(path, STATIC_BYTES):
                    pass
            except ContentError as error:
                self.problems += error.problems
                del self.copied[name]

    def _check_logo(self) -> None:
        logo, settings = self.archive.site.logo, find(self.archive.content, "site.toml")
        if settings and logo and logo not in self.copied:
            cause = f"`logo` names {logo[:200]}, which is not in static/"
            line = line_of(read_file(settings), "logo")
            remedy = "Give its path from that folder."
            self.problems.append(Problem(shown(settings), cause, remedy, line, warning=True))

    def _add_local_copy(self, library: Library) -> None:
        content, named = self.archive.content, library.local(self.archive.site)
        if not named:
            return
        folder = Path(os.path.normpath(content / named))
        fault = library.fault_in(folder)
        if fault:
            cause = f"`{library.setting}` names {shown(folder)}, which {fault}"
            remedy = f"Install {library.package} with npm; give its path from the content."
            self.problems.append(Problem(shown(content / "site.toml"), cause, remedy))
        else:
            self.copied |= {library.folder + name: folder / name for name in library.files}

    def _access(self, report: Report) -> Access | None:
        archive = self.archive
        if any(source.held for source in archive.sources):
            if archive.secret:
                return Roster(archive.content).access(archive.secret)
            report.notices.append(
                "SITE_BUILDER_SECRET is not set, so a build leaves held repairs out. "
                "Set it to publish them sealed, for members."
            )
        return None

    def files(self) -> Iterator[tuple[str, bytes]]:
        """Those that are made, and not copied."""
        yield "assets/python.json", _browser_python()
        yield "assets/libraries.json", addresses(self.archive.site)
        held = tuple(source.first_id for source in self.archive.sources if source.held)
        if held:
            yield HOLDING_PATH, msgspec.json.encode(Holding(self.archive.held.site, held))
        if self.access:
            yield KEYRING_PATH, self.access.keyring
