"""Lay out the files that the chosen tests need: shared/, and a folder for each stage."""

import posixpath

from site_builder.commands.from_git.licences import licence_files
from site_builder.commands.from_git.needed_files import Forms, cut_down
from site_builder.commands.from_git.versions import REPAIR, Versions
from site_builder.load.file_names import SHARED
from site_builder.model import Tree


def _overlay(trees: dict[str, Tree], sources: list[str]) -> Tree:
    first, *others = trees.values()
    same = {path for path, data in first.items() if all(t.get(path) == data for t in others)}
    if any(tree.keys() <= same for tree in trees.values()):
        # The fix only adds or removes files, and a stage is a folder with at least one.
        near = posixpath.dirname(sources[0])
        code = (path for path in sorted(same) if path.endswith(".py"))
        same.discard(min(code, key=lambda path: posixpath.dirname(path) != near))
    files = {f"{SHARED}/{path}": first[path] for path in sorted(same)}
    for stage, tree in trees.items():
        files |= {f"{stage}/{path}": data for path, data in tree.items() if path not in same}
    return files


def lay_out(versions: Versions, forms: Forms) -> Tree:
    """The family's files by their paths in it. Every stage gets the repair's licence files."""
    trees = {stage: cut_down(tree, forms) for stage, tree in versions.trees.items()}
    notices = {path: trees[REPAIR][path] for path in licence_files(trees[REPAIR])}
    return _overlay({stage: tree | notices for stage, tree in trees.items()}, versions.sources)
