"""`check --against`: compare the archive with a git revision of it, or with a built site.

Both states are reduced to the `Facts` of their cases, and `compare` says what became of each
family and which published ids are lost.
"""

import dataclasses
import json
import os
from collections import Counter
from collections.abc import Iterator
from functools import partial
from pathlib import Path

import msgspec

from site_builder.archive import Archive, drop_problems_if_withdrawn
from site_builder.common import ids
from site_builder.common.files import sha256, shown, temporary_folder
from site_builder.common.git import GitError, git
from site_builder.content.source import Part, Source
from site_builder.model import STAGE_NAMES, Findings, Role, Site, family_title
from site_builder.pipeline import examine
from site_builder.problems import ContentError, Problem, UsageError, errors, refuse
from site_builder.render.records import Record, case_record
from site_builder.verifier.verifying import INDEX, published_records, read_index
from site_builder.work.cache import ResultCache
from site_builder.work.keys import key_of


class Facts(msgspec.Struct, frozen=True, kw_only=True):
    """What is public of a case, taken from its record."""

    id: str
    family: str
    title: str
    withdrawn: bool = False
    draft: bool = False
    held: bool = False
    digest: str = ""  # empty where the code gave no results, and then so are the two below
    fixtures: dict[str, str] = {}  # by label: a hash of the input and the expected value
    outcomes: dict[str, dict[str, str]] = {}  # by stage and label
    path: str = ""  # where a message about it points
    may_derive: bool = False  # a record that did not run, so its family may have more ids


def _by_label(rows: list[Record]) -> dict[str, Record]:
    """Another archive's record may use a label twice."""
    seen: Counter[str] = Counter()
    labelled = {}
    for row in rows:
        label = str(row["check"])
        seen[label] += 1
        labelled[label if seen[label] == 1 else f"{label} ({seen[label]})"] = row
    return labelled


def _facts_of_record(record: Record, path: str = "") -> Facts:
    stages = {name: _by_label(run["observations"]) for name, run in record["verification"].items()}
    return Facts(
        id=record["id"],
        family=record["family"],
        title=family_title(record["title"]),
        withdrawn=record.get("withdrawn") is not None,
        draft=record.get("draft", False),
        held="member_only" in record,
        digest=record["sha256"],
        fixtures={
            label: sha256(json.dumps([row["input"], row["expected"]], sort_keys=True))
            for label, row in stages[STAGE_NAMES[Role.FAILURE]].items()
        },
        outcomes={
            name: {label: row["outcome"] for label, row in rows.items()}
            for name, rows in stages.items()
        },
        path=path,
    )


def _observed(
    site: Site, parts: list[Part], results: ResultCache, _: None
) -> tuple[Findings, list[Facts]]:
    examined = examine(parts, site, results)
    records = (case_record(case, None) for case in examined.public_cases)
    return examined.findings, [_facts_of_record(record, parts[0].path) for record in records]


def _for_every_id(source: Source, made: tuple[Findings, list[Facts]]) -> list[Facts]:
    findings, observed = made
    is_notice = drop_problems_if_withdrawn(source, findings)
    known = {} if is_notice else {facts.id: facts for facts in observed}
    bare = Facts(
        id="",
        family=source.name,
        title=source.title,
        withdrawn=not source.listed,
        draft=source.draft,
        path=shown(source.first_file.path),
        may_derive=not (source.is_folder or is_notice),
    )
    return [
        known.get(case_id) or msgspec.structs.replace(bare, id=case_id)
        for case_id in dict.fromkeys([*findings.ids, *source.ids])
    ]


def _facts_of_sources(archive: Archive, sources: list[Source]) -> list[Facts]:
    step, assignments = partial(_observed, archive.site), [(source, None) for source in sources]
    return [facts for family in archive.work(step, _for_every_id, assignments) for facts in family]


Pair = tuple[Facts | None, Facts | None]  # one id, before and now


class Change(msgspec.Struct, frozen=True):
    kind: str  # added, drafted, withdrawn, restored, changed or removed
    family: str
    title: str
    ids: list[str]
    details: dict[str, list[str]]  # what changed, and in which cases


def _compared(noun: str, before: dict[str, object], now: dict[str, object]) -> Iterator[str]:
    yield from (f"{noun} dropped: {name}" for name in before if name not in now)
    yield from (f"{noun} added: {name}" for name in now if name not in before)
    yield from (f"{noun} changed: {n}" for n in now if before.get(n, now[n]) != now[n])


def _details(before: Facts | None, now: Facts | None) -> Iterator[str]:
    if not (before and now):
        yield "case removed" if before else "case added"
    elif not (before.digest and now.digest):
        if before.digest or now.digest:
            yield "its code gives no results now" if before.digest else "its code runs again"
    else:
        if before.held != now.held:
            yield f"the repair is now {'held' if now.held else 'public'}"
        yield from _compared("stage", dict.fromkeys(before.outcomes), dict.fromkeys(now.outcomes))
        yield from _compared("fixture", dict(before.fixtures), dict(now.fixtures))
        for stage, outcomes in now.outcomes.items():
            for label, outcome in outcomes.items():
                earlier = before.outcomes.get(stage, {}).get(label, outcome)
                if earlier != outcome:
                    yield f"outcome changed: {stage} on {label}: {earlier} -> {outcome}"
        if before.digest != now.digest:
            yield "digest changed"


def _change(pairs: list[Pair]) -> Change | None:
    before = next((facts for facts, _ in pairs if facts), None)
    now = next((facts for _, facts in pairs if facts), None)
    details: dict[str, list[str]] = {}
    case_ids = [next(filter(None, pair)).id for pair in pairs]
    if before and now:
        for case_id, pair in zip(case_ids, pairs, strict=True):
            for text in _details(*pair):
                details.setdefault(text, []).append(case_id)
        if before.withdrawn != now.withdrawn:
            kind = "withdrawn" if now.withdrawn else "restored"
        elif details:
            kind = "changed"
        else:
            return None
    elif not now:
        kind = "removed"
    elif now.draft:
        kind = "drafted"
    else:
        kind = "added"
    latest = now or before
    assert latest
    return Change(kind, latest.family, latest.title, case_ids, details)


def _loss(before: Facts, now: Facts | None, content: str) -> Problem:
    if now is None:
        remedy = 'Put it back. To retire a family, keep its case.md and set `withdrawn = "why"`.'
        return Problem(content, f"is gone, and was published in `{before.family}`", remedy)
    if now.family != before.family:
        cause = f"was published in `{before.family}`, and now belongs to `{now.family}`"
        remedy = f'Use a free id. If the family was only renamed, set `family = "{before.family}"`.'
        return Problem(now.path, cause, remedy)
    if now.draft:
        return Problem(now.path, "was published, and is now a draft", "Set `withdrawn` instead.")
    return Problem(now.path, f"is now spelled {now.id}, so its address is gone", "Put it back.")


def span(case_ids: list[str]) -> str:
    """Ids as a message gives them."""
    first = case_ids[0]
    if len(case_ids) > 2 and case_ids == [ids.shifted(first, n) for n in range(len(case_ids))]:
        return f"{first} to {case_ids[-1]}"
    return ", ".join(case_ids)


def compare(old: list[Facts], new: list[Facts], content: str) -> tuple[list[Change], list[Problem]]:
    """The changes, and a problem for each published id that no longer leads to its case."""
    current = {ids.id_key(facts.id): facts for facts in new}
    unsure = {facts.family for facts in new if facts.may_derive}
    earlier_drafts = {(facts.family, facts.id) for facts in old if facts.draft}
    families: dict[str, list[Pair]] = {}
    losses: dict[Problem, list[str]] = {}
    for before in (facts for facts in old if not facts.draft):
        key = ids.id_key(before.id)
        now = current.get(key)
        if now and (now.id, now.family, now.draft) == (before.id, before.family, False):
            families.setdefault(before.family, []).append((before, current.pop(key)))
        elif now or before.family not in unsure:
            families.setdefault(before.family, []).append((before, None))
            losses.setdefault(_loss(before, now, content), []).append(before.id)
    published = set(families)
    for now in current.values():
        if not (now.draft and (now.family in published or (now.family, now.id) in earlier_drafts)):
            families.setdefault(now.family, []).append((None, now))
    changes = filter(None, map(_change, families.values()))
    problems = [
        msgspec.structs.replace(problem, cause=f"{span(lost)}: the id {problem.cause}")
        for problem, lost in losses.items()
    ]
    return sorted(changes, key=lambda change: ids.id_key(change.ids[0])), problems


def _git(folder: str | Path, *arguments: str, given: str = "", **env: str) -> str:
    try:
        output = git(folder, *arguments, given=os.fsencode(given), **env)
    except GitError as error:
        raise UsageError(f"--against names no built site, and git says: {error}") from None
    return os.fsdecode(output).removesuffix("\n")


def _check_out(content: Path, reference: str, scratch: Path) -> Path:
    """The content folder as it was. An index of our own leaves the user's untouched."""
    top = _git(content, "rev-parse", "--show-toplevel")
    prefix = _git(content, "rev-parse", "--show-prefix")
    tree = _git(top, "rev-parse", "--verify", "--end-of-options", f"{reference}^{{tree}}")
    index, work_tree = str(scratch / "index"), scratch / "content"
    folder = work_tree / prefix
    folder.mkdir(parents=True)
    # Files keep their whole paths, and the revision's attributes, since those decide their bytes.
    _git(top, "read-tree", tree, GIT_INDEX_FILE=index)
    names = _git(content, "ls-files", "-z", "--full-name", GIT_INDEX_FILE=index)
    check_out = (f"--work-tree={work_tree}", "checkout-index", "-z", "--stdin")
    _git(top, *check_out, given=names, GIT_INDEX_FILE=index)
    return folder


def _files_key(archive: Archive, source: Source) -> bytes:
    names = [name for name, _ in source.pieces]
    return key_of(archive.site, source.name, names, source.digests)


def _unread(reference: str, problems: list[Problem], folder: Path) -> Iterator[Problem]:
    for problem in problems:
        path = problem.path.removeprefix(f"{shown(folder.parent)}/")
        cause = f"it is not compared, since it cannot be read at {reference}: {problem.cause}"
        yield Problem(path, cause, warning=True)


def _with_revision(archive: Archive, reference: str) -> tuple[list[Facts], list[Facts]] | None:
    """Only the families whose files differ are run. The user's cache is read, and not written."""
    with temporary_folder() as scratch:
        folder = _check_out(archive.content, reference, Path(scratch))
        options = dataclasses.replace(
            archive.options,
            content=folder,
            private=None,
            cache=Path(scratch, "cache"),
            merge_cache=[archive.options.cache_folder],
            progress=None,
        )
        try:
            earlier = Archive(options)
        except ContentError as error:
            archive.report.problems += _unread(reference, list(error.problems), folder)
            return None
        old = {_files_key(earlier, source): source for source in earlier.sources}
        new = {_files_key(archive, source): source for source in archive.sources}
        before = _facts_of_sources(earlier, [old[key] for key in old if key not in new])
        archive.report.problems += _unread(reference, errors(earlier.report.problems), folder)
        return before, _facts_of_sources(archive, [new[key] for key in new if key not in old])


def _facts_of_site(site: Path) -> list[Facts]:
    index = read_index(site)
    facts = [
        Facts(id=case_id, family=name, title=name, withdrawn=True)
        for case_id, name in index.withdrawn.items()
    ]
    for case_ids in index.families:
        try:
            facts += map(_facts_of_record, published_records(site, index, case_ids))
        except (KeyError, TypeError):
            cause = "this is not a record that the builder wrote"
            raise refuse(shown(site / "cases" / case_ids[0]), cause, "Verify the site.") from None
    return facts


def changes_since(archive: Archive, reference: str) -> list[Change] | None:
    """It reports each published id that is lost. None if that state cannot be read at all."""
    if os.path.isfile(os.path.join(reference, INDEX)):
        old, new = _facts_of_site(Path(reference)), _facts_of_sources(archive, archive.sources)
    elif both := _with_revision(archive, reference):
        old, new = both
    else:
        return None
    changes, problems = compare(old, new, shown(archive.content))
    archive.report.problems += problems
    return changes
