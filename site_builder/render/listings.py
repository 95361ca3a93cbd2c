"""The pages about the archive as a whole: home, listings, feed, sitemaps and the like."""

import math
import uuid
from collections.abc import Sequence
from functools import partial
from typing import Any, NamedTuple

import msgspec
from msgspec.structs import replace

from site_builder.common import ids
from site_builder.content.markdown import direction_of, direction_of_language
from site_builder.model import Page, Summary
from site_builder.render import prose
from site_builder.render.case_view import PAGE_VERSION
from site_builder.render.family_files import NOTICE
from site_builder.render.theme import Theme, slug

PER_PAGE = 40
SITEMAP_URLS = 20_000
FEATURED = 7
SITE_FORMAT = 1
OVERVIEWS = {
    "home.html": "index.html",
    "topics.html": "categories/index.html",
    "search.html": "search/index.html",
}

PlannedFiles = dict[str, partial[bytes]]  # each file's path, and the call that makes it

ENTRIES = 50
NO_DATE = "1970-01-01"  # Atom demands one


def _urn(scope: str, name: str) -> str:
    return uuid.uuid5(uuid.NAMESPACE_URL, f"{scope}/{name}").urn


def _newest_first(families: list[Summary]) -> list[Summary]:
    """The newest families. An undated one counts as having the date of the one before it."""
    ranked, date = [], NO_DATE
    for position, family in enumerate(families):
        date = family.date or date
        if not family.withdrawn:
            ranked.append((date, bool(family.date), position))
    newest = sorted(ranked, reverse=True)[:ENTRIES]
    return [replace(families[position], date=date) for date, _, position in newest]


def _feed(theme: Theme, families: list[Summary]) -> bytes:
    """feed.xml. Its ids come from `feed_id` or the families' names, never from the clock."""
    scope, newest = theme.site.feed_id, _newest_first(families)
    oldest = f"{families[0].name}/{families[0].ids[0]}" if families else ""
    return theme.render(
        "feed.xml",
        "feed.xml",
        entries=[(family, _urn(scope or family.name, family.ids[0])) for family in newest],
        feed_id=_urn(scope or oldest, ""),
        updated=newest[0].date if newest else NO_DATE,
    )


class Group(NamedTuple):
    name: str
    folder: str
    families: list[Summary]


def _groups(kind: str, listed: list[Summary], everyone: list[Summary]) -> list[Group]:
    """The categories or the tags. Those of withdrawn families exist too, as pages link to them."""
    groups: dict[str, Group] = {}
    withdrawn = [family for family in everyone if family.withdrawn and family.category]
    for family in listed + withdrawn:
        names = [family.category] if kind == "categories" else family.tags
        for folder, name in {slug(name): name for name in names}.items():
            group = groups.setdefault(folder, Group(name, f"{kind}/{folder}", []))
            if not family.withdrawn:
                group.families.append(family)
    return sorted(groups.values(), key=lambda group: (group.name.casefold(), group.folder))


def _languages(listed: list[Summary]) -> list[Group]:
    """The programming languages, where there are several to choose from."""
    groups = []
    for name in sorted({family.programming_language for family in listed} - {""}):
        families = [family for family in listed if family.programming_language == name]
        groups.append(Group(name, f"archive/{slug(name)}", families))
    return groups if len(groups) > 1 else []


def _page(theme: Theme, template: str, path: str, **variables: Any) -> PlannedFiles:
    return {path: partial(theme.render, template, path, **variables)}


def _listing(
    theme: Theme, group: Group, kind: str, languages: Sequence[Group] = ()
) -> PlannedFiles:
    count = max(math.ceil(len(group.families) / PER_PAGE), 1)
    paths = [f"{group.folder}/index.html"]
    paths += [f"{group.folder}/{number}/index.html" for number in range(2, count + 1)]
    plan: PlannedFiles = {}
    for index, path in enumerate(paths):
        near = sorted({0, count - 1, *range(max(index - 2, 0), min(index + 3, count))})
        plan |= _page(
            theme,
            "listing.html",
            path,
            heading=group.name,
            kind=kind,
            languages=languages,
            total=len(group.families),
            families=group.families[index * PER_PAGE : (index + 1) * PER_PAGE],
            number=index + 1,
            pages=[(n + 1, paths[n]) for n in near],
        )
    return plan


def _named(texts: tuple[str, ...], listed: list[Summary]) -> list[Summary]:
    """The families that have these ids, each once. The build has warned of any other id."""
    keys = list(filter(None, map(ids.key_if_id, texts)))
    if not keys:
        return []
    owners = {ids.id_key(case_id): family for family in listed for case_id in family.ids}
    return list({owners[key].ids[0]: owners[key] for key in keys if key in owners}.values())


def _featured(theme: Theme, listed: list[Summary]) -> list[Summary]:
    """The home page's families: those that site.toml names, or else one from each category."""
    if named := _named(theme.site.featured, listed):
        return named
    # The first of the newcomer's path leads. Its others are on the page already.
    path = _named(theme.site.path, listed)
    unseen = [family for family in listed if family not in path]
    ranked = sorted(unseen, key=lambda family: family.example is None)
    firsts = {family.category: family for family in reversed(ranked)}
    chosen = sorted(firsts.values(), key=lambda family: (family.example is None, family.ids))
    others = [family for family in ranked[: 2 * FEATURED] if family not in chosen]
    return (path[:1] + chosen + others)[:FEATURED]


def _id_ranges(families: list[Summary]) -> list[tuple[str, int, int, int]]:
    """Prefix, width, first and last number: enough to send any id to its page."""
    ranges: list[tuple[str, int, int, int]] = []
    for text in sorted((text for family in families for text in family.ids), key=ids.id_key):
        parsed = ids.CaseId.parse(text)
        if ranges and text == f"{ranges[-1][0]}{ranges[-1][3] + 1:0{ranges[-1][1]}}":
            ranges[-1] = (*ranges[-1][:3], parsed.number)
        else:
            ranges.append((parsed.prefix, parsed.width, parsed.number, parsed.number))
    return ranges


def _sitemaps(theme: Theme, addresses: list[str]) -> PlannedFiles:
    def sitemap(name: str, listed: list[str], is_index: bool = False) -> PlannedFiles:
        return _page(theme, "sitemap.xml", name, addresses=listed, is_index=is_index)

    if len(addresses) <= SITEMAP_URLS:
        return sitemap("sitemap.xml", addresses)
    plan: PlannedFiles = {}
    for number, start in enumerate(range(0, len(addresses), SITEMAP_URLS), 1):
        plan |= sitemap(f"sitemap-{number}.xml", addresses[start : start + SITEMAP_URLS])
    return plan | sitemap("sitemap.xml", list(plan), is_index=True)


def _standing_page(theme: Theme, page: Page, path: str) -> bytes:
    direction = direction_of_language(theme.site.language)
    body = prose.to_html(page.markdown, "markdown", "../", True, page.links, direction)
    heading = {"heading": page.title, "heading_dir": direction_of(page.title)}
    return theme.render("page.html", path, **heading, body=body)


def _browsable(
    theme: Theme, pages: list[Page], families: list[Summary], export_file: str
) -> PlannedFiles:
    listed = [family for family in families if not family.withdrawn]
    categories, tags = (_groups(kind, listed, families) for kind in ("categories", "tags"))
    languages = _languages(listed)
    overview = {
        "languages": languages,
        "categories": [group for group in categories if group.families],
        "tags": [group for group in tags if group.families],
        "export_file": export_file,
        "family_count": len(listed),
        "case_count": sum(len(family.ids) for family in listed),
        "featured": _featured(theme, listed),
        "newcomer_path": _named(theme.site.path, listed),
        "id_ranges": _id_ranges(families),
    }
    plan: PlannedFiles = {}
    for template, path in OVERVIEWS.items():
        plan |= _page(theme, template, path, **overview)
    if theme.site.export:
        plan |= _page(theme, "export.html", "export/index.html", **overview)
    plan |= _listing(theme, Group("All failures", "archive", listed), "Archive", languages)
    for group in languages:
        plan |= _listing(theme, group, "Programming language", languages)
    for kind, groups in (("Category", categories), ("Tag", tags)):
        for group in groups:
            plan |= _listing(theme, group, kind)
    for page in pages:
        path = f"{page.slug}/index.html"
        plan[path] = partial(_standing_page, theme, page, path)
    return plan


def _index(theme: Theme, families: list[Summary]) -> bytes:
    notices = [family for family in families if family.kind == NOTICE]
    index = {
        "format": SITE_FORMAT,
        "layout": theme.site.layout,
        "limits": theme.site.limits,
        "page_version": PAGE_VERSION,
        "own_templates": bool(theme.overrides),
        "families": [family.ids for family in families if family.kind != NOTICE],
        "withdrawn": {case_id: family.name for family in notices for case_id in family.ids},
    }
    return msgspec.json.encode(index) + b"\n"


def planned_pages(
    theme: Theme, pages: list[Page], families: list[Summary], export_file: str
) -> PlannedFiles:
    """Each page's path, with a function that renders it, so that a preview can make just one."""
    plan = _browsable(theme, pages, families, export_file)
    addresses = [path.removesuffix("index.html") for path in plan]
    for family in families:
        if not family.withdrawn:
            addresses += [f"cases/{case_id}/" for case_id in family.ids]
    plan |= _sitemaps(theme, addresses)
    for page in pages:
        if page.former_slug:
            plan |= _page(theme, "moved.html", f"{page.former_slug}/index.html", page=page)
    plan |= _page(theme, "404.html", "404.html", root=theme.site.base_path)
    if any(family.access == "held" for family in families):
        plan |= _page(theme, "sign_in.html", "members/index.html")
    return plan | {
        "feed.xml": partial(_feed, theme, families),
        "archive.json": partial(_index, theme, families),
        ".nojekyll": partial(bytes),
    }
