"""The ids by which families are known: those that two claim, and those that lead nowhere."""

from collections.abc import Iterator
from pathlib import Path

from site_builder.common import ids
from site_builder.common.files import shown
from site_builder.content.site_files import find
from site_builder.content.source import Source
from site_builder.content.structured import line_of
from site_builder.content.text import decode, read_file
from site_builder.model import File, Site
from site_builder.problems import Problem

Claims = list[tuple[Source, list[str]]]  # each family with all its ids
Owners = dict[tuple[str, int], tuple[str, Source]]  # each id as it is spelled, and its family


def _owner(owners: Owners, text: str) -> tuple[str, Source] | None:
    key = ids.key_if_id(text)
    return owners.get(key) if key else None


def _in_settings(content: Path, site: Site, owners: Owners) -> Iterator[Problem]:
    for key, named in (("featured", site.featured), ("path", site.path)):
        for text in named:
            owner = _owner(owners, text)
            path = find(content, "site.toml")
            if path and not (owner and owner[1].listed):
                file = read_file(path)
                state = "is withdrawn" if owner else "is the id of no case"
                cause = f"`{key}` names {text[:80]}, which {state}"
                yield Problem(file.path, cause, "Mend or remove it.", line_of(file, key), True)


def _successor(source: Source, text: str, owners: Owners) -> Iterator[Problem]:
    spelled, successor = _owner(owners, text) or ("", None)
    if successor is None:
        state, remedy = "is the id of no case", "Mend or remove it."
    elif successor is source:
        state, remedy = "is this family", "Name another."
    elif successor.draft:
        state, remedy = "is a draft", "Publish that first."
    elif spelled != text:
        state, remedy = "has no page under that spelling", f"Write {spelled}."
    else:
        return
    piece = source.first_file
    file = File(shown(piece.path), decode(piece.read(), shown(piece.path)), piece.line)
    cause = f"`replaced_by` names {text[:80]}, which {state}"
    yield Problem(file.path, cause, remedy, line_of(file, "replaced_by"), warning=True)


def dangling(content: Path, site: Site, families: Claims) -> list[Problem]:
    """A warning for each id that leads nowhere. Each family comes with all its ids."""
    replaced = [
        (source, source.withdrawal.replaced_by)
        for source, _ in families
        if source.withdrawal and source.withdrawal.replaced_by
    ]
    if not (replaced or site.featured or site.path):
        return []
    owners = {ids.id_key(text): (text, source) for source, claimed in families for text in claimed}
    return [
        *_in_settings(content, site, owners),
        *(problem for source, text in replaced for problem in _successor(source, text, owners)),
    ]


def clashes(families: Claims) -> dict[tuple[int, int], Problem]:
    """A problem for each pair of families that claim one id, by their positions."""
    owners: dict[tuple[str, int], int] = {}
    shared_ids: dict[tuple[int, int], str] = {}
    for index, (_, claimed) in enumerate(families):
        for case_id in claimed:
            key = ids.id_key(case_id)
            if key in owners:
                shared_ids.setdefault((owners[key], index), case_id)
            owners.setdefault(key, index)
    if not shared_ids:
        return {}

    highest = dict(sorted(owners))  # for each prefix
    problems = {}
    for (first, second), case_id in shared_ids.items():
        prefix, number = ids.id_key(case_id)
        start = ids.shifted(case_id, highest[prefix] - number + 1)
        end = ids.shifted(start, len(families[second][1]) - 1)
        theirs, ours = families[first][0].first_file, families[second][0].first_file
        cause = f"the id {case_id} is also claimed by {shown(theirs.path)}"
        remedy = f"The next free block is {start} to {end}."
        problems[first, second] = Problem(shown(ours.path), cause, remedy, ours.line)
    return problems
