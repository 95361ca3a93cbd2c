"""Compare a published page with what a fresh run would put on it."""

from html.parser import HTMLParser
from pathlib import Path

from site_builder.load.text import shown
from site_builder.model import Neighbours, Showing, Site
from site_builder.render.family import case_page
from site_builder.render.record import Record
from site_builder.render.theme import Theme
from site_builder.verifying.inquiry import Inquiry
from site_builder.verifying.records import Verified, python_note

THEME = Theme(Site())
SEPARATE = {"td", "th", "dd", "dt"}


class MarkedParts(HTMLParser):
    """The text of each element that has a data-check attribute."""

    def __init__(self, page: str) -> None:
        super().__init__()
        self.parts: dict[str, list[str]] = {}
        self.open: list[tuple[str, str]] = []  # the marked element and those of its kind in it
        self.feed(page)

    def handle_starttag(self, tag: str, attrs: list[tuple[str, str | None]]) -> None:
        if not self.open and (name := dict(attrs).get("data-check")):
            self.open.append((tag, name))
            self.parts.setdefault(name, [])
        elif self.open and tag == self.open[0][0]:
            self.open.append(self.open[0])
        elif tag in SEPARATE:
            self.handle_data("\t")

    def handle_endtag(self, tag: str) -> None:
        if self.open and tag == self.open[0][0]:
            self.open.pop()

    def handle_data(self, data: str) -> None:
        if self.open:
            self.parts[self.open[0][1]].append(data)


def marked(page: str) -> dict[str, str]:
    try:
        parts = MarkedParts(page).parts
    except AssertionError:  # how html.parser refuses a malformed declaration
        return {}
    return {name: "".join(text).replace("\r", "").strip() for name, text in parts.items()}


def fresh_page(verified: Verified, template: str = "case.html") -> str:
    record, case = verified
    return case_page(THEME, Showing([case], Neighbours()), case, record, template).decode()


def check_page(inquiry: Inquiry, path: Path, record: Record, page: str, fresh: str) -> None:
    """An archive's own templates may leave parts out, but no fixture table or digest."""
    found, wanted = marked(page), marked(fresh)
    for name in {**wanted, **found}:
        if name not in found:
            if not inquiry.own_templates or name.endswith(("table", "digest")):
                inquiry.mismatch(shown(path), record["id"], f"the page has no {name}")
        elif found[name] != wanted.get(name):
            cause = f"the {name} on the page is not what the record and a fresh run give"
            inquiry.mismatch(shown(path), record["id"], cause + python_note(record))
