"""The case.md of a draft. Of a commit's message it takes only the subject, without people."""

import re
from urllib.parse import urlsplit

from site_builder.commands.family_folder import front_matter
from site_builder.commands.from_git.fixture_search import Chosen
from site_builder.commands.from_git.licences import licence_name
from site_builder.commands.from_git.metadata import Metadata
from site_builder.commands.from_git.repository import Commit, Repository
from site_builder.commands.from_git.versions import FAILURE, REPAIR, Versions
from site_builder.judge.held_fix import COMMIT_KEY
from site_builder.load.secrets import is_public_address

TITLE_LENGTH = 120
FORGE_HOSTS = ("github.com", "gitlab.com", "codeberg.org", "bitbucket.org")
FORGE = re.compile(r"https://(?:github\.com|gitlab\.com|codeberg\.org)/[\w.-]+/[\w.-]+")
# Words of thanks, a mail address, and an account's name. A decorator looks like one, and stays.
PEOPLE = re.compile(
    r"(?i)[,;(]?\s*\b(?:thanks|thx|(?:reported|patch|suggested|contributed)[ -]by)\b[^)]*\)?"
    r"|<?[\w.+-]+@[\w-]+(?:\.[\w-]+)+>?|\(?\b(?:by|from|cc) @[\w-]+\)?"
)
REQUEST_NUMBER = re.compile(r"(?i) \((?:(?:fix(?:es)? )?#|issue ?#?)\d+\)|^fix(?:es)? #\d+: ")
UNWRITTEN = """
## Root cause

FILL IN: Write the root cause: the mechanism behind that symptom.
{attempts}
## Contract

FILL IN: Write the contract: all that someone needs in order to write a correct fix.
"""
UNWRITTEN_ATTEMPTS = """
## Unsuccessful approach

FILL IN: Say why the earlier fix was not enough.
"""


def title_of(repository: Repository, commit: Commit) -> str:
    lines = [line for line in commit.message[:10_000].split("\n") if line.strip()]
    if len(commit.parents) > 1 and lines and lines[0].startswith("Merge "):  # it names a branch
        is_request = lines[0].startswith("Merge pull request") and len(lines) > 1
        if not is_request and repository.objects(commit.parents[1:2]):
            return title_of(repository, repository.commit(commit.parents[1]))
        lines = lines[1:]
    title = PEOPLE.sub("", " ".join(lines[0][:1000].split())) if lines else ""
    for person in filter(None, commit.people):
        # A name of one word may be a word of the subject too, as in "Fix the test".
        lead = r"(?:(?:by|from) )?" if " " in person or "@" in person else r"(?:by |from |@)"
        title = re.sub(rf"(?i)(?<!\w){lead}{re.escape(person)}(?!\w)", "", title)
    title = REQUEST_NUMBER.sub("", title).replace("`", "")  # a title is not Markdown
    title = "".join(c if c.isprintable() else " " for c in re.sub(r" [(\[]\s*[)\]]", "", title))
    title = " ".join(title.split()).strip(" ,;:-").removesuffix(".")
    if len(title) > TITLE_LENGTH:
        title = title[: TITLE_LENGTH - 1].rsplit(" ", 1)[0] + "…"
    return title or f"Commit {commit.short}"


def _web_page(remote: str) -> str:
    """The public page of a repository, by an address to clone it from, or nothing."""
    try:
        parts = urlsplit(re.sub(r"^[\w.-]+@([\w.-]+):/?", r"ssh://\1/", remote))
    except ValueError:
        return ""
    path = parts.path.rstrip("/").removesuffix(".git")
    if parts.scheme in ("http", "https"):
        page = f"{parts.scheme}://{parts.netloc.rpartition('@')[2]}{path}"
    elif parts.hostname in FORGE_HOSTS:  # any other may be an alias, or a server's own folder
        page = f"https://{parts.hostname}{path}"
    else:
        return ""
    return page if is_public_address(page) and re.fullmatch(r"[\w:/.~%+-]+", page) else ""


def source_of(repository: Repository, metadata: Metadata, commit: Commit) -> str:
    named = [each for key in ("repository", "urls", "url") for each in metadata.field(key)]
    stated = [found[0] for each in named if (found := FORGE.match(each))]
    stated = [each for each in stated if "/sponsors/" not in each]
    page = next(filter(None, map(_web_page, [repository.origin, *stated])), "")
    return page and f"{page}/commit/{commit.id}"


def _body(versions: Versions, chosen: Chosen, project: str, held: bool) -> str:
    count = len(chosen.trials[FAILURE].failing)
    tests, fail, passes = f"{count:,} tests", "fail", "pass"
    if count == 1:
        tests, fail, passes = "One test", "fails", "passes"
    abstract = f"{tests} of {f'`{project}`' if project else 'the project'} {fail}"
    if not held:  # even the commit before the fix leads a reader to it
        before, fix = versions.commits[FAILURE], versions.commits[REPAIR]
        abstract += f" at commit `{before.short}`, and {passes} at `{fix.short}`"
    abstract += ".\n<!-- Replace this abstract with what a user would see go wrong. -->\n"
    return abstract + UNWRITTEN.format(
        attempts=UNWRITTEN_ATTEMPTS if len(versions.commits) > 2 else ""
    )


def case_text(
    keys: dict[str, object], versions: Versions, metadata: Metadata, chosen: Chosen, held: bool
) -> str:
    """`keys` are those that do not depend on the tests."""
    fix = versions.commits[REPAIR]
    keys = keys | {
        "date": fix.date,
        "license": licence_name(metadata),
        "format": 2,
        "draft": True,
        "requires": chosen.pinned.pins,
        "tests": chosen.tests,
        "extra": {COMMIT_KEY: fix.id},
    }
    if held:
        del keys["source"], keys["date"], keys["extra"]
    return front_matter(keys) + _body(versions, chosen, metadata.name, held)
