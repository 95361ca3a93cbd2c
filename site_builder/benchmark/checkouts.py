"""The answer in a checkout that an agent has edited. The rules for a patch hold for it too."""

import os
import stat
from collections.abc import Iterator
from pathlib import Path

from site_builder.benchmark.patches import Unusable, WorkingCopy
from site_builder.benchmark.responses import Answer, fault_in
from site_builder.benchmark.workspace import Workspace, changes_between, text_files
from site_builder.common import limits
from site_builder.content.text import is_passed_over

# By these files, a virtual environment and the caches of many tools say what they are.
MARKS_OF_TOOLS = {"pyvenv.cfg", "CACHEDIR.TAG"}


def _is_made_by_tools(name: str) -> bool:
    return is_passed_over(name) or name == "node_modules" or name.endswith(".egg-info")


def _paths_in(top: Path) -> Iterator[str]:
    for folder, folders, names in os.walk(top):
        if folder != str(top) and MARKS_OF_TOOLS.intersection(names):
            folders.clear()
            continue
        folders[:] = sorted(name for name in folders if not _is_made_by_tools(name))
        for name in sorted(names):
            if not _is_made_by_tools(name):
                yield Path(folder, name).relative_to(top).as_posix()


def _read(top: Path, path: str) -> bytes:
    """No link is followed, since it could lead to the repair, or to a file of the user's."""
    file = top / path
    try:
        status = file.lstat()
        if not stat.S_ISREG(status.st_mode) or file.resolve() != file:
            raise Unusable(f"{path} is not a regular file")
        if status.st_size > limits.FILE_BYTES:
            raise Unusable(f"{path} is longer than {limits.FILE_BYTES // limits.MIB} MiB")
        return file.read_bytes()
    except OSError as error:
        raise Unusable(f"{path} cannot be read: {error.strerror}") from None


def _text(path: str, data: bytes) -> str:
    text = text_files({path: data}).get(path)
    if text is None or "\0" in text:
        raise Unusable(f"{path} is not text in UTF-8")
    if fault := fault_in(path, text):
        raise Unusable(fault)
    return text


def _is_unchanged(top: Path, path: str, before: bytes) -> bool:
    try:
        return _read(top, path) == before
    except Unusable:
        return False


def _take_task_files(draft: WorkingCopy, top: Path) -> None:
    for path, before in draft.workspace.tree.items():
        if _is_unchanged(top, path, before):
            continue
        if path not in draft.files or draft.workspace.locks(path):
            draft.ignored.append(path)
        elif os.path.lexists(top / path):
            draft.files[path] = _text(path, _read(top, path))
        else:
            del draft.files[path]


def _take_new_files(draft: WorkingCopy, top: Path) -> None:
    """One that a patch could not add, such as a compiled program, is only left out."""
    added = size = 0
    for path in _paths_in(top):
        if path in draft.workspace.tree:
            continue
        try:
            # With `b/`, as in a diff, so that a folder called `a` or `b` keeps its name.
            if draft.path_for((f"b/{path}",), creates=True) != path:
                raise Unusable
            draft.files[path] = _text(path, _read(top, path))
        except Unusable:
            draft.ignored.append(path)
            continue
        added, size = added + 1, size + len(draft.files[path])
        if added > limits.EDITS or size > limits.PROJECT_BYTES:
            most = f"{limits.EDITS} files or {limits.PROJECT_BYTES // limits.MIB} MiB"
            raise Unusable(f"the folder adds more than {most}")


def answer_in(workspace: Workspace, folder: Path) -> Answer:
    top = Path(os.path.realpath(folder))
    if not any(os.path.lexists(top / path) for path in workspace.tree):
        return Answer(refusal="the folder has no file of the task")
    original = workspace.texts()
    draft = WorkingCopy(workspace, original)
    try:
        _take_task_files(draft, top)
        _take_new_files(draft, top)
    except Unusable as error:
        return Answer(refusal=str(error))
    read_as = "a folder"
    if draft.ignored:
        read_as += f", ignoring the changes to {ascii(', '.join(draft.ignored))[1:-1][:1000]}"
    if not workspace.is_project:
        return Answer(tuple(draft.files.items()), read_as)
    return Answer(changes_between(original, draft.files), read_as)
