"""Read a family folder."""

import re

from msgspec.structs import replace

from site_builder.load import running_keys
from site_builder.load.accept_code import accept_code
from site_builder.load.case_keys import Keys, read_keys
from site_builder.load.checks import check_about
from site_builder.load.file_names import LOCK_FILE, SHARED, SOLVER_FILES, stage_of
from site_builder.load.secrets import is_public_address
from site_builder.load.stages import Contents, stages_in
from site_builder.load.structured import line_of
from site_builder.load.write_up import describe, read_prose
from site_builder.markup.outline import recorded
from site_builder.model import STAGE_NAMES, About, Family, File, Plan, Role, Site, Stage, case_title
from site_builder.problems import ContentError, Kind, Problem, errors, refuse

PLACEHOLDER = "FILL IN:"


def unfinished(file: File) -> list[Problem]:
    if not file.text.strip():
        return [Problem(file.path, "the file is empty", "Write it or remove it.")]
    return [
        Problem(
            file.path,
            "not filled in yet",
            line.partition(PLACEHOLDER)[2].strip(' "'),
            number,
            kind=Kind.PLACEHOLDER,
        )
        for number, line in enumerate(file.text.split("\n"), 1)
        if PLACEHOLDER in line
    ]


def _is_unwritten_prose(problem: Problem) -> bool:
    return problem.kind is Kind.PLACEHOLDER and problem.path.lower().endswith(".md")


def _missing(path: str, contents: Contents) -> list[Problem]:
    has_tests = contents.tests or re.search(r"(?m)^\W*tests\W*[=:]", contents.text["case.md"].text)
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
    contents: Contents, keys: Keys, stages: dict[str, Stage]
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
    problems = _missing(path, contents)
    problems += [each for own in files if "/" not in own for each in unfinished(files[own])]
    try:
        keys, body = read_keys(files["case.md"], name, site, bool(contents.tests))
    except ContentError as error:
        said = (
            error.problems if files["case.md"].text.strip() else ()
        )  # an empty file is reported above
        raise ContentError(*problems, *said) from None
    prose = read_prose(body, keys, problems)
    if keys.draft:
        problems = [each for each in problems if not _is_unwritten_prose(each)]
    first = describe(keys, prose, site)
    problems += check_about(first, files["case.md"])
    first = _with_public_sources(first, files["case.md"], problems)
    if errors(problems):
        raise ContentError(*problems)
    packages = running_keys.packages_of(keys, files["case.md"], contents)
    first = replace(first, limits=running_keys.limits_of(keys, site), requires=packages)
    if problems_in_lock := check_about(first, files.get(LOCK_FILE, files["case.md"])):
        raise ContentError(*problems_in_lock)

    provenance = {
        "created_by": keys.created_by or site.created_by or site.name,
        "dependencies": ", ".join(keys.requires) or "Python standard library",
        "family": keys.family,
        "license": keys.license or site.license,
        "split": "open-access",
    }
    stages = stages_in(contents, is_project=bool(keys.tests))
    note, stages = _first_repair_note(contents, keys, stages)
    failure = stages[STAGE_NAMES[Role.FAILURE]]
    tests = running_keys.selected_tests(keys, files["case.md"], contents, failure.tree)
    if tests:
        doctests = running_keys.has_doctests(tests, failure.tree)
        first = replace(first, kind="tests", tests=tests, doctests=doctests)
    elif "fixtures.py" in files:
        kind = "project" if failure.places else "function"
        first = replace(first, kind=kind, accept=accept_code(files["fixtures.py"]))
    else:
        raise refuse(f"{path}/fixtures.py", "the file is missing", "Add it, or tests.")

    plans = []
    for variant, case_id in enumerate(keys.ids, 1):
        about = replace(
            first,
            id=case_id,
            variant=variant,
            title=case_title(first.title, variant) if keys.variants > 1 else first.title,
            provenance={**provenance, "seed": variant},
        )
        plans.append(Plan(about, files["case.md"], stages, repair_note=note))
    return Family(
        keys.family,
        path,
        plans,
        keys.is_held(site),
        files,
        tuple(problems),
        shared=contents.tree(contents.below(SHARED)),
        held_out_tests=contents.held_out_tests,
    )
