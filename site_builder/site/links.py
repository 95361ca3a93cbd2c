"""The local links and images of write-ups and pages: where they lead, and which lead nowhere.

A record keeps its links as they were written, so its digest does not depend on other families.
"""

import base64
import contextlib
import html
import os
import posixpath
import re
import unicodedata
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple
from urllib.parse import quote, unquote

from msgspec.structs import replace

from site_builder.common.files import shown
from site_builder.common.index import stamp
from site_builder.content import structured
from site_builder.content.family_files import is_withheld
from site_builder.content.file_names import RECORD_ENDINGS, name_in_family
from site_builder.content.folder import KNOWN
from site_builder.content.markdown import chapters, parse_parts, with_lines
from site_builder.content.secrets import looks_secret
from site_builder.content.source import Source, load_family
from site_builder.content.text import (
    IMAGE_TYPES,
    portable,
    read_bytes,
    read_file,
    refuse_lfs_pointer,
    refuse_svg_with_scripts,
)
from site_builder.judge.examined import SHOW_HELD
from site_builder.model import STAGE_NAMES, Family, File, Links, Page, Role, Summary, role_of
from site_builder.problems import ContentError, Problem, refuse
from site_builder.render import prose
from site_builder.site.frame import Frame
from site_builder.site.output import Entry, Staging

if TYPE_CHECKING:
    from site_builder.render.listings import PlannedFiles

IMAGES = "assets/images"
NO_FILE = "The site has no such page or file."
# Most write-ups have no local link, and a rebuild does not parse those.
MAY_HAVE_LOCAL_LINK = re.compile(r"\][(:]\s*+(?!<?https?:)")
# The path, the query and the anchor of an address that names no other site.
LOCAL = re.compile(r"(?!//|[A-Za-z][A-Za-z0-9+.-]*:)([^?#]*)(\?[^#]*)?(?:#(.*))?", re.S)
IN_CASE_FOLDER = re.compile(r"cases/([^/]+)(?:/|$)")
ELEMENT_ID = re.compile(r'<[^<>]*\sid="([^"]*)"')
# GitHub's anchors for the known headings, where the case page has others.
HEADING_ANCHORS = {
    "unsuccessful-approach": "approach",
    "why-this-case-matters": "why",
    "limitations": "verification",
}
RENUMBERED = (prose.PAGE_IDS | prose.EDITOR_IDS) - {"root-cause", "contract"}
FAILURE, REPAIR = STAGE_NAMES[Role.FAILURE], STAGE_NAMES[Role.REPAIR]
# The part of the page that shows a file or folder, by the first word of its name.
FILE_ANCHORS = {"fixtures": "matrix", "tests": "matrix", "test": "matrix", "shared": FAILURE}


class Use(NamedTuple):
    """One link or image."""

    file: str
    line: int
    address: str  # as it was written
    target: str  # from the site's root
    anchor: str
    held: bool


@dataclass
class Linked:
    """The links of one family or page."""

    links: Links = field(default_factory=dict)
    held_links: Links = field(default_factory=dict)
    images: dict[str, Path] = field(default_factory=dict)  # to publish, by their paths in the site
    uses: list[Use] = field(default_factory=list)
    problems: list[Problem] = field(default_factory=list)


NO_LINKS = Linked()


def _load(source: Source, frame: Frame) -> Family | None:
    """None for a family with problems, which are reported when it is run."""
    try:
        return load_family(source.read(), frame.theme.site)
    except ContentError:
        return None


def _on_disk(path: str) -> str | None:
    """The path as the file system spells it, with its accents joined or apart."""
    spellings = (path, *(unicodedata.normalize(form, path) for form in ("NFC", "NFD")))
    return next(filter(os.path.exists, spellings), None)


def _belongs_to_repair(name: str) -> bool:
    """For the name of a file or folder at the top of a family."""
    stem = name.lower().removesuffix(".md").removesuffix(".py")
    return stem == "repair" or role_of(stem) is Role.REPAIR


class LinkTargets:
    """Where each file of the content folder is shown in the site."""

    def __init__(self, frame: Frame, sources: list[Source]) -> None:
        def key(path: str | Path) -> str:
            return portable(os.path.abspath(path))

        self.frame = frame
        self.files = {key(path): name for name, path in frame.copied.items()}
        self.files |= {key(page.path): f"{page.slug}/" for page in frame.pages}
        self.families = {portable(source.path): source for source in sources}

    def family_at(self, path: str) -> tuple[Source | None, tuple[str, ...]]:
        """The family that a path lies in, if any, and the rest of the path."""
        file = Path(portable(path))
        for folder in (file, *file.parents):
            if source := self.families.get(str(folder)):
                return source, file.relative_to(folder).parts
        return None, ()

    def _heading(self, source: Source, anchor: str) -> str:
        """The page's id for GitHub's anchor. A heading gets a number if the page needs its name."""
        family = _load(source, self.frame) if anchor in RENUMBERED else None
        if family:
            plan = family.plans[0]
            parts = parse_parts(list(prose.write_up_parts(plan.about).values()), plan.about.prose)
            public_stages = [
                stage.name
                for stage in plan.stages.values()
                if not (family.held and stage.role is Role.REPAIR)
            ]
            if f"{anchor}-1" in prose.name_case_headings(parts, public_stages):
                return f"{anchor}-1"
        return HEADING_ANCHORS.get(anchor, anchor)

    def address_of(self, path: str, anchor: str) -> tuple[str, str] | None:
        """The path in the site, and the anchor there."""
        for name in (portable(path), os.path.join(portable(path), "index.md")):
            if name in self.files:
                return self.files[name], anchor
        source, rest = self.family_at(path)
        if not source:
            return None
        page, name = f"cases/{source.ids[0]}/", "/".join(rest).lower()
        if name in ("", "case.md"):
            return page, self._heading(source, anchor)
        if source.held and _belongs_to_repair(rest[0]):  # the same, whether or not it is here
            return page, REPAIR
        stem = rest[0].lower().removesuffix(".md").removesuffix(".py")
        if stem == "repair":
            stem = REPAIR
        part = stem if role_of(stem) else FILE_ANCHORS.get(stem.partition("_")[0])
        if part and _on_disk(path):
            return page, part
        return None


def _addresses(files: list[File]) -> Iterator[tuple[str, int]]:
    if any(MAY_HAVE_LOCAL_LINK.search(file.text) for file in files):
        for tokens in parse_parts([file.text for file in files]):
            for token, part, line in with_lines(tokens):
                if address := token.attrs.get("href") or token.attrs.get("src"):
                    yield str(address), files[part].line + line


def _addresses_in_file(path: str, name: str) -> list[tuple[str, int]]:
    file = read_file(path)
    parts = [file]
    if name == "case.md" and MAY_HAVE_LOCAL_LINK.search(file.text):
        parts = []
        for chapter in chapters(structured.split(file)[2], KNOWN):
            parts += [File(file.path, chapter.heading, chapter.line), chapter.body]
    return list(_addresses(parts))


class Linker:
    """Resolves the links of the pages, and of `sources`, the families that the site has."""

    def __init__(self, frame: Frame, sources: list[Source]) -> None:
        self.frame, self.sources = frame, sources
        self.content = os.path.abspath(frame.archive.content)
        self._linked: dict[str, Linked] = {}

    @cached_property
    def _targets(self) -> LinkTargets:
        return LinkTargets(self.frame, self.sources)

    def family(self, source: Source) -> Linked:
        if not source.is_folder:
            return NO_LINKS
        if source.path not in self._linked:
            linked = self._linked[source.path] = Linked()
            for name, piece in source.pieces:
                if name.endswith(".md") and "/" not in name:
                    with contextlib.suppress(ContentError):  # loading the family reports it
                        self._add_file(linked, source, name, piece.path)
        return self._linked[source.path]

    def _add_file(self, linked: Linked, source: Source, name: str, path: str) -> None:
        held = source.held and _belongs_to_repair(name)
        index, key = self.frame.archive.index, stamp([path], ("links", held))
        addresses = index.find(key, list[tuple[str, int]])
        if addresses is None:
            addresses = _addresses_in_file(path, name)
            index.keep(key, addresses, held)
        if addresses:
            folders = os.path.dirname(path), source.path  # they differ for a private file
            self._add(linked, shown(path), addresses, f"cases/{source.ids[0]}/", folders, held)

    @cached_property
    def pages(self) -> list[Linked]:
        pages = []
        for page in self.frame.pages:
            linked, folder = Linked(), os.path.abspath(os.path.dirname(page.path))
            addresses = _addresses([File(page.path, page.markdown, page.line)])
            self._add(linked, page.path, addresses, f"{page.slug}/", (folder,))
            pages.append(linked)
        return pages

    def _add(
        self,
        linked: Linked,
        file: str,
        addresses: Iterable[tuple[str, int]],
        page: str,
        folders: tuple[str, ...],
        held: bool = False,
    ) -> None:
        table = linked.held_links if held else linked.links
        for address, line in addresses:
            local = LOCAL.fullmatch(address)
            if not local:
                continue
            path, anchor = unquote(local[1]).replace("\0", ""), portable(unquote(local[3] or ""))
            files = self._files_meant(path, page, folders)
            images = [file for file in map(_on_disk, files) if file and self._may_show(file, held)]
            if images:
                table[address] = self._publish(linked, images[0], held)
                continue
            places = (self._targets.address_of(file, anchor) for file in files)
            if place := next(filter(None, places), None):
                target, anchor = place
                table[address] = f"/{quote(target)}{local[2] or ''}"
                if anchor and target == page:  # stay on the variant that is being read
                    table[address] = ""
                if anchor:
                    table[address] += f"#{quote(anchor)}"
            elif path.startswith("/"):  # it names no file, so it is an address in the site
                target = posixpath.normpath(path[1:])
            else:
                target = posixpath.normpath(page + path)
            linked.uses.append(Use(file, line, address, target, anchor, held))

    def _files_meant(self, path: str, page: str, folders: tuple[str, ...]) -> list[str]:
        """The files on disk that a link's path may name."""
        if path.startswith("/"):  # from the top of the repository, as on GitHub
            return [os.path.normpath(os.path.dirname(self.content) + path)]
        if not path and not page.startswith("cases/"):
            return []
        return [os.path.normpath(os.path.join(folder, path or "case.md")) for folder in folders]

    def _may_show(self, file: str, held: bool) -> bool:
        """Whether this is an image that a public text, or with `held` a held one, may show."""
        if os.path.splitext(file)[1].lower() not in IMAGE_TYPES or not os.path.isfile(file):
            return False
        if portable(file) in self._targets.files:  # it is published already
            return False
        private = self.frame.archive.options.private
        real = Path(file).resolve()
        if private and real.is_relative_to(Path(private).resolve()):
            return held
        content = Path(self.content).resolve()
        if not (Path(file).is_relative_to(self.content) and real.is_relative_to(content)):
            return False
        target = os.path.join(self.content, real.relative_to(content))
        return held or not (self._is_withheld(file) or self._is_withheld(target))

    def _is_withheld(self, path: str) -> bool:
        source, rest = self._targets.family_at(path)
        if not source or not rest:
            return False
        in_repair = source.held and len(rest) > 1 and _belongs_to_repair(rest[0])
        return in_repair or is_withheld(source, name_in_family("/".join(rest)))

    def _refuse_unfit(self, image: str, data: bytes) -> None:
        refuse_lfs_pointer(image, data)
        if image.lower().endswith(".svg"):
            refuse_svg_with_scripts(image, data)
        source, rest = self._targets.family_at(image)
        if source and name_in_family("/".join(rest)) in source.include:
            return
        target = os.path.relpath(os.path.realpath(image), os.path.realpath(os.path.dirname(image)))
        if looks_secret(target.replace(os.sep, "/"), data):
            remedy = "Remove it, or keep it in a family and name it in `include` there."
            raise refuse(shown(image), "this image looks like a secret, or links to one", remedy)

    def _publish(self, linked: Linked, image: str, held: bool) -> str:
        """The address of an image. A held one has none: it travels inside the sealed page."""
        try:
            data = read_bytes(image)
            self._refuse_unfit(image, data)
        except ContentError as error:
            linked.problems += error.problems
            return ""
        if held:
            kind = IMAGE_TYPES[os.path.splitext(image)[1].lower()]
            return f"data:{kind};base64,{base64.b64encode(data).decode()}"
        name = f"{IMAGES}/{portable(Path(image).relative_to(self.content).as_posix())}"
        linked.images[name] = Path(image)
        return f"/{quote(name)}"

    def linked_pages(self) -> list[Page]:
        pairs = zip(self.frame.pages, self.pages, strict=True)
        return [replace(page, links=linked.links) for page, linked in pairs]

    def image_paths(self, published: Iterable[Source]) -> dict[str, Path]:
        texts = (*self.pages, *map(self.family, published))
        return {name: path for linked in texts for name, path in linked.images.items()}

    def _texts(self, among: set[int] | None) -> list[tuple[Linked, bool]]:
        """The links of the families at these positions, or else of all families and pages.

        Each comes with whether it is in a draft.
        """
        texts = [
            (self.family(source), source.draft)
            for position, source in enumerate(self.sources)
            if source.listed and (among is None or position in among)
        ]
        if among is None:
            texts += [(page, False) for page in self.pages]
        return texts

    def families_to_stage(self, ids: dict[int, list[str]], among: set[int] | None) -> list[int]:
        """The positions of the families with a link to one of their headings or downloads."""
        owners, positions = _owners(self.sources, ids), set()
        for linked, _ in self._texts(among):
            for use in linked.uses:
                case_id = _case_id(use.target)
                if case_id in owners and (use.anchor or not _is_case_page(use.target)):
                    positions.add(owners[case_id])
        return sorted(positions)

    def problems(
        self,
        ids: dict[int, list[str]],
        staging: Staging,
        entries: dict[int, Entry],
        among: set[int] | None = None,
        show_held: bool = False,
    ) -> Iterator[Problem]:
        """`ids` are those of the families that ran, and `entries` those staged, by position."""
        site = SiteFiles(self, ids, staging, entries, all_read=among is None)
        for linked, from_draft in self._texts(among):
            yield from linked.problems
            for use in linked.uses:
                fault = site.fault(portable(use.target), use.anchor, from_draft)
                if not fault:
                    continue
                if use.held and not show_held:  # a log may be public
                    yield Problem(use.file, "this held file has a warning", SHOW_HELD, warning=True)
                else:
                    cause = f"the link to `{unquote(use.address)[:200]}` leads nowhere"
                    yield Problem(use.file, cause, fault, use.line, warning=True)


class SiteFiles:
    """Looks a link up in the staged files of the families, and in the plan of the other pages."""

    def __init__(
        self,
        linker: Linker,
        ids: dict[int, list[str]],
        staging: Staging,
        entries: dict[int, Entry],
        all_read: bool,
    ) -> None:
        self.linker, self.frame, self.sources = linker, linker.frame, linker.sources
        self.ids, self.staging, self.entries, self.all_read = ids, staging, entries, all_read

    def fault(self, target: str, anchor: str, from_draft: bool) -> str | None:
        """Why a link leads nowhere, if it does."""
        paths = [posixpath.normpath(posixpath.join(target, "index.html")), target]
        case_id = _case_id(target)
        if case_id in self._owners:
            return self._case_fault(self._owners[case_id], paths, anchor, from_draft)
        for path in paths:
            if path in self._copied:
                return None
            if path in self._fixed_pages:
                return self._page_fault(path, anchor)
        if target.startswith(("cases/", "categories/", "tags/")) and self._may_lack_records:
            return None
        if target.startswith("export/"):
            exists = self.frame.theme.site.export and target in self._export_files
        else:
            exists = not case_id and not self._listings.isdisjoint(paths)
        return None if exists else NO_FILE

    def _case_fault(
        self, position: int, paths: list[str], anchor: str, from_draft: bool
    ) -> str | None:
        entry = self.entries.get(position, Entry())
        staged = {file.path for file in entry.files}
        if staged and staged.isdisjoint(paths):  # a family with problems has no files to go by
            return NO_FILE
        if self.sources[position].draft and not from_draft:
            return "That family is a draft."
        if anchor and entry.published and _is_case_page(paths[-1]):
            # Variants have the same headings, and in the compact layout only the first is plain.
            page = self.staging.read(f"cases/{entry.published.summary.ids[0]}/index.html")
            return _heading_fault(page, anchor)
        return None

    def _page_fault(self, path: str, anchor: str) -> str | None:
        for page in self.frame.pages:
            if anchor and posixpath.dirname(path) in (page.slug, page.former_slug):
                with contextlib.suppress(ContentError):  # the build reports a template's fault
                    return _heading_fault(self._fixed_pages[f"{page.slug}/index.html"](), anchor)
        return None

    @cached_property
    def _owners(self) -> dict[str, int]:
        return _owners(self.sources, self.ids)

    @cached_property
    def _copied(self) -> set[str]:
        return set(map(portable, self.frame.copied))

    @cached_property
    def _may_lack_records(self) -> bool:
        """A check of some families reads only the record files near them."""
        if self.all_read:
            return False
        files = self.frame.archive.content.glob("*/**/*")
        return any(path.suffix.lower() in RECORD_ENDINGS for path in files)

    @cached_property
    def _fixed_pages(self) -> "PlannedFiles":
        """The pages that the site has whatever its families are, so that none need be loaded."""
        from site_builder.render.listings import planned_pages

        return planned_pages(self.frame.theme, self.linker.linked_pages(), [], "")

    @cached_property
    def _listings(self) -> set[str]:
        from site_builder.render.listings import planned_pages

        summaries = [self._summary(position) for position in range(len(self.sources))]
        return set(planned_pages(self.frame.theme, [], summaries, ""))

    @cached_property
    def _export_files(self) -> set[str]:
        """Those that every export has. Which form it takes may depend on unstaged families."""
        from site_builder.benchmark import formats

        theme = self.frame.theme
        published = [entry.published for entry in self.entries.values() if entry.published]
        tasks = [each.task for each in published if each.task]
        listed = sum(source.listed for source in self.sources)
        forms = {formats.file_on_site(theme, listed, tasks)}
        if formats.PLAIN in forms and len(self.entries) < len(self.sources):
            forms.add(formats.XZ)
        paths: set[str] = set()
        with contextlib.suppress(ContentError):  # the build reports a template's fault
            for file in forms:
                files = formats.export_files(theme, [], file)
                paths.update(f"export/{name}" for name, _ in files)
        return paths

    def _summary(self, position: int) -> Summary:
        """For a family that was not staged, as much of it as decides which listings there are."""
        from site_builder.render.family_files import notice_summary

        source, entry = self.sources[position], self.entries.get(position)
        if entry and entry.published:
            return entry.published.summary
        summary = notice_summary(source.ids, source.name, source.title)
        if source.held:
            summary = replace(summary, access="held")
        family = _load(source, self.frame)
        if not family:
            return summary
        about = family.plans[0].about
        return replace(
            summary, category=about.category, tags=about.tags, withdrawn=not source.listed
        )


def _owners(sources: list[Source], ids: dict[int, list[str]]) -> dict[str, int]:
    """The position of each case's family. A record may derive more ids when it runs."""
    return {
        case_id: position
        for position, source in enumerate(sources)
        for case_id in ids.get(position) or source.ids
    }


def _case_id(target: str) -> str:
    """The case in whose folder a path of the site lies, or else an empty text."""
    match = IN_CASE_FOLDER.match(target)
    return match[1] if match else ""


def _is_case_page(target: str) -> bool:
    return IN_CASE_FOLDER.fullmatch(target.removesuffix("index.html")) is not None


def _heading_fault(page: bytes, anchor: str) -> str | None:
    # A browser takes #top for the top of any page.
    if anchor == "top" or anchor in map(html.unescape, ELEMENT_ID.findall(page.decode())):
        return None
    return "The page has no such heading."
