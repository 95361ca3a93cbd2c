"""Like pages for Hugo and MkDocs: two highlighted solvers and two fixture tables for each case.

Both get a one-line theme, so that neither pays for navigation or search. Hugo runs twice: with its
feeds off, and with its default settings, under which it renders every page again for two feeds.
"""

import json
import re
from pathlib import Path
from typing import Any

from timing import require

SOLVER = re.compile(r"^def solve.*?(?=^def check)", re.M | re.S)
HIGHLIGHTED = re.compile(r'<span (?:class="k"|style="color:#\w+")>def<')


def markdown(record: dict[str, Any]) -> str:
    parts = [f"# {record['title']}", record["abstract"], record["root_cause"], record["contract"]]
    for stage, script in record["implementations"].items():
        solver = SOLVER.findall(script["source"])[0]
        rows = [
            f"| {row['check']} | `{row['actual']}` | `{row['expected']}` | {row['passed']} |"
            for row in record["verification"][stage]["observations"]
        ]
        table = "\n".join(["| Fixture | Actual | Expected | Passed |", "|---|---|---|---|", *rows])
        parts += [f"## {stage}", f"```python\n{solver}```", table, script["sha256"]]
    return "\n\n".join(parts) + "\n"


def write_tree(folder: Path, files: dict[str, str]) -> None:
    for name, text in files.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_text(text, encoding="utf-8")


def write_hugo(folder: Path, records: list[dict[str, Any]]) -> None:
    pages = {
        f"content/cases/{each['id']}.md": json.dumps({"title": each["title"]})
        + "\n\n"
        + markdown(each)
        for each in records
    }
    settings = (
        'publishDir = "site"\ndisableKinds = ["home", "section", "taxonomy", "term", "rss"]\n'
        "[markup.highlight]\nnoClasses = false\n"
    )
    layout = "<!doctype html><title>{{ .Title }}</title>{{ .Content }}"
    configs = {"hugo.toml": settings, "defaults.toml": 'publishDir = "site"\n'}
    write_tree(folder, {**pages, **configs, "layouts/_default/single.html": layout})


def write_mkdocs(folder: Path, records: list[dict[str, Any]]) -> None:
    pages = {f"docs/cases/{each['id']}.md": markdown(each) for each in records}
    settings = (
        "site_name: Cases\ntheme: {name: null, custom_dir: theme}\nplugins: []\n"
        "markdown_extensions: [codehilite]\n"
    )
    layout = "<!doctype html><title>{{ page.title }}</title>{{ page.content }}"
    write_tree(folder, {**pages, "mkdocs.yml": settings, "theme/main.html": layout})


def check_pages(site: Path, count: int) -> None:
    """Ours and theirs alike."""
    pages = [path.read_text(encoding="utf-8") for path in site.glob("cases/*/index.html")]
    whole = sum(page.count("<table") >= 2 and len(HIGHLIGHTED.findall(page)) >= 2 for page in pages)
    require(whole == count, f"{site} has {whole} whole pages, and not {count}")
