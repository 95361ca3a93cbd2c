"""The files that a site carries for Pyodide."""

import io
import re
import zipfile
from collections.abc import Iterator
from functools import cache

from site_builder.version import PACKAGE

PYTEST_FILE = "assets/pytest.zip"
# Of all the languages that Pygments knows, pytest colours two.
UNUSED = re.compile(r"pygments/lexers/(?!(__init__|_mapping|python|diff)\.py)")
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


@cache
def pytest_zip() -> bytes:
    """The builder's own pytest, with what it needs and with their licences. All is pure Python."""
    from importlib import metadata

    buffer = io.BytesIO()
    with zipfile.ZipFile(buffer, "w") as archive:
        for name in ("pytest", "pluggy", "iniconfig", "packaging", "pygments"):
            for file in sorted(metadata.files(name) or ()):
                path = file.as_posix()
                wanted = file.suffix == ".py" or file.name.startswith("LICENSE")
                if wanted and ".." not in file.parts and not UNUSED.match(path):
                    member = zipfile.ZipInfo(path)  # dated 1980, whenever it is made
                    member.create_system = 3
                    archive.writestr(member, file.read_binary(), zipfile.ZIP_DEFLATED)
    return buffer.getvalue()
