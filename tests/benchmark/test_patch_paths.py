"""Patches as git and people write them, for files with spaces and accents in their names."""

import subprocess
import unicodedata

import pytest

from site_builder.benchmark.responses import find_answer
from site_builder.benchmark.workspace import Workspace

PATH = "pg/dé compte.py"
OLD, NEW = "def pages():\n    return 1\n", "def pages():\n    return 2\n"
TASK = Workspace({PATH: OLD.encode()}, "pages", "", True, (PATH,))
HUNK = "@@ -2 +2 @@\n-    return 1\n+    return 2\n"


def diff(path):
    return f"--- a/{path}\n+++ b/{path}\n{HUNK}"


@pytest.mark.parametrize(
    "reply",
    [
        "\ufeff" + diff(PATH).replace("\n", "\r\n").rstrip(),
        diff(unicodedata.normalize("NFD", PATH)),
        diff(PATH).replace("/", "\\"),
        diff(PATH.title()),
        f"{PATH}\n<<<<<<< SEARCH\n    return 1\n=======\n    return 2\n>>>>>>> REPLACE\n",
        f"In `{PATH}`:\n```python\n{NEW}```",
    ],
)
def test_a_file_is_found_however_its_name_is_written(reply):
    assert find_answer(TASK, reply).changes == ((PATH, NEW),)


def test_all_that_git_writes_is_applied_or_named(tmp_path):
    def git(*arguments):
        return subprocess.check_output(["git", *arguments], cwd=tmp_path, encoding="utf-8")

    (tmp_path / "pg").mkdir()
    (tmp_path / PATH).write_text(OLD)
    git("init", "-q")
    git("add", ".")
    before = git("write-tree").strip()
    written = {"pg/__init__.py": "", PATH: NEW, "pg/né e.py": "n = 1\n"}
    for path, text in {**written, ".gitignore": "*.log\n", "a.bin": "\0"}.items():
        (tmp_path / path).write_text(text)
    git("add", ".")
    for options in ([], ["--binary"]):
        answer = find_answer(TASK, git("diff", "--cached", *options, before))
        assert dict(answer.changes) == written
        assert answer.read_as == "edits, ignoring the changes to .gitignore, a.bin"

    (tmp_path / "link").symlink_to("../outside")
    git("add", ".")
    assert find_answer(TASK, git("diff", "--cached", before)).refusal == "`link` cannot be a link"


def test_a_new_empty_file_does_not_replace_a_lone_solver():
    empty = "diff --git a/a.py b/a.py\nnew file mode 100644\nindex 0000000..e69de29\n"
    task = Workspace({"solver.py": OLD.encode()}, "pages", "")
    answer = find_answer(task, f"{empty}diff --git a/solver.py b/solver.py\n{diff('solver.py')}")
    assert answer.changes == (("solver.py", NEW),)
    assert answer.read_as.endswith("ignoring the changes to a.py")
