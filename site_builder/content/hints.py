"""What to say of a file that is not read."""

import contextlib
import difflib
import os
from collections.abc import Iterator
from pathlib import Path
from urllib.parse import quote, unquote

from site_builder.common.files import shown
from site_builder.content.file_names import RECORD_ENDINGS, is_family_file
from site_builder.content.text import COPY, IMAGE_TYPES, is_passed_over, portable, read_text
from site_builder.problems import ContentError, Problem, nearest

TOP_LEVEL = ("cases", "members.json", "pages", "site.toml", "static", "templates")
SOURCE_ENDINGS = (".py", ".md")


def unread(content: Path) -> Iterator[Problem]:
    """Warn of entries beside cases/ that seem meant to be read: misspelt names, and cases."""
    for name in sorted(os.listdir(content)):
        lowered = name.lower()
        if lowered == "site.toml" and not os.path.getsize(content / name):
            remedy = "The defaults apply: fill it in or remove it."
            yield Problem(shown(content / name), "the file is empty", remedy, warning=True)
        if lowered in TOP_LEVEL or is_passed_over(name):
            continue
        if near := difflib.get_close_matches(lowered, TOP_LEVEL, 1, cutoff=0.7):
            remedy = f"Did you mean `{near[0]}`?"
        elif lowered.endswith(RECORD_ENDINGS) or os.path.exists(content / name / "case.md"):
            remedy = "Families and records go in cases/."
        else:
            continue
        yield Problem(shown(content / name), "it is not used", remedy, warning=True)


def _is_named_nearby(path: Path) -> bool:
    """Whether a Markdown file in its folder, or in one of the two above, has its name."""
    name = portable(path.name)
    files = (file for folder in path.parents[:3] for file in folder.glob("*.[mM][dD]"))
    for file in files:
        with contextlib.suppress(ContentError):
            if name in portable(unquote(read_text(file))):
                return True
    return False


def unused(path: str, remedy: str) -> list[Problem]:
    """The warning for a file that is not read. An image is used if a text near it names it."""
    if Path(path).suffix.lower() in IMAGE_TYPES:
        if _is_named_nearby(Path(path)):
            return []
        remedy = f"Show it with `![What it shows]({quote(os.path.basename(path))})`, or remove it."
    return [Problem(shown(path), "this file is not used", remedy, warning=True)]


def stray(path: str, known: tuple[str, ...], in_family: bool) -> list[Problem]:
    """Report a file that is not read: code or a misspelt name as a problem, others as warnings."""
    name = os.path.basename(path).lower()
    stem, ending = os.path.splitext(name)
    original = COPY.sub("", name)
    if original in known or (in_family and original != name and is_family_file(original)):
        return []
    if stem in ("readme", "license", "licence", "copying"):
        return []
    stems = {os.path.splitext(file)[0]: file for file in known}
    near = nearest(name.partition(".")[0], stems) if ending not in IMAGE_TYPES else None
    if near and (ending in SOURCE_ENDINGS or nearest(name, known)):
        remedy = f"Did you mean `{stems[near]}`?"
    elif ending == ".py":
        remedy = "Code that the stages share goes in shared/. Or move it out."
    elif not in_family and ending in (".txt", ".zip"):
        return unused(path, "Use `import` for a bundle or page text.")
    elif ending == ".md":
        return unused(path, "Put its text in a section of case.md, or move it to pages/.")
    else:
        return unused(path, "A solver's data goes in shared/; a download in static/.")
    return [Problem(shown(path), "this is not a file of a family", remedy)]
