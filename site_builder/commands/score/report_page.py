"""The report of a scoring run as one page that needs no other file."""

import base64
import hashlib
import os
from pathlib import Path
from urllib.parse import quote

from site_builder.commands.score.grade import RESULTS, Grade
from site_builder.load.site_files import load_site
from site_builder.options import Scores
from site_builder.render.theme import Theme
from site_builder.version import TEMPLATES

SHOWN_CODE = 10_000  # characters


def _examples(grades: list[Grade]) -> list[tuple[Grade, int]]:
    """The first sample with each result, and how many have it. Failures come first."""
    alike: dict[str, list[Grade]] = {}
    for grade in sorted(grades, key=lambda grade: grade.passed):
        alike.setdefault(grade.result, []).append(grade)
    return [(own[0], len(own)) for own in alike.values()]


def is_report_page(data: bytes) -> bool:
    return b"<h1>Repair scores</h1>" in data and b'<p class="digest">Task digest' in data


def report_page(content: Path, scores: Scores, path: Path) -> bytes:
    """Cases are linked at `base_url`, or else in the site beside the content."""
    from markupsafe import Markup

    site = load_site(content)
    beside = os.path.relpath(content.resolve().with_name("public"), path.parent)
    sheets = (TEMPLATES / "assets/site.css", TEMPLATES / "score_report.css")
    style = "".join(sheet.read_text(encoding="utf-8") for sheet in sheets)
    digest = base64.b64encode(hashlib.sha256(style.encode()).digest()).decode()
    return Theme(site).render(
        "score_report.html",
        "report.html",
        report=scores.summary,
        tasks=scores.tasks,
        examples=_examples,
        meanings=RESULTS,
        shown_code=SHOWN_CODE,
        site_url=site.base_url.rstrip("/") or quote(os.fsencode(Path(beside).as_posix())),
        style=Markup(style),
        style_hash=f"sha256-{digest}",
    )
