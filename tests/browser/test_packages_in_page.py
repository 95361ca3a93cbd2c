"""Pinned packages in the page. Real uv installs them, from a folder in place of the index."""

import os
import shutil
import zipfile

import pytest
from browsing import served
from driver import BROKEN, FIXED, SECRET, Archive, tree
from format_2_tools import wheel
from playwright.sync_api import expect
from reading import kit_of, local_editor, local_pyodide, open_editor, try_fix

from site_builder.render.page_libraries import PYODIDE_PYTHON

MIT = "License-Expression: MIT\n"
OSI = "License: see the file\nClassifier: License :: OSI Approved :: BSD License\n"
FLOOR = "import outer\n\ndef solve(total, size):\n    return outer.split(total, size)[0]\n"
CEILING = "import outer\n\ndef solve(total, size):\n    return -outer.split(-total, size)[0]\n"
# A .pth file makes `outer` importable, and `inner` reads a data file.
INNER = "import pathlib\nsplit = eval(pathlib.Path(__file__).with_name('name.txt').read_text())\n"
PLUGIN = "import pytest\n\n@pytest.fixture\ndef eleven():\n    return 11\n"
TEST = "from paging import solve\n\ndef test_over(eleven):\n    assert solve(eleven, 10) == 2\n"
HELD_OUT = (
    "import oracle, paging\n\ndef test_far():\n    assert paging.solve(95, 10) == oracle.TEN\n"
)
REFUSED = {
    "compiled": (MIT, "is not pure Python"),
    "closed": ("License-Expression: MIT AND BUSL-1.1\n", "states no licence that is known"),
    "silent": ("", "states no licence that is known"),
    "inhouse": (MIT + "Classifier: Private :: Do Not Upload\n", "states no licence that is known"),
    "textless": (MIT, "comes without the text of its licence"),
    "dated": (MIT + f"Requires-Python: !={PYODIDE_PYTHON}\n", "does not run on the browser's"),
}


def publish(index, name, files, about=MIT):
    if name != "textless":
        files[f"{name}-1.0.dist-info/licenses/LICENSE"] = f"The terms of {name}."
    wheel(index, name, "1.0", files, about)


def pins(*names):
    return f"requires = {[f'{name}==1.0' for name in names]}\n"


def project(archive, name, case_id, keys):
    absent = dict.fromkeys(["broken", "attempt", "fixed", "fixtures", "generate"])
    archive.family(name, case_id, f'{keys}repair = "members"', variants=1, **absent)
    archive.write(f"cases/{name}/broken/paging.py", BROKEN)
    archive.write(f"cases/{name}/fixed/paging.py", FIXED)
    archive.write(f"cases/{name}/tests/test_paging.py", TEST)


@pytest.fixture(scope="module")
def site(tmp_path_factory):
    folder, index = tmp_path_factory.mktemp("pinned"), tmp_path_factory.mktemp("index")
    outer = {"deep/outer.py": "from inner import split", "outer.pth": "deep\n"}
    publish(index, "outer", outer, f"{MIT}Requires-Dist: inner\nRequires-Dist: markupsafe\n")
    publish(index, "markupsafe", {"markupsafe/__init__.py": "", "markupsafe/_speedups.so": ""})
    publish(index, "inner", {"inner/__init__.py": INNER, "inner/name.txt": "divmod"}, OSI)
    entry = {"plugin-1.0.dist-info/entry_points.txt": "[pytest11]\nplugin = plugin\n"}
    publish(index, "plugin", {"plugin.py": PLUGIN, **entry}, f"{MIT}Requires-Dist: inner\n")
    needs = "Requires-Dist: compiled\nRequires-Dist: inner\n"
    publish(index, "oracle", {"oracle.py": "TEN = 10"}, MIT + needs)
    publish(index, "released", {"paging.py": FIXED})
    for name, (about, _) in REFUSED.items():
        publish(index, name, {f"{name}.{'so' if name == 'compiled' else 'py'}": ""}, about)

    settings = {name: "" for name in os.environ if name.startswith("PIP_")}
    settings |= {"PIP_CONFIG_FILE": os.devnull, "PIP_NO_INDEX": "1", "PIP_FIND_LINKS": str(index)}
    settings["UV_CACHE_DIR"] = str(folder / "uv-cache")
    archive = Archive(folder, SITE_BUILDER_SECRET=SECRET, **settings)
    libraries = local_pyodide(archive) + local_editor(archive)
    archive.write("site.toml", f'format = 2\nlayout = "compact"\n{libraries}')
    archive.family("pure", "T-001", pins("outer"), broken=FLOOR, fixed=CEILING, attempt=None)
    project(archive, "tested", "T-011", pins("plugin", "oracle"))
    archive.write("cases/tested/held-out/test_far.py", HELD_OUT)
    project(archive, "refused", "T-021", pins("plugin", "released", *REFUSED))
    archive.run("build")
    with served(archive.public) as archive.url:
        yield archive


def published(archive):
    return sorted(path.name.split("-")[0] for path in archive.public.glob("assets/packages/*"))


def test_a_package_is_published_once_with_its_licence_and_nothing_of_this_machine(site):
    pytests = ["iniconfig", "packaging", "pluggy", "pygments", "pytest"]
    assert published(site) == sorted(["inner", "markupsafe", "outer", "plugin", *pytests])
    inner, markupsafe, outer = kit_of(site, "T-001")["packages"]
    assert (inner["licence"], outer["licence"]) == ("BSD License", "MIT")
    assert inner in kit_of(site, "T-011")["packages"]
    with zipfile.ZipFile(site.public / inner["path"]) as package:
        about = [
            f"inner-1.0.dist-info/{name}" for name in ("METADATA", "WHEEL", "licenses/LICENSE")
        ]
        assert package.namelist() == [*about, "inner/__init__.py", "inner/name.txt"]
    assert b"_speedups" not in (site.public / markupsafe["path"]).read_bytes()


def test_what_stands_in_the_way_is_told_before_any_typing_and_nothing_is_loaded(page, site):
    page.goto(f"{site.url}cases/T-021/")
    open_editor(page)
    notice = page.inner_text("#try .bench > :first-child")
    assert notice.startswith("This page cannot run this case") and "plugin" not in notice
    for name, (_, reason) in REFUSED.items():
        assert f"{name} 1.0 {reason}" in notice
    assert "released 1.0 is another version of code whose repair is held" in notice
    assert "uv run broken.py --edited" in notice
    expect(page.get_by_role("button", name="Run the")).to_have_count(0)
    page.click("#try .ace")
    page.keyboard.press("Control+Enter")
    assert not [each for each in page.requests if "pyodide" in each or "/packages/" in each]


def test_the_editor_runs_code_that_imports_pure_packages(page, site):
    page.goto(f"{site.url}cases/T-001/")
    assert "behaves like the broken code" in try_fix(page)
    as_urllib3_does = (
        "import ssl\nssl.create_default_context().hostname_checks_common_name = False\n"
    )
    version = f"import sys\nassert sys.version.startswith({PYODIDE_PYTHON!r})\n"
    assert try_fix(page, as_urllib3_does + version + CEILING).startswith("Repaired.")
    page.get_by_text("Packages that this page loads").click()
    expect(page.locator("#try .packages li")).to_have_text(
        ["inner 1.0: BSD License", "markupsafe 1.0: MIT", "outer 1.0: MIT"]
    )


@pytest.mark.slow
def test_a_plugin_works_and_a_package_of_held_out_tests_gives_no_verdict(page, site):
    page.goto(f"{site.url}cases/T-011/")
    assert try_fix(page, FIXED).startswith("Every published test passes.")
    verdict = try_fix(page, f"import oracle\n{FIXED}")
    assert verdict.startswith("No verdict. Python in the browser lacks the module oracle")


def test_a_package_stays_for_as_long_as_a_family_needs_it(site, tmp_path):
    archive = Archive(tmp_path, **site.env)
    cache = ("--cache", site.folder / ".cache")
    shutil.copytree(site.content / "cases/pure", archive.content / "cases/pure")
    solvers = {"broken": FLOOR, "fixed": CEILING, "attempt": None}
    archive.family("second", "T-011", pins("outer"), **solvers)
    archive.family("clashing", "T-012", pins("outer"), **solvers)
    archive.run("build", *cache, "--keep-going", status=1)
    assert published(archive) == ["inner", "markupsafe", "outer"]

    shutil.rmtree(archive.content / "cases/clashing")
    archive.run("build", *cache)
    whole = tree(archive.public / "assets/packages")
    shutil.rmtree(archive.public / "assets/packages")
    shutil.rmtree(archive.content / "cases/pure")
    archive.run("build", *cache)
    assert tree(archive.public / "assets/packages") == whole

    archive.family("second", "T-011")
    (archive.content / "cases/second/requirements.lock").unlink()
    archive.run("build", *cache)
    assert published(archive) == []
