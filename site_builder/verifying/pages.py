"""Compare a published page with what a fresh run would put on it."""

from html.parser import HTMLParser

from site_builder.model import Neighbours, Showing, Site
from site_builder.render.family import case_page
from site_builder.render.theme import Theme
from site_builder.verifying.records import Verified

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
    return {
        name: "".join(text).replace("\r", "").strip()
        for name, text in MarkedParts(page).parts.items()
    }


def fresh_page(verified: Verified, template: str = "case.html") -> str:
    record, case = verified
    return case_page(THEME, Showing([case], Neighbours()), case, record, template).decode()


def page_faults(page: str, fresh: str, own_templates: bool) -> list[str]:
    """An archive's own templates may leave parts out, but no fixture table or digest."""
    found, wanted = marked(page), marked(fresh)
    required = [name for name in wanted if not own_templates or name.endswith(("table", "digest"))]
    faults = [f"the page has no {name}" for name in required if name not in found]
    return faults + [
        f"the {name} on the page is not what the record and a fresh run give"
        for name, text in found.items()
        if wanted.get(name) != text
    ]
