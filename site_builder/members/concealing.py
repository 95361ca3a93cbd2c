"""Keep the paths of held files out of messages. A path tells where the fix is, and logs are public.

`Examined` conceals what comes of loading and running a family. This is for all other problems.
"""

import os
import re
from collections.abc import Sequence
from functools import cached_property
from pathlib import Path

from msgspec.structs import asdict, replace

from site_builder.common.files import read_if_present, shown
from site_builder.content.file_names import REPAIR_ENDING, is_held, is_tree
from site_builder.content.source import Source
from site_builder.content.text import fold
from site_builder.judge.examined import HeldDetail, concealed
from site_builder.model import Site
from site_builder.options import Options
from site_builder.problems import Problem

PRIVATE = "--private"  # stands for a place in that folder which belongs to no family
HELD_KEY = re.compile(rb"repair\W+members")


class Concealer:
    def __init__(self, options: Options, site: Site, sources: Sequence[Source]) -> None:
        self.content = Path(os.path.abspath(options.content))
        self.private = Path(os.path.abspath(options.private)) if options.private else None
        self.site, self.sources = site, sources

    @cached_property
    def _by_path(self) -> dict[Path, Source]:
        return {Path(source.path): source for source in self.sources}

    @cached_property
    def _by_name(self) -> dict[str, Source]:
        by_folder = {fold(os.path.basename(source.path)): source for source in self.sources}
        return by_folder | {fold(source.name): source for source in self.sources}

    @cached_property
    def _families(self) -> dict[str, str]:
        """The family of each held file, both as messages name them."""
        return {
            shown(piece.path): shown(source.path)
            for source in self.sources
            if source.held
            for name, piece in source.pieces
            if is_held(name)
        }

    def _holds_repair(self, folder: Path) -> bool:
        if folder in self._by_path:
            return self._by_path[folder].held
        # The first pass gave up on this family, so its keys may be unreadable.
        says_so = HELD_KEY.search(read_if_present(folder / "case.md"))
        return self.site.repair == "members" or bool(says_so)

    def _in_private(self, problem: Problem, path: Path, names: Sequence[str]) -> Problem:
        owners = (self._by_name[fold(name)] for name in names if fold(name) in self._by_name)
        place = next((shown(source.path) for source in owners), PRIVATE)
        if path.is_dir() and not any(is_tree(name.lower()) for name in names):
            return replace(problem, path=place, cause=f"a private folder: {problem.cause}")
        return concealed(problem, place)

    def _family_holding(self, path: Path) -> str | None:
        """The family for which this path in the content is held, though it may not be read."""
        if shown(path) in self._families:
            return self._families[shown(path)]
        if path.name.lower().endswith(REPAIR_ENDING) and self.site.repair == "members":
            return shown(path.parent)
        for folder in path.parents:
            if folder.is_relative_to(self.content):
                name = path.relative_to(folder).as_posix().lower()
                is_family = folder in self._by_path or (folder / "case.md").exists()
                if is_family and (is_held(name) or is_held(f"{name}/")):
                    return shown(folder) if self._holds_repair(folder) else None
        return None

    def _without_paths(self, text: str) -> str:
        if "/" not in text:  # so most messages need no search for each held file
            return text
        named = [path for path in self._families if path in text]
        for path in sorted(named, key=len, reverse=True):  # one may be the start of another
            before, *rest = re.split(rf"{re.escape(path)}(?::\d+)?", text)
            text = f"a held file of {self._families[path]}".join([before, *rest])
        return text

    def __call__(self, problem: Problem) -> Problem:
        path = Path(os.path.abspath(problem.path))
        if self.private and path.is_relative_to(self.private):
            return self._in_private(problem, path, path.relative_to(self.private).parts)
        family = self._family_holding(path)
        if family:
            return concealed(problem, family)
        cause, remedy = map(self._without_paths, (problem.cause, problem.remedy))
        return replace(problem, cause=cause, remedy=remedy)

    def marked(self, problem: Problem) -> Problem:
        """The problem in full, as a `HeldDetail` if a log would not get all of it."""
        if self(problem) == problem:
            return problem
        return HeldDetail(**asdict(problem))
