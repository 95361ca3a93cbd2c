"""Each part of a reply is in the answer, or is named as left out."""

import textwrap

import pytest

from site_builder.benchmark.responses import find_answer
from site_builder.benchmark.workspace import Workspace

INIT = "    def __init__(self):\n        self.items = [1, 2]\n"
SIZE = "    def size(self):\n        return len(self.items) - 1\n"
TOP = "    @property\n    def top(self):\n        return self.items[0]\n"
NEW_SIZE, NEW_TOP = SIZE.replace(" - 1", ""), TOP.replace("[0]", "[-1]")
STACK = f"class Stack:\n{INIT}\n{SIZE}\n{TOP}"
QUEUE = "class Queue:\n    def size(self):\n        return 0\n"
SOLVE = "def solve():\n    return Stack().size(), Stack().top\n"
FILE = f"{QUEUE}\n\n{STACK}\n\n{SOLVE}"
PROJECT = Workspace({"stack.py": FILE.encode(), "rates.py": b"RATE = 1\n"}, "solve", "", True)
SOLVER = Workspace({"solver.py": FILE.encode()}, "solve", "")
EDIT = "rates.py\n```\n<<<<<<< SEARCH\nRATE = 1\n=======\nRATE = 2\n>>>>>>> REPLACE\n```\n"


def fence(code, label=""):
    return f"{label}\n```python\n{code}```\n"


def names_after(workspace, reply):
    answer, names = find_answer(workspace, reply), {}
    assert not answer.refusal
    for data in workspace.changed(answer.changes).values():
        exec(data, names)
    return names


@pytest.mark.parametrize("workspace", [PROJECT, SOLVER])
@pytest.mark.parametrize(
    "reply",
    [
        fence(f"{NEW_SIZE}\n{NEW_TOP}"),
        fence(textwrap.dedent(NEW_SIZE), "In `Stack`:") + fence(NEW_TOP),
        fence(f"class Stack:\n{NEW_SIZE}{NEW_TOP}"),
        fence(FILE.replace(SIZE, NEW_SIZE).replace(TOP, NEW_TOP)) + fence(NEW_TOP, "Note:"),
        fence(NEW_SIZE + NEW_TOP) + fence(SIZE, "It was:"),
        fence(NEW_SIZE + NEW_TOP) + fence("def size(self):\n    ...\n", "In Stack:"),
        fence(f"class Stack:\n    ...\n{NEW_SIZE}") + fence(f"class Stack:\n{INIT}{NEW_TOP}"),
    ],
)
def test_corrected_methods_join_their_class(workspace, reply):
    names = names_after(workspace, reply)
    assert (names["solve"](), names["Queue"]().size()) == ((2, 2), 0)


def test_a_method_of_the_entry_leaves_its_class_whole():
    workspace = Workspace({"solver.py": STACK.encode()}, "Stack.size", "")
    for reply in (f"class Stack:\n{NEW_SIZE}", textwrap.dedent(NEW_SIZE)):
        assert names_after(workspace, reply)["Stack"]().size() == 2


def test_a_class_that_is_given_whole_may_lose_a_method():
    assert not hasattr(names_after(SOLVER, fence(f"class Stack:\n{INIT}{SIZE}"))["Stack"], "top")


def test_a_whole_file_counts_beside_edits_of_another():
    names = names_after(PROJECT, EDIT + fence(FILE.replace(SIZE, NEW_SIZE), "stack.py"))
    assert (names["RATE"], names["solve"]()) == (2, (2, 1))


def test_a_loop_that_warms_a_cache_stays_and_an_example_is_named():
    code = "SEEN = []\ndef solve(n):\n    SEEN.append(n)\nfor n in range(3):\n    solve(n)\n"
    reply = fence(code + "for k in (8, 9):\n    print(solve(k))\n")
    assert names_after(SOLVER, reply)["SEEN"] == [0, 1, 2]
    assert find_answer(SOLVER, reply).read_as.endswith("out 2 lines from `for k in (8, 9):` on")


@pytest.mark.parametrize(
    ("rest", "told"),
    [
        ("That is all.", ""),
        (fence("RATE = 3\n", "rates.py"), ", leaving out `RATE = 3`"),
        ("rates.js\n```js\nexport const rate = 2;\n```", ", leaving out `export const rate = 2;`"),
        ("<think>Or 3?</think>", ", without the reasoning"),
    ],
)
def test_what_is_left_out_is_told(rest, told):
    answer = find_answer(PROJECT, EDIT + rest)
    assert (answer.changes, answer.read_as) == ((("rates.py", "RATE = 2\n"),), "edits" + told)


SCRIPTS = {"lib/a.js": b"// a\nconst n = 1;\nuse(n);\n", "lib/b.js": b"// b\nconst n = 1;\n"}
EDIT_OF_B = EDIT.replace("rates.py", "lib/b.js").replace("RATE = 1", "const n = 1;")


@pytest.mark.parametrize(
    ("block", "written"),
    [("// a\nconst n = 2;\nuse(n);\n", True), ("const n = 2;\n", False)],
)
def test_a_file_in_another_language_is_taken_whole_or_told(block, written):
    workspace = Workspace(SCRIPTS, "", "", True, tuple(SCRIPTS), has_command=True)
    answer = find_answer(workspace, f"lib/a.js\n```js\n{block}```\n{EDIT_OF_B}")
    changes = dict(answer.changes)
    assert changes["lib/b.js"] == "// b\nRATE = 2\n"
    assert changes.get("lib/a.js") == (block if written else None)
    assert ("leaving out" in answer.read_as) == (not written)
