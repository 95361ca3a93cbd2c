"""Which addresses the site will have, known without rendering it."""

import re
from collections.abc import Callable
from functools import cached_property

from site_builder.content.file_names import RECORD_ENDINGS
from site_builder.content.markdown import parse_parts
from site_builder.content.source import Source, load_family
from site_builder.content.text import portable
from site_builder.model import STAGE_NAMES, Family, Role
from site_builder.problems import ContentError
from site_builder.render import prose
from site_builder.render.theme import slug
from site_builder.site.frame import OWN_FILES, Frame
from site_builder.work.keys import key_of

LISTING = re.compile(r"(archive|(?:categories|tags)/[^/]+)(?:/([1-9][0-9]{0,8}))?/index\.html")
CASE_FILE = re.compile(r"cases/([^/]+)/([^/]+)")
ALWAYS = {"categories/index.html", "search/index.html", "export/index.html", "export/README.md"}

# By a hash of the family's files, so that a preview loads one again only once it has changed.
_answers: dict[bytes, set[str] | None] = {}


class SiteMap:
    """`partial` says that not every record was read and run, so that some ids may be unknown."""

    def __init__(
        self, frame: Frame, families: list[tuple[Source, list[str]]], partial: bool
    ) -> None:
        self.frame, self.families, self.partial = frame, families, partial
        self.pages = {
            f"{name}/index.html": page
            for page in frame.pages
            for name in filter(None, (page.former_slug, page.slug))
        }
        self._anchors: dict[str, set[str] | None] = {}

    @cached_property
    def _by_id(self) -> dict[str, Source]:
        return {case_id: source for source, own in self.families for case_id in own}

    @cached_property
    def _files(self) -> set[str]:
        from site_builder.benchmark.formats import is_gzipped_on_site

        listed = sum(source.listed for source, _ in self.families)
        tasks = "export/tasks.jsonl" + ".gz" * is_gzipped_on_site(self.frame.theme, listed)
        members = ["members/index.html"] if any(each.held for each, _ in self.families) else []
        return {
            *OWN_FILES,
            *ALWAYS,
            tasks,
            *members,
            *self.pages,
            *map(portable, self.frame.copied),
        }

    @cached_property
    def _listings(self) -> dict[str, int]:
        """How many families each category and tag has. This reads them all, so it is done late."""
        sizes: dict[str, int] = {}
        for source, _ in self.families:
            for folder in self._ask(_listings_of, source) or ():
                sizes[folder] = sizes.get(folder, 0) + source.listed
        return sizes

    @cached_property
    def _may_lack_records(self) -> bool:
        files = self.frame.archive.content.glob("*/**/*") if self.partial else ()
        return any(path.suffix.lower() in RECORD_ENDINGS for path in files)

    def _ask(self, question: Callable[[Family], set[str]], source: Source) -> set[str] | None:
        """None for a family that does not load."""
        names = [name for name, _ in source.pieces]
        key = key_of(question.__name__, self.frame.theme.site, names, source.digests)
        if key not in _answers:
            family = loaded(source, self.frame)
            _answers[key] = question(family) if family else None
        return _answers[key]

    def has(self, path: str) -> bool:
        if path in self._files:
            return True
        if found := CASE_FILE.fullmatch(path):
            known = found[1] in self._by_id
            return self._case_has(*found.groups()) if known else self._may_lack_records
        if found := LISTING.fullmatch(path):
            from site_builder.render.listings import PER_PAGE

            size = len(self.families) if found[1] == "archive" else self._listings.get(found[1])
            if size is None:
                return self._may_lack_records
            return not found[2] or 0 < (int(found[2]) - 1) * PER_PAGE < size
        return False

    def is_draft(self, path: str) -> bool:
        found = CASE_FILE.fullmatch(path)
        return bool(found and found[1] in self._by_id and self._by_id[found[1]].draft)

    def _case_has(self, case_id: str, name: str) -> bool:
        if name == "index.html":
            return True
        if self.frame.theme.site.layout == "compact":
            source = self._by_id[case_id]
            return name == f"{case_id}.zip" and case_id in (source.first_id, source.ids[0])
        scripts = self._ask(_scripts_of, self._by_id[case_id]) or [name]
        return name in ("case.json", f"{case_id}.zip", *scripts)

    def has_anchor(self, path: str, anchor: str) -> bool:
        """True as well where the ids are not known, as in a static file."""
        if path not in self._anchors:
            self._anchors[path] = self._ids_in(path)
        known = self._anchors[path]
        if known is None or anchor in known or anchor in ("main", "top"):
            return True
        return any(f'id="{anchor}"' in file.text for _, file in self.frame.theme.overrides)

    def _ids_in(self, path: str) -> set[str] | None:
        if page := self.pages.get(path):
            parts = parse_parts([page.markdown])
            return prose.name_page_headings(parts[0]) | prose.footnote_ids(parts)
        found = CASE_FILE.fullmatch(path)
        if not (found and found[2] == "index.html" and found[1] in self._by_id):
            return None
        return self._ask(_anchors_of, self._by_id[found[1]])


def _listings_of(family: Family) -> set[str]:
    about = family.plans[0].about
    return {f"categories/{slug(about.category)}", *(f"tags/{slug(tag)}" for tag in about.tags)}


def _scripts_of(family: Family) -> set[str]:
    return {f"{stage}.py.txt" for stage in public_stages(family)}


def _anchors_of(family: Family) -> set[str]:
    about, stages = family.plans[0].about, public_stages(family)
    parts = parse_parts(list(prose.write_up_parts(about).values()), about.prose)
    optional = {
        STAGE_NAMES[Role.ATTEMPT]: False,  # it is among the stages, if it is there
        "approach": about.failed_approach,
        "why": about.relevance or about.sources,
    }
    shown = {name for name in prose.PAGE_IDS if optional.get(name, True)}
    return {*shown, *stages, *prose.name_case_headings(parts, stages)} | prose.footnote_ids(parts)


def loaded(source: Source, frame: Frame) -> Family | None:
    """None for a family with problems, which are reported when it is run."""
    try:
        return load_family(source.read(), frame.theme.site)
    except ContentError:
        return None


def public_stages(family: Family) -> list[str]:
    stages = family.plans[0].stages.values()
    return [each.name for each in stages if not (family.held and each.role is Role.REPAIR)]
