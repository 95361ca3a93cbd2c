"""Replies as chat models write them. Each is graded for what it meant."""

import pytest
from driver import Archive
from hypothesis import given
from hypothesis import strategies as st

from site_builder import Grader, Options
from site_builder.benchmark.responses import find_answer
from site_builder.benchmark.workspace import Workspace, patch_between
from site_builder.common import limits

HEAD = "def solve(words, width):\n"
GUARD = "    if width < 1:\n        raise ValueError(width)\n"
IMPORT = "import math\n\n\n"
HELPER = "def letters(words):\n    return math.fsum(map(len, words))\n\n\n"
OLD, NEW = (
    "    return int(letters(words) // width)\n",
    "    return math.ceil(letters(words) / width)\n",
)
BROKEN = IMPORT + HELPER + HEAD + GUARD + OLD
BODY = GUARD + "    return -(-sum(map(len, words)) // width)\n"
RIGHT = HEAD + BODY
WRONG = HEAD + GUARD + "    return 7\n"
FIXTURES = """\
def fixtures(variant):
    return [
        ("spills over", (["abc", "de"], 4), 2),
        ("fits", (["abcd"], 4), 1),
        ("no room", (["a"], 0), ValueError),
    ]
"""
LINES = "def lines(count, width):\n    return -(-count // width)\n"
USES_LINES = HEAD + GUARD + "    return lines(len(''.join(words)), width)\n"


def fence(code, language="python"):
    return f"```{language}\n{code}```\n"


def indented(text, by="    "):
    return "".join(by + line for line in text.splitlines(keepends=True))


def swap(old=OLD, new=NEW):
    return f"<<<<<<< SEARCH\n{old}=======\n{new}>>>>>>> REPLACE\n"


def diff(hunk="@@ -9,3 +9,3 @@", name="solver.py", old=OLD, new=NEW, context=GUARD):
    return f"--- a/{name}\n+++ b/{name}\n{hunk}\n{indented(context, ' ')}-{old}+{new}"


PASSING = {
    "heading": f"## The fix\n{fence(RIGHT)}",
    "heading against the fence": f"# Fixed ```python\n{RIGHT}```",
    "file name": f"lines.py\n{fence(RIGHT)}",
    "fence with a title": fence(RIGHT, 'python title="solver.py"'),
    "fence after words": f"It's this, I'd say: {fence(RIGHT)}",
    "fence closed on the code's line": f"```py\n{RIGHT.rstrip()}```",
    "fence closed before words": f"```py\n{RIGHT.rstrip()}``` That rounds up.",
    "fence opened on the code's line": f"```{RIGHT}```",
    "fence in a list": f"1. Round up:\n\n{indented(fence(RIGHT), '   ')}\n2. Done.",
    "fence in a quotation": indented(fence(RIGHT), "> "),
    "fence in a fence": f"````markdown\n{fence(RIGHT)}````",
    "fence in a docstring": fence(
        f'{HEAD}    """Use:\n    ```\n    solve([], 1)\n    ```\n    """\n{BODY}'
    ),
    "fence in a comment": fence(f"{HEAD}    # no ```\n{BODY}"),
    "tags": f"<answer>\n{RIGHT}</answer>",
    "tags against the code": f"<code>{RIGHT.rstrip()}</code>",
    "tags against a fence": f"<solution>{fence(RIGHT).rstrip()}</solution>",
    "tags of another name": f"<fixed_code>{RIGHT.rstrip()}</fixed_code>",
    "tags, then a warning": f"<answer>{RIGHT}</answer>\nAvoid:\n{fence(WRONG)}",
    "single backticks": f"`{RIGHT.rstrip()}`",
    "fence closed before a full stop": f"Use ```py\n{RIGHT.rstrip()}```.",
    "reasoning between apostrophes": f"<think>\n  it's low</think>It's this:\n{fence(RIGHT)}",
    "a comment that is no gap": fence(WRONG) + fence(f"{HEAD}    # guard unchanged\n{BODY}"),
    "the original, shortened": fence(RIGHT) + fence(HEAD + OLD),
    "an example that sets a name": fence("N = 1\n" + RIGHT.replace("< 1", "< N"))
    + fence("N = 9\n"),
    "one line for another": f"Change\n{fence(OLD.lstrip())}to\n{fence(NEW.lstrip())}",
    "one line, then the whole body": f"This floors:\n{fence(OLD)}so write\n{fence(BODY)}",
    "a replacement under a dotted name": f"math.ceil\n{fence(swap())}",
    "end-of-turn token": f"{RIGHT.rstrip()}<|im_end|>",
    "prose around": f"Here's the fix:\n\n{RIGHT}\nIt doesn't floor any more.\n\n- Simple",
    "prose, then indented code": f"Like so:\n\n{indented(RIGHT)}\nThat is all.",
    "prose between definitions": f"A helper:\n{LINES}\nand then:\n{USES_LINES}",
    "a prompt's transcript": fence(f"{RIGHT}\n>>> solve(['a'], 1)\n1\n"),
    "reasoning, then bare code": f"<think>\n{fence(WRONG)}No.\n</think>\n\n{RIGHT}",
    "reasoning against the fence": f"<think>It's a ceiling.</think>{fence(RIGHT)}That's it.",
    "reasoning with an open fence": f"<thinking>\n```python\nreturn (\n</thinking>\n{fence(RIGHT)}",
    "reasoning never opened": f"Perhaps\n{fence(WRONG)}no.</think>\n{RIGHT}",
    "reasoning after the answer": f"{fence(RIGHT)}<think>Or\n{fence(WRONG)}",
    "reasoning in channels": f"<|channel|>analysis<|message|>{fence(WRONG)}"
    f"<|channel|>final<|message|>{fence(RIGHT)}",
    "a reasoning tag in a string": fence(f"{HEAD}    tags = '<think>', \"</think>\"\n{BODY}"),
    "a reasoning tag mentioned": f"No `<think>` here.\n{fence(RIGHT)}",
    "second thoughts": f"{fence(WRONG)}No, rather:\n{fence(RIGHT)}",
    "the original after": f"{fence(RIGHT)}It was:\n{fence(BROKEN)}",
    "the original, annotated": fence(RIGHT) + fence(HEAD + GUARD + OLD.rstrip() + "  # bug\n"),
    "the original in the same block": fence(f"# After\n{RIGHT}# Before\n{HEAD}{GUARD}{OLD}"),
    "the original, unfenced": f"Now:\n{RIGHT}\nBefore, it was:\n{HEAD}{GUARD}{OLD}",
    "the signature after": fence(RIGHT) + fence(f"{HEAD}    ...\n") + fence(HEAD[:-2] + "\n"),
    "an excerpt after": fence(RIGHT) + fence(f"{HEAD}    # ... as above\n    return 1 + 1\n"),
    "one line again": f"{fence(RIGHT)}The key is\n{fence('return -(-total // width)' + chr(10))}",
    "cut off in another way": f"{fence(RIGHT)}Or:\n```python\n{HEAD}    count = sum(",
    "cut off at a line's end": f"{fence(RIGHT)}Or:\n```python\n{HEAD}{GUARD}",
    "an example after": fence(RIGHT) + fence("print(solve(['a'], 0))\n") + fence("2\n", "text"),
    "an example in the block": fence(f"{RIGHT}\nrows = solve(['a'], 0)\nprint(rows)\n"),
    "tests after": fence(RIGHT)
    + fence("from solver import solve\ndef test():\n    solve([], 0)\n"),
    "an import before": fence("from operator import neg\n") + fence(RIGHT.replace("-(-", "neg(-")),
    "a helper before": f"{fence(LINES)}and\n{fence(USES_LINES)}",
    "a helper after": f"{fence(USES_LINES)}where\n{fence(LINES)}",
    "a helper mended later": fence(LINES.replace("-(-", "(") + USES_LINES) + fence(LINES),
    "a future import and a helper": fence(LINES)
    + fence("from __future__ import annotations\n" + USES_LINES),
    "only the function that changed": fence(HEAD + GUARD + NEW),
    "a body": fence(BODY),
    "a body, dedented": fence(BODY.replace("\n    ", "\n")[4:]),
    "a body, then an example": fence(BODY) + fence("print(solve(['a'], 1))\n"),
    "a diff": fence(diff(), "diff"),
    "a bare diff": diff(),
    "a diff with wrong numbers": diff("@@ -70,1 +3,99 @@"),
    "a diff with no numbers": diff("@@ ... @@", "lines.py"),
    "a diff with no header": fence(f"-{OLD}+{NEW}", "diff"),
    "a diff without indentation": fence(f"- {OLD.lstrip()}+ {NEW.lstrip()}", "diff"),
    "a diff with misquoted context": diff(context="    # the count\n"),
    "a diff in prose, then a list": f"Apply:\n\n{diff()}\n- It rounds up.\n",
    "a diff in a list": f"1. Apply:\n{indented(fence(diff(), 'diff'), '   ')}",
    "a diff with a test": diff() + "--- /dev/null\n+++ b/test_it.py\n@@ -0,0 +1 @@\n+assert 0\n",
    "a patch in an envelope": f"*** Begin Patch\n*** Update File: solver.py\n@@\n-{OLD}+{NEW}"
    "*** End Patch\n",
    "a replacement": f"solver.py\n{fence(swap())}",
    "a replacement of part of a line": swap(
        "int(letters(words) // \n", "math.ceil(letters(words) / \n"
    ),
    "two replacements": swap(OLD, "    return lines(letters(words), width)\n")
    + swap("import math\n", LINES)
    + swap("    return math.fsum(map(len, words))\n", "    return sum(map(len, words))\n"),
    "a replacement, then the same diff": fence(swap()) + fence(diff(), "diff"),
    "a diff, then a better one": fence(diff(new="    return 7\n"), "diff") + fence(diff(), "diff"),
    "the original, then a diff": fence(BROKEN) + fence(diff(), "diff"),
    "the file, then what changed": fence(RIGHT) + fence(swap(OLD, "    return 7\n")),
    "the file, then an amendment": fence(WRONG) + fence(swap("    return 7\n", BODY)),
}
FAILING = {
    "right only in the reasoning": (f"<think>{fence(RIGHT)}</think>\n{WRONG}", "wrong", "got 7"),
    "reasoning never closed": (f"<think>\n{fence(RIGHT)}Hmm, but", "invalid", "reasoning"),
    "only reasoning, never opened": (f"{fence(RIGHT)}</think>", "invalid", "reasoning"),
    "a refusal after reasoning": (f"[THINK]{RIGHT}[/THINK]I cannot.", "invalid", "no code"),
    "a right draft, a wrong answer": (fence(RIGHT) + fence(WRONG), "wrong", "expected 2"),
    "a right draft, a syntax error": (
        fence(RIGHT) + fence(HEAD + "    return (\n"),
        "invalid",
        "solver.py:2: syntax error",
    ),
    "a syntax error beside the function": (fence(RIGHT + "def more(:\n"), "invalid", "syntax"),
    "only the original": (f"It is fine:\n{fence(BROKEN)}", "repeats_broken", "got 1"),
    "only a helper": (fence(HELPER.replace("math.fsum", "12 + sum")), "wrong", "got 4"),
    "an unknown name": (fence(USES_LINES), "raised", "name 'lines' is not defined (line 4)"),
    "another name": (fence(RIGHT.replace("solve", "count")), "invalid", "`solve`"),
    "one word": ("Done", "invalid", "no code"),
    "nothing": (None, "invalid", "empty"),
    "blank": (" \n", "invalid", "empty"),
    "a diff of other code": (diff(old="    return 0\n"), "invalid", "no line `return 0`"),
    "an ambiguous replacement": (swap("return\n", "yield\n"), "invalid", "does not apply"),
    "an unfinished replacement": (swap()[:-16], "invalid", "not finished"),
    "a diff of the tests": (diff(name="tests/test_it.py"), "invalid", "only tests/test_it.py"),
    "too many edits": (swap() * (limits.EDITS + 1), "invalid", "more than 500"),
}
WORKSPACE = Workspace({"solver.py": BROKEN.encode()}, "solve", HEAD + '    """Count."""\n')


@pytest.fixture(scope="module")
def grader(tmp_path_factory):
    archive = Archive(tmp_path_factory.mktemp("replies"))
    files = {"broken": BROKEN, "fixed": RIGHT, "fixtures": FIXTURES}
    archive.family(variants=1, attempt=None, generate=None, **files)
    with Grader(Options(content=archive.content, jobs=1)) as opened:
        yield opened


@pytest.mark.parametrize("name", PASSING)
def test_a_right_answer_passes_however_it_is_wrapped(grader, name):
    for reply in (PASSING[name], PASSING[name].replace("\n", "\r\n")):
        grade = grader.grade("T-001", reply)
        assert grade.passed, f"{grade.reason}\n{grade.code}"


@pytest.mark.parametrize("name", FAILING)
def test_a_failure_says_why(grader, name):
    reply, result, reason = FAILING[name]
    grade = grader.grade("T-001", reply)
    assert (grade.result, reason in grade.reason) == (result, True), grade


@pytest.mark.parametrize(
    "reply",
    [
        BODY,
        BODY.lstrip(),
        f"{BODY}\nThis rounds up, doesn't it?",
        f"### Answer\n{fence(RIGHT)}",
        f"solver.py\n{fence(BODY)}Try:\n{fence('solve([], 0)' + chr(10))}",
        f"<think>{WRONG}</think>\n{BODY}",
        f"{GUARD}    return lines(len(''.join(words)), width)\n\n{LINES}```\nDone.",
    ],
)
def test_a_completion_follows_the_prompt(reply):
    names = {}
    exec(find_answer(WORKSPACE, reply, is_completion=True).code(WORKSPACE), names)
    assert names["solve"](["abc", "de"], 4) == 2
    with pytest.raises(ValueError):
        names["solve"]([], 0)


def test_a_completion_gets_no_help_from_code_that_it_never_saw():
    assert "import" not in find_answer(WORKSPACE, fence(NEW), is_completion=True).code(WORKSPACE)


def test_line_numbers_choose_between_equal_places():
    text = "def solve():\n" + "    step()\n    rest()\n" * 3
    workspace = Workspace({"solver.py": text.encode()}, "solve", "")
    hunk = "@@ -4 +4 @@\n-    step()\n+    leap()\n"
    assert find_answer(workspace, hunk).code(workspace).split("\n").index("    leap()") == 3
    assert "3 places" in find_answer(workspace, swap("    step()\n", "    leap()\n")).refusal


LINE = st.sampled_from(["a", "  a", "b", "", "", " ", "- ", "-- c", "```", "<think>", "@@", "+"])
TEXT = st.lists(LINE, min_size=1, max_size=25).map(lambda own: "\n".join([*own, ""]).encode())
TREE = st.dictionaries(st.sampled_from(["notes.txt", "src/notes.txt"]), TEXT)


@given(TREE, TREE)
def test_a_true_diff_gives_exactly_the_files_that_it_was_made_from(before, after):
    workspace = Workspace(before, "solve", "", is_project=True)
    answer = find_answer(workspace, patch_between(before, after))
    assert workspace.changed(answer.changes) == after


FRAGMENTS = [
    *(line for text in PASSING.values() for line in text.splitlines(keepends=True)),
    *("```", '"""', "\0", "\ud800", "\r", "\f", "\t", "\\\n", "@@ -0,0 +1 @@\n", "+\n", "-\n", ";"),
]


@given(st.lists(st.sampled_from(sorted(set(FRAGMENTS))), max_size=25), st.booleans())
def test_any_reply_gives_code_that_compiles_or_a_reason(fragments, is_completion):
    answer = find_answer(WORKSPACE, "".join(fragments), is_completion)
    assert answer.refusal or compile(answer.code(WORKSPACE), "", "exec")
