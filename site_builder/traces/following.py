"""Which functions a trace follows."""

from collections.abc import Iterator

from site_builder.judge.stage_files import changed_paths, text_at
from site_builder.model import Case, Follow, Stage
from site_builder.render import focus
from site_builder.render.listing_view import shows_whole

WHOLE_FILE = [(1, 2**31)]


def _changed_functions(case: Case) -> set[tuple[str, str]]:
    """The path and name of each function that a later stage changes, adds or removes."""
    failure, found = case.failure.stage, set()
    for stage in (run.stage for run in case.runs.values()):
        for path in (each for each in changed_paths(failure, stage) if each.endswith(".py")):
            texts = text_at(failure, path) or "", text_at(stage, path) or ""
            for ours, theirs in (texts, texts[::-1]):
                touched = focus.functions_at(ours, focus.changed_lines(ours, theirs))
                found |= {(path, focus.functions(ours)[span]) for span in touched}
    return found


def _functions_named(stage: Stage, names: set[tuple[str, str]]) -> Follow:
    follow: Follow = {}
    for path, name in sorted(names):
        functions = focus.functions(text_at(stage, path) or "")
        follow.setdefault(path, []).extend(at for at in functions if functions[at] == name)
    return follow


def choices(case: Case) -> Iterator[dict[str, Follow]]:
    """What to follow in each stage, from narrow to wide, since a fixture may call none of it.

    First the changed functions, then the files that the stages differ in, then all the code.
    """
    stages, failure = [run.stage for run in case.runs.values()], case.failure.stage
    if not shows_whole(failure) and (changed := _changed_functions(case)):
        yield {stage.name: _functions_named(stage, changed) for stage in stages}
    own = {path for stage in stages for path in stage.own_paths if path.endswith(".py")}
    everything = own | {path for path in failure.tree if path.endswith(".py")}
    for paths in dict.fromkeys(tuple(sorted(each)) for each in (own, everything) if each):
        yield dict.fromkeys(case.runs, dict.fromkeys(paths, WHOLE_FILE))
