"""Read what an archive has beside its cases: site.toml, static files and standing pages."""

import re
from collections.abc import Iterator
from pathlib import Path
from urllib.parse import urlsplit

import msgspec

from site_builder.common.files import shown
from site_builder.content import structured
from site_builder.content.family_files import unused
from site_builder.content.keys import check_site
from site_builder.content.markdown import is_word_character, take_title
from site_builder.content.text import (
    LFS_POINTER_BYTES,
    is_passed_over,
    portable,
    read_bytes,
    read_file,
    refuse_lfs_pointer,
    walk,
)
from site_builder.legacy.archives import with_former_slugs
from site_builder.model import File, Limits, Page, Site
from site_builder.problems import ContentError, Problem, collecting, refuse

RESERVED = {"404", "archive", "assets", "cases", "categories", "export", "index", "members"}
RESERVED |= {"pagefind", "pyodide", "search", "static", "tags"}
SERVED_HIDDEN = (".domains", ".htaccess", ".well-known")
TOOLS_HIDDEN = (".git", ".DS_Store", "._", ".#", ".nojekyll", ".keep")


def find(folder: Path, name: str) -> Path | None:
    """The entry of that name, in any letter case."""
    if not folder.is_dir():
        return None
    matches = sorted(path for path in folder.iterdir() if path.name.lower() == name)
    if not matches:
        return None
    if len(matches) > 1:
        cause = f"its name differs from {shown(matches[0])} only in letter case"
        raise refuse(shown(matches[1]), cause, "Keep one.")
    if not matches[0].resolve().is_relative_to(folder.resolve()):
        raise refuse(shown(matches[0]), "this link leaves the content folder", "Copy the files in.")
    return matches[0]


def clean_base_url(url: str) -> str:
    """Empty, or ending in a slash."""
    parts = urlsplit(url)
    absolute = parts.scheme in ("http", "https") and parts.netloc
    if url and (re.search(r"[\s?#<>\"\\]", url) or not (absolute or re.match(r"/(?!/)", url))):
        raise ValueError(f"the base URL {url!r} is not like https://example.org/archive/")
    return url and url.rstrip("/") + "/"


def load_site(content: Path) -> Site:
    if not content.is_dir():
        remedy = "Name it with --content, or start an archive with `init DIR`."
        raise refuse(shown(content), "there is no content folder here", remedy)
    if (content / "content/cases").is_dir() and not find(content, "cases"):
        cause = "this holds the content folder, and has no cases of its own"
        raise refuse(shown(content), cause, f"Use --content {shown(content / 'content')}.")
    path = find(content, "site.toml")
    if not path:
        return Site()
    file = read_file(path)
    data = structured.parse_toml(file)
    structured.check_format(data, file)
    if isinstance(data.get("limits"), dict):
        in_limits = structured.unknown_keys(data["limits"], Limits.__struct_fields__, file)
        if in_limits:
            at_top = structured.unknown_keys(data, Site.__struct_fields__, file)
            raise ContentError(*at_top, *in_limits)
    site = structured.convert(data, Site, file)
    if problems := check_site(site, file):
        raise ContentError(*problems)
    logo = site.logo.lstrip("/").removeprefix("static/")
    extra = structured.extra_of(site.extra, Site.__struct_fields__, file)
    try:
        base_url = clean_base_url(site.base_url)
    except ValueError as error:
        line = structured.line_of(file, "base_url")
        raise refuse(file.path, str(error), "Mend it.", line) from None
    return msgspec.structs.replace(site, extra=extra, logo=logo, base_url=base_url)


def files_below(folder: Path | None, problems: list[Problem]) -> Iterator[tuple[str, Path]]:
    """Each file with its name from that folder."""
    if folder and folder.is_dir():
        for parent, names in walk(str(folder), str(folder.parent), problems):
            for path in (Path(parent, name) for name in names):
                with collecting(problems):
                    if path.is_file() and path.stat().st_size < LFS_POINTER_BYTES:
                        refuse_lfs_pointer(path, read_bytes(path))
                    yield path.relative_to(folder).as_posix(), path


def static_files(folder: Path | None, problems: list[Problem]) -> Iterator[tuple[str, Path]]:
    """Like `files_below`, with the hidden files that web servers read. Others may be secrets."""
    if not folder or not folder.is_dir():
        return
    yield from files_below(folder, problems)
    for path in sorted(folder.glob(".*")):
        if path.name in SERVED_HIDDEN and not path.is_symlink():
            if path.is_dir():
                for name, file in files_below(path, problems):
                    yield f"{path.name}/{name}", file
            else:
                yield path.name, path
        elif not (path.name.startswith(TOOLS_HIDDEN) or is_passed_over(path.name[1:])):
            remedy = f"Of hidden files, only {', '.join(SERVED_HIDDEN)} are, and not as links."
            problems.append(Problem(shown(path), "it is not published", remedy, warning=True))


class PageKeys(msgspec.Struct):
    title: str = ""
    order: int = 100


def _slug(name: str) -> str:
    letters = (letter if is_word_character(letter) else " " for letter in portable(name).lower())
    return "-".join("".join(letters).split())


def load_pages(content: Path, problems: list[Problem]) -> list[Page]:
    files = {}
    for name, path in files_below(find(content, "pages"), problems):
        if path.suffix.lower() in (".md", ".markdown"):
            files[path] = name.rpartition(".")[0]
        else:
            problems += unused(str(path), "Pages are Markdown; other files go in static/.")
    slugs = {*RESERVED, *map(_slug, files.values())}
    pages: dict[str, Page] = {}
    for path, stem in files.items():
        slug, folder = _slug(stem), _slug(stem.lower().removesuffix("/index"))
        if folder not in slugs and not (content / "static" / folder / "index.html").exists():
            slug = folder
        with collecting(problems):
            if not slug or slug in RESERVED or slug in pages:
                raise refuse(shown(path), f"the address {slug}/ is taken", "Rename the file.")
            pages[slug] = _page(slug, read_file(path))
    redirecting = with_former_slugs(pages, files, RESERVED)
    return sorted(redirecting, key=lambda page: (page.order, page.slug))


def _page(slug: str, file: File) -> Page:
    data, head, body = structured.split(file)
    keys = structured.convert(data, PageKeys, head)
    if not body.text.strip():
        raise refuse(file.path, "the page is empty", "Write it or remove it.")
    heading, body = take_title(body)
    title = keys.title or heading or slug.capitalize()
    return Page(slug, title, body.text, keys.order, file.path, body.line)
