"""The builder's own code that a site carries for Pyodide."""

import re
from collections.abc import Iterator

from site_builder.version import PACKAGE

IMPORT = re.compile(r"^from site_builder\.([\w.]+) import (\([^)]*\)|.*)", re.MULTILINE)


def _imported(source: str) -> Iterator[str]:
    for module, names in IMPORT.findall(source):
        path = module.replace(".", "/")
        yield f"{path}.py"
        yield f"{path}/__init__.py"
        yield from (f"{path}/{name}.py" for name in re.findall(r"\w+", names))


def sources() -> dict[str, str]:
    """The modules that the page starts, and all that they import as they load."""
    found: dict[str, str] = {}
    waiting = [f"browser/{path.name}" for path in (PACKAGE / "browser").glob("[!_]*.py")]
    waiting += ["suites/inside/call_jobs.py", "suites/inside/pytest_jobs.py"]
    waiting.remove("browser/shipping.py")
    while waiting:
        name = waiting.pop()
        if name not in found and (PACKAGE / name).is_file():
            found[name] = (PACKAGE / name).read_text(encoding="utf-8")
            waiting += _imported(found[name])
    return dict(sorted(found.items()))
