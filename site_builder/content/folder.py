"""Turn the files of a family folder into a Family. `read_folder`, at the end, has the steps."""

import difflib
import posixpath
import re
from collections.abc import Iterator

import msgspec
from msgspec.structs import replace

from site_builder.content import locks
from site_builder.content.file_names import (
    LOCK_FILE,
    SHARED,
    SOLVER_FILES,
    TEST_FILE,
    stage_of,
)
from site_builder.content.keys import SHARED_KEYS, Keys, check_about, read_keys
from site_builder.content.markdown import (
    Chapter,
    chapters,
    is_formula,
    mathml,
    parse_parts,
    recorded,
    with_lines,
)
from site_builder.content.secrets import is_public_address
from site_builder.content.stages import Contents, accept_code, stages_in
from site_builder.content.structured import line_of
from site_builder.content.text import portable
from site_builder.model import (
    COMMAND_LIMITS,
    STAGE_NAMES,
    About,
    Environment,
    Family,
    File,
    Limits,
    Plan,
    Role,
    Section,
    Site,
    Stage,
    Tree,
    case_title,
    role_of,
)
from site_builder.problems import ContentError, Kind, Problem, collecting, errors, refuse

HEADINGS = (
    "Root cause",
    "Unsuccessful approach",
    "Contract",
    "Why this case matters",
    "Limitations",
)
REQUIRED = ("Root cause", "Contract")
KNOWN = {heading.lower(): heading for heading in ("", *HEADINGS)}
MOST_COMPARED = 100  # of the author's headings, in the search for a misspelt one

NEW_NAMES = "New names and data"  # the heading of a section that every prompt has
PLACEHOLDER = "FILL IN:"
NOT_FIXED = "This bug is not fixed yet, and its root cause has not been written up."
METHOD_OF_TESTS = "Each version of the code was run on each of the tests shown."


def _describe(keys: Keys, body: File, is_fixed: bool, site: Site, problems: list[Problem]) -> About:
    """What case.md says of the first variant."""
    known: dict[str, str] = {}  # by heading; the abstract has none
    others = []  # under headings of the author's choice
    with collecting(problems):
        for chapter in chapters(body, KNOWN):
            heading = KNOWN.get(chapter.name)
            if heading is None:
                others.append(chapter)
            elif heading in known:
                cause = f"`## {heading}` is given twice"
                problems.append(Problem(body.path, cause, "Keep one.", chapter.line))
            else:
                known[heading] = recorded(chapter.body.text)
        if not is_fixed and not known.get("Root cause"):
            known["Root cause"] = NOT_FIXED
        if not keys.draft:
            problems += _missing_prose(body, known, others)
        problems += _unreadable_formulas(body)
    shared = {key: getattr(keys, key) for key in SHARED_KEYS}
    shared |= {
        "title": keys.title.strip(),
        "category": keys.category.strip(),
        "date": keys.date.isoformat() if keys.date else None,
    }
    return About(
        **shared,
        abstract=known.get("", ""),
        root_cause=known.get("Root cause", ""),
        contract=known.get("Contract", ""),
        failed_approach=known.get("Unsuccessful approach") or None,
        relevance=known.get("Why this case matters") or None,
        limitations="\n\n".join(filter(None, [known.get("Limitations"), site.limitations])),
        sections=tuple(Section(recorded(own.heading), recorded(own.body.text)) for own in others),
        method=site.method,
        variant_policy=site.variant_policy,
        limits=_limits_of(keys, site),
        prose="markdown",
    )


def _unreadable_formulas(body: File) -> Iterator[Problem]:
    if "$" in body.text or "math" in body.text:
        for token, _, line in with_lines(parse_parts([body.text])[0]):
            if is_formula(token) and not mathml(token):
                cause = "this formula cannot be typeset, so its source is shown"
                remedy = r"Mend it, or write \$ for a dollar sign."
                yield Problem(body.path, cause, remedy, body.line + line, warning=True)


def _misspelt(heading: str, others: list[Chapter]) -> Chapter | None:
    by_name = {chapter.name[:80]: chapter for chapter in others[:MOST_COMPARED]}
    near = difflib.get_close_matches(heading.lower(), by_name, 1, cutoff=0.85)
    return by_name[near[0]] if near else None


def _missing_prose(body: File, known: dict[str, str], others: list[Chapter]) -> list[Problem]:
    problems = []
    if not known[""]:
        remedy = "Say what a user would see go wrong, below the front matter."
        problems.append(Problem(body.path, "the abstract is missing", remedy, body.line))
    for heading in HEADINGS:
        required = heading in REQUIRED
        if heading not in known and (near := _misspelt(heading, others)):
            cause = f"`## {heading}` is missing, and `## {near.heading[:80]}` is much like it"
            remedy = f"Did you mean `{heading}`?"
            problems.append(Problem(body.path, cause, remedy, near.line, warning=not required))
        elif required and not known.get(heading):
            problems.append(Problem(body.path, f"`## {heading}` is missing or empty", "Write it."))
    return problems


def _limits_of(keys: Keys, site: Site) -> Limits | None:
    """The family's limits, filled in from the site's. None if they come to the default ones."""
    given = {key: value for key, value in msgspec.to_builtins(keys.limits or {}).items() if value}
    if keys.command:  # the site's are for one call
        return replace(COMMAND_LIMITS, **given)
    merged = replace(site.limits, **given)
    return None if merged == Limits() else Limits(float(merged.seconds), merged.memory_mb)


def _with_lock(about: About, pinned: Environment, files: dict[str, File]) -> About:
    """The pins give way to all the packages that they bring."""
    if not pinned.requires:
        return about
    case, lock = files["case.md"], files.get(LOCK_FILE)
    if lock:
        if locked := locks.read_lock(pinned, lock.text):
            about = replace(about, requires=locked.requires, hashes=locked.hashes)
            if problems := check_about(about, lock):
                raise ContentError(*problems)
            return about
        locks.refuse_hand_written(lock, pinned)
    cause = f"{LOCK_FILE} is missing, or was made for other pins"
    raise refuse(case.path, cause, "Run `check` to make it.", line_of(case, "requires"))


def _has(tree: Tree, path: str) -> bool:
    return path in tree or any(file.startswith(f"{path}/") for file in tree)


def _selected_tests(selectors: tuple[str, ...], contents: Contents, tree: Tree) -> tuple[str, ...]:
    """What pytest is to collect."""
    if not selectors:
        return tuple(sorted({name.partition("/")[0] for name in contents.tests} - {"conftest.py"}))
    selected = []
    for selector in selectors:
        typed, colons, test = selector.partition("::")
        path = posixpath.normpath(portable(typed).replace("\\", "/"))
        top, slash, below = path.partition("/")
        if not _has(tree, path):  # the family's own folders have lower case, however they are typed
            path = top.lower() + slash + below
        if not _has(tree, path):
            case = contents.text["case.md"]
            cause = f"`tests` names {path[:200]}, which the family does not have"
            raise refuse(case.path, cause, "Start at its top.", line_of(case, "tests"))
        selected.append(path + colons + test)
    return tuple(selected)


def _with_kind(about: About, folder: str, contents: Contents, failure: Stage) -> About:
    """Its fixtures come from a command, from fixtures.py or from tests."""
    fixtures = contents.text.get("fixtures.py")
    if fixtures and (about.command or about.tests or contents.tests):
        other = "a `command`" if about.command else "tests"
        cause = f"the family has {other} too, and only one of the two can give its fixtures"
        raise refuse(fixtures.path, cause, "Keep one.")
    if about.command:
        return replace(about, kind="command")
    if fixtures:
        kind = "project" if failure.is_project else "function"
        return replace(about, kind=kind, accept=accept_code(fixtures))
    tests = _selected_tests(about.tests, contents, failure.tree)
    if not tests:
        raise refuse(f"{folder}/fixtures.py", "the file is missing", "Add it, or tests.")
    return replace(about, kind="tests", tests=tests, doctests=has_doctests(tests, failure.tree))


def has_doctests(selected: tuple[str, ...], tree: Tree) -> bool:
    """Whether a selected file has examples, for which pytest needs an option."""
    paths = {selector.partition("::")[0] for selector in selected}
    for path, data in tree.items():
        is_test = TEST_FILE.fullmatch(posixpath.basename(path)) and "conftest" not in path
        is_selected = path in paths or (is_test and any(path.startswith(f"{p}/") for p in paths))
        if is_selected and path.endswith(".py") and b">>> " in data:
            return True
    return False


def _unfinished(file: File) -> list[Problem]:
    if not file.text.strip():
        return [Problem(file.path, "the file is empty", "Write it or remove it.")]
    problems = []
    for number, line in enumerate(file.text.split("\n"), 1):
        if PLACEHOLDER in line:
            remedy = line.partition(PLACEHOLDER)[2].strip(' "')
            cause = "not filled in yet"
            problems.append(Problem(file.path, cause, remedy, number, kind=Kind.PLACEHOLDER))
    return problems


def _is_unwritten_prose(problem: Problem) -> bool:
    return problem.kind is Kind.PLACEHOLDER and problem.path.lower().endswith(".md")


def _missing_files(path: str, contents: Contents) -> list[Problem]:
    case = contents.text["case.md"]
    has_tests = contents.tests or re.search(r"(?m)^\W*(tests|command)\W*[=:]", case.text)
    needed = {
        SOLVER_FILES[Role.FAILURE]: STAGE_NAMES[Role.FAILURE] in map(stage_of, contents.raw),
        "fixtures.py": "fixtures.py" in contents.text or has_tests,
    }
    return [
        Problem(f"{path}/{name}", "the file is missing", "Every family needs it.")
        for name, present in needed.items()
        if not present
    ]


def _first_repair_note(
    contents: Contents, stages: dict[str, Stage]
) -> tuple[str | None, dict[str, Stage]]:
    """The first repair's note, and the stages without it, since a record keeps it apart.

    It comes from repair.md, or from the Markdown file that is named after the stage.
    """
    file = contents.text.get("repair.md")
    note = recorded(file.text) if file else None
    first = next((stage for stage in stages.values() if stage.role is Role.REPAIR), None)
    if not first or first.note is None:
        return note, stages
    if file:
        raise refuse(file.path, f"{first.name}.md describes the same repair", "Keep one.")
    return first.note, {**stages, first.name: replace(first, note=None)}


def _with_public_sources(about: About, case: File, problems: list[Problem]) -> About:
    """The warning does not quote the address, which may hold a token."""
    public = tuple(filter(is_public_address, about.sources))
    if public == about.sources:
        return about
    if not errors(problems):
        cause = "`source` has an address with a private host or credentials, which is left out"
        remedy = "Give a public address, or remove it."
        problems.append(Problem(case.path, cause, remedy, line_of(case, "source"), warning=True))
    return replace(about, source=public or None)


def read_folder(path: str, name: str, contents: Contents, site: Site) -> Family:
    files = contents.text
    case = files["case.md"]
    problems = _missing_files(path, contents)
    for file_name, file in files.items():
        if "/" not in file_name:
            problems += _unfinished(file)
    try:
        keys, body = read_keys(case, name, site, bool(contents.tests))
    except ContentError as error:
        if case.text.strip():  # an empty file is among the problems already
            problems += error.problems
        raise ContentError(*problems) from None
    has_repair = any(role_of(stage_of(file) or "") is Role.REPAIR for file in contents.raw)
    first = _describe(keys, body, has_repair or keys.is_held(site), site, problems)
    if keys.draft:
        problems = [problem for problem in problems if not _is_unwritten_prose(problem)]
    problems += check_about(first, case)
    first = _with_public_sources(first, case, problems)
    if errors(problems):
        raise ContentError(*problems)
    first = _with_lock(first, locks.wanted(keys, bool(contents.tests)), files)
    stages = stages_in(contents, is_project=bool(keys.tests or keys.command))
    note, stages = _first_repair_note(contents, stages)
    first = _with_kind(first, path, contents, stages[STAGE_NAMES[Role.FAILURE]])
    if keys.variants == 1 and (first.tests or first.command):
        # What is usually said of variants would only puzzle a reader.
        first = replace(first, variant_policy=None)
        if site.method == Site().method:
            first = replace(first, method=METHOD_OF_TESTS)

    needs = ("sh", *keys.tools) if keys.command else keys.requires
    provenance = {
        "created_by": keys.created_by or site.created_by or site.name,
        "dependencies": ", ".join(needs) or "Python standard library",
        "family": keys.family,
        "license": keys.license or site.license,
        "split": "open-access",
    }
    plans = []
    for variant, case_id in enumerate(keys.ids, 1):
        about = replace(
            first,
            id=case_id,
            variant=variant,
            title=case_title(first.title, variant) if keys.variants > 1 else first.title,
            provenance={**provenance, "seed": variant},
        )
        plans.append(Plan(about, case, stages, repair_note=note))
    return Family(
        keys.family,
        path,
        plans,
        keys.is_held(site),
        files,
        tuple(problems),
        shared=contents.tree(contents.below(SHARED)),
        held_out_tests=contents.held_out_tests,
        controls=contents.controls,
    )
