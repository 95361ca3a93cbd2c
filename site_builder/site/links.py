"""The local links and images of write-ups and pages: where they lead, and which lead nowhere.

A record keeps its links as they were written, so its digest does not depend on other families.
"""

import base64
import contextlib
import copy
import os
import posixpath
import re
import unicodedata
from collections.abc import Iterable, Iterator
from functools import cache, cached_property
from pathlib import Path
from typing import NamedTuple
from urllib.parse import quote, unquote

from msgspec.structs import replace

from site_builder.archive import Archive
from site_builder.common.files import shown
from site_builder.content import structured
from site_builder.content.family_files import is_withheld
from site_builder.content.file_names import name_in_family
from site_builder.content.folder import KNOWN
from site_builder.content.markdown import chapters, parse_parts, with_lines
from site_builder.content.secrets import looks_secret
from site_builder.content.source import Source
from site_builder.content.text import (
    IMAGE_TYPES,
    portable,
    read_bytes,
    read_file,
    refuse_lfs_pointer,
)
from site_builder.judge.examined import SHOW_HELD
from site_builder.model import STAGE_NAMES, File, Links, Page, Role, role_of
from site_builder.options import Report
from site_builder.problems import ContentError, Problem, refuse
from site_builder.render import prose
from site_builder.site.frame import Frame
from site_builder.site.site_map import SiteMap, loaded, public_stages

# Where a file of the content folder is shown in the site, for a link that names it.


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


def on_disk(path: str) -> str | None:
    """The path as the file system spells it, with its accents joined or apart."""
    spellings = (path, *(unicodedata.normalize(form, path) for form in ("NFC", "NFD")))
    return next(filter(os.path.exists, spellings), None)


def belongs_to_repair(name: str) -> bool:
    """For the name of a file or folder at the top of a family."""
    stem = name.lower().removesuffix(".md").removesuffix(".py")
    return stem == "repair" or role_of(stem) is Role.REPAIR


class LinkTargets:
    def __init__(self, frame: Frame, sources: list[Source]) -> None:
        def key(path: str | Path) -> str:
            return portable(os.path.abspath(path))

        self.frame = frame
        self.files = {key(path): name for name, path in frame.copied.items()}
        self.files |= {key(page.path): f"{page.slug}/" for page in frame.pages}
        self.families = {portable(source.path): source for source in sources}

    def family_at(self, path: str) -> tuple[Source, tuple[str, ...]] | None:
        """The family that a path lies in, and the rest of the path."""
        file = Path(portable(path))
        for folder in (file, *file.parents):
            if source := self.families.get(str(folder)):
                return source, file.relative_to(folder).parts
        return None

    def _heading(self, source: Source, anchor: str) -> str:
        """The page's id for GitHub's anchor. A heading gets a number if the page needs its name."""
        if anchor in RENUMBERED and (family := loaded(source, self.frame)):
            about = family.plans[0].about
            parts = parse_parts(list(prose.write_up_parts(about).values()), about.prose)
            if f"{anchor}-1" in prose.name_case_headings(parts, public_stages(family)):
                return f"{anchor}-1"
        return HEADING_ANCHORS.get(anchor, anchor)

    def address_of(self, path: str, anchor: str) -> tuple[str, str] | None:
        """The path in the site, and the anchor there."""
        for name in (portable(path), os.path.join(portable(path), "index.md")):
            if name in self.files:
                return self.files[name], anchor
        if not (found := self.family_at(path)):
            return None
        source, rest = found
        page, name = f"cases/{source.ids[0]}/", "/".join(rest).lower()
        if name in ("", "case.md"):
            return page, self._heading(source, anchor)
        if source.held and belongs_to_repair(rest[0]):  # the same, whether or not it is here
            return page, REPAIR
        stem = rest[0].lower().removesuffix(".md").removesuffix(".py")
        if stem == "repair":
            stem = REPAIR
        part = stem if role_of(stem) else FILE_ANCHORS.get(stem.partition("_")[0])
        return (page, part) if part and on_disk(path) else None


# The local links and images of write-ups and pages: where they lead, and which lead nowhere.
#
# A record keeps its links as they were written, so its digest does not depend on other families.


# Most write-ups have no local link, and a rebuild does not parse those.
MAY_HAVE_LOCAL_LINK = re.compile(r"\][(:]\s*+(?!<?https?:)")
LOCAL = re.compile(r"(?!//|[A-Za-z][A-Za-z0-9+.-]*:)([^?#]*)(\?[^#]*)?(?:#(.*))?", re.S)
IMAGES = "assets/images"


class Use(NamedTuple):
    """One link or image."""

    file: str
    line: int
    address: str  # as it was written
    target: str  # from the site's root
    anchor: str
    held: bool


class Linked:
    """The links of one family or page."""

    def __init__(self) -> None:
        self.links: Links = {}
        self.held_links: Links = {}
        self.images: dict[str, Path] = {}  # to publish, by their paths in the site
        self.uses: list[Use] = []
        self.problems: list[Problem] = []


NO_LINKS = Linked()


def _addresses(files: list[File]) -> Iterator[tuple[str, int]]:
    if any(MAY_HAVE_LOCAL_LINK.search(file.text) for file in files):
        for tokens in parse_parts([file.text for file in files]):
            for token, part, line in with_lines(tokens):
                if address := token.attrs.get("href") or token.attrs.get("src"):
                    yield str(address), files[part].line + line


@cache
def _addresses_in_file(path: str, name: str, digest: bytes) -> tuple[tuple[str, int], ...]:
    """`digest` is that of the file, so that a preview reads it again only once it has changed."""
    file = read_file(path)
    parts = [file]
    if name == "case.md" and MAY_HAVE_LOCAL_LINK.search(file.text):
        parts = [
            part
            for each in chapters(structured.split(file)[2], KNOWN)
            for part in (File(file.path, each.heading, each.line), each.body)
        ]
    return tuple(_addresses(parts))


class Linker:
    """`sources` are the families that the site has."""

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
            for (name, piece), digest in zip(source.pieces, source.digests, strict=True):
                if name.endswith(".md") and "/" not in name:
                    with contextlib.suppress(ContentError):  # loading the family reports it
                        self._add_file(linked, source, name, piece.path, digest)
        return self._linked[source.path]

    def _add_file(
        self, linked: Linked, source: Source, name: str, path: str, digest: bytes
    ) -> None:
        if addresses := _addresses_in_file(path, name, digest):
            folders = os.path.dirname(path), source.path  # they differ for a private file
            held = source.held and belongs_to_repair(name)
            self._add(linked, shown(path), addresses, f"cases/{source.ids[0]}/", folders, held)

    @cached_property
    def pages(self) -> list[Linked]:
        found = [Linked() for _ in self.frame.pages]
        for linked, page in zip(found, self.frame.pages, strict=True):
            file, folder = File(page.path, page.markdown, page.line), os.path.dirname(page.path)
            addresses = _addresses([file])
            self._add(linked, page.path, addresses, f"{page.slug}/", (os.path.abspath(folder),))
        return found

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
            if not (local := LOCAL.fullmatch(address)):
                continue
            path, anchor = unquote(local[1]).replace("\0", ""), portable(unquote(local[3] or ""))
            if path.startswith("/"):  # from the top of the repository, as on GitHub
                files = [os.path.normpath(os.path.dirname(self.content) + path)]
            else:
                own = path or ("case.md" if page.startswith("cases/") else "")
                files = [os.path.normpath(os.path.join(each, own)) for each in folders if own]
            if image := next(filter(None, (self._image(each, held) for each in files)), None):
                table[address] = self._publish(linked, image, held)
                continue
            places = (self._targets.address_of(each, anchor) for each in files)
            if place := next(filter(None, places), None):
                target, anchor = place
                here = target == page and anchor  # stay on the variant that is being read
                table[address] = "" if here else f"/{quote(target)}{local[2] or ''}"
                table[address] += f"#{quote(anchor)}" * bool(anchor)
            else:  # it is an address in the site already
                target = posixpath.normpath(path[1:] or "." if path[:1] == "/" else page + path)
            linked.uses.append(Use(file, line, address, target, anchor, held))

    def _image(self, path: str, held: bool) -> str | None:
        """The image at this path, if it is one that the text may show."""
        if os.path.splitext(path)[1].lower() not in IMAGE_TYPES or not (found := on_disk(path)):
            return None
        if self._targets.files.get(portable(found)) or not os.path.isfile(found):
            return None
        private = self.frame.archive.options.private
        real = Path(found).resolve()
        if private and real.is_relative_to(Path(private).resolve()):
            return found if held else None
        content = Path(self.content).resolve()
        if not (Path(found).is_relative_to(self.content) and real.is_relative_to(content)):
            return None
        target = os.path.join(self.content, real.relative_to(content))
        if not held and (self._is_withheld(found) or self._is_withheld(target)):
            return None
        return found

    def _is_withheld(self, path: str) -> bool:
        source, rest = self._targets.family_at(path) or (None, ())
        if not source or not rest:
            return False
        in_repair = source.held and len(rest) > 1 and belongs_to_repair(rest[0])
        return in_repair or is_withheld(source, name_in_family("/".join(rest)))

    def _refuse_unfit(self, image: str, data: bytes) -> None:
        refuse_lfs_pointer(image, data)
        source, rest = self._targets.family_at(image) or (None, ())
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

    def images(self, published: Iterable[Source]) -> Iterator[tuple[str, bytes]]:
        return ((name, read_bytes(path)) for name, path in self.image_paths(published).items())

    def problems(
        self,
        found_ids: dict[int, list[str]],
        among: set[int] | None = None,
        show_held: bool = False,
    ) -> Iterator[Problem]:
        """Those of the families at these positions, or else of all families and pages."""
        families = [(each, found_ids.get(n) or each.ids) for n, each in enumerate(self.sources)]
        site = SiteMap(self.frame, families, partial=among is not None)
        chosen = self.sources if among is None else [self.sources[n] for n in sorted(among)]
        texts = [(self.family(source), source.draft) for source in chosen if source.listed]
        for linked, is_draft in texts + [(page, False) for page in self.pages if among is None]:
            yield from linked.problems
            for use in linked.uses:
                if not (fault := _fault(use, site, is_draft)):
                    continue
                if use.held and not show_held:  # a log may be public
                    yield Problem(use.file, "this held file has a warning", SHOW_HELD, warning=True)
                else:
                    cause = f"the link to `{unquote(use.address)[:200]}` leads nowhere"
                    yield Problem(use.file, cause, fault, use.line, warning=True)


def link_problems(
    archive: Archive, found_ids: dict[int, list[str]], among: set[int] | None, show_held: bool
) -> list[Problem]:
    """For `check`, which may be asked about some families alone."""
    aside = copy.copy(archive)
    aside.report = Report()  # the frame's own problems are not asked for
    return list(Linker(Frame(aside), archive.sources).problems(found_ids, among, show_held))


def _fault(use: Use, site: SiteMap, from_draft: bool) -> str:
    target = portable(use.target)
    folder = posixpath.normpath(posixpath.join(target, "index.html"))
    path = next(filter(site.has, (folder, target)), None)
    if path is None:
        return "The site has no such page or file."
    if site.is_draft(path) and not from_draft:
        return "That family is a draft."
    if use.anchor and not site.has_anchor(path, use.anchor):
        return "The page has no such heading."
    return ""
