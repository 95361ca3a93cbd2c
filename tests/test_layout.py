"""The rules of ARCHITECTURE.md that the import linter cannot hold."""

import ast
import re
from collections import Counter

from site_builder.model import ROLES
from site_builder.version import PACKAGE

MODULES = [path for path in PACKAGE.rglob("*.py") if "starter" not in path.parts]


def having(pattern):
    found = (path for path in MODULES if re.search(pattern, path.read_text(encoding="utf-8")))
    return sorted(path.relative_to(PACKAGE).as_posix() for path in found)


def test_only_the_model_spells_out_the_name_of_a_stage():
    """Apart from legacy/, which reads the names that earlier releases stored."""
    spellers = having(rf"""["'/]({"|".join(ROLES)})(\.py)?["']""")
    assert [name for name in spellers if not name.startswith("legacy/")] == ["model/family.py"]


def test_no_two_modules_of_the_runner_define_one_name():
    """A script has them all in one file."""
    names = Counter()
    for path in (PACKAGE / "runner").glob("*.py"):
        for statement in ast.parse(path.read_text(encoding="utf-8")).body:
            if isinstance(statement, ast.FunctionDef | ast.AsyncFunctionDef | ast.ClassDef):
                names[statement.name] += 1
            elif isinstance(statement, ast.Assign | ast.AnnAssign):
                stored = (node for node in ast.walk(statement) if isinstance(node, ast.Name))
                names.update(node.id for node in stored if isinstance(node.ctx, ast.Store))
    assert {"call", "Plugin", "SETTINGS"} <= set(names)
    assert [name for name, count in names.items() if count > 1] == []


def test_only_suites_ask_which_class_a_suite_has():
    askers = having(r"isinstance\([^()]*\b(Calls|PytestTests|StoredScript|PythonSuite)\b")
    assert [name for name in askers if not name.startswith("suites/")] == []
