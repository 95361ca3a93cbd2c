"""`new --from-git` in a project's own environment, with its own settings and layout."""

import os

import pytest
from driver import tree
from format_2_tools import wheel
from histories import (
    BROKEN,
    CODE,
    FIX,
    FIXED,
    NEW_TESTS,
    START,
    TESTS,
    History,
    chosen,
    draft,
    keys_of,
    refusal,
)

from site_builder.authoring.from_git.declarations import Declarations

BOTH = ["test_full", "test_partial"]
SIZED_TESTS = "import sizes\n" + NEW_TESTS.replace("10", "sizes.TEN")
BACK_END = """\
import os, pathlib
def get_requires_for_build_wheel():
    return ["sizes"]
def prepare_metadata_for_build_wheel(folder):
    import sizes
    try: os.mkdir({mark!r})
    except OSError: pass
    version = os.environ["SETUPTOOLS_SCM_PRETEND_VERSION"]
    pathlib.Path("paging/built.py").write_text(f"VERSION = {{version!r}}")
    (info := pathlib.Path(folder, "paging.dist-info")).mkdir()
    (info / "METADATA").write_text(
        f"Name: paging\\nVersion: {{version}}\\nAuthor: Quillon\\n"
        "Requires-Dist: sizes<2; extra == 'test'\\nRequires-Dist: absent; extra == 'docs'\\n"
    )
"""


@pytest.fixture
def index(archive, tmp_path):
    folder = tmp_path / "index"
    folder.mkdir()
    for version in ("1.0", "2.0"):
        wheel(folder, "sizes", version, {"sizes.py": "TEN = 10"})
    wheel(folder, "unused", "1.0", {"unused.py": ""})
    archive.env |= {"PIP_NO_INDEX": "1", "PIP_FIND_LINKS": str(folder)}
    return folder


def fixed(tmp_path, before, after=FIX):
    history = History(tmp_path / "project", START | before)
    history.commit(after)
    return history


def test_what_is_declared_is_installed_when_asked_and_only_what_is_used_is_pinned(
    archive, tmp_path, index
):
    declared = '[dependency-groups]\ntest = ["sizes<2", "unused", "absent"]\n'
    wrapped = "try: import sizes\nexcept ImportError: raise ImportError('one\\ntwo') from None\n"
    history = fixed(tmp_path, {"pyproject.toml": declared, "tests/conftest.py": wrapped})
    said = refusal(archive, history)
    assert "tests/conftest.py: ImportError: one two" in said
    assert "sizes<2, unused, absent, which --install would install" in said
    assert not list(archive.folder.rglob("sizes*"))
    folder = draft(archive, history, "--install")
    assert keys_of(folder)["requires"] == ["sizes==1.0"]
    assert "unused" not in (folder / "requirements.lock").read_text()
    assert "shared/pyproject.toml" not in tree(folder)


def test_a_package_that_cannot_be_had_is_named_and_with_overrules_it(archive, tmp_path, index):
    history = fixed(tmp_path, {"requirements.txt": "sizes>5\n"}, FIX | {TESTS: SIZED_TESTS})
    said = refusal(archive, history, "--install")
    for words in ("No module named 'sizes'", "sizes>5 was left out", "--with"):
        assert words in said
    folder = draft(archive, history, "--install", "--with", "sizes<2")
    assert keys_of(folder)["requires"] == ["sizes==1.0"]


def test_the_build_back_end_tells_the_rest_from_inside_the_sandbox(archive, tmp_path, index):
    mark = tmp_path / "ran"
    wheel(index, "backing", "1.0", {"backing.py": BACK_END.format(mark=str(mark))})
    settings = '[build-system]\nrequires = ["backing"]\nbuild-backend = "backing"\n'
    settings += '[project]\nname = "paging"\ndynamic = ["version", "optional-dependencies"]\n'
    opening = "from importlib.metadata import version\nfrom .built import VERSION\n"
    opening += "assert VERSION == version('paging') == '3.4'\n"
    files = {"pyproject.toml": settings, "paging/__init__.py": opening}
    history = History(tmp_path / "project", START | files)
    history.git("tag", "v3.4")
    history.commit(FIX | {TESTS: SIZED_TESTS})
    folder = draft(archive, history, "--install")
    assert keys_of(folder)["requires"] == ["sizes==1.0"]
    assert tree(folder)["shared/paging/built.py"] == b"VERSION = '3.4'"
    assert b"Quillon" not in b"".join(tree(folder).values())
    assert not mark.exists()


def test_packages_are_those_of_the_commits_day(archive, tmp_path):
    pages = tmp_path / "simple/sizes"
    pages.mkdir(parents=True)
    links = ""
    for version, day in (("1.0", "2024-01-01"), ("2.0", "2024-06-01")):
        wheel(pages, "sizes", version, {"sizes.py": "TEN = 10"})
        name = f"sizes-{version}-py3-none-any.whl"
        links += f'<a href="{name}" data-upload-time="{day}T00:00:00Z">{name}</a>'
    (pages / "index.html").write_text(links)
    archive.env |= {"PIP_INDEX_URL": pages.parent.as_uri(), "PIP_CONFIG_FILE": os.devnull}
    history = fixed(tmp_path, {"requirements.txt": "sizes\n"}, FIX | {TESTS: SIZED_TESTS})
    assert keys_of(draft(archive, history, "--install"))["requires"] == ["sizes==1.0"]


@pytest.mark.parametrize(
    ("files", "expected"),
    [
        ({"requirements-dev.txt": "-r requirements.txt\nb\nmypy", "requirements.txt": "a"}, "a b"),
        ({"requirements/tests.txt": "a==1 \\\n --hash=x", "requirements/dev.txt": "b"}, "a==1"),
        ({"tox.ini": "[testenv]\ndeps =\n a\n pytest-cov\n b @ https://example.org/b"}, "a"),
        (
            {
                "pyproject.toml": '[project]\nname = "p"\noptional-dependencies = {x = ["a"]}\n'
                '[dependency-groups]\nc = ["c"]\ntests = ["p[x]", {include-group = "c"}]\n'
                'docs = ["d"]\n'
            },
            "a c",
        ),
        ({"pyproject.toml": "project = 1\n[", "tox.ini": "\0"}, ""),
    ],
)
def test_where_requirements_are_declared(files, expected):
    declared = Declarations({path: text.encode() for path, text in files.items()})
    assert " ".join(map(str, declared.requirements(every_extra=False))) == expected


def test_settings_ask_for_plugins_and_lose_only_what_reports_or_spreads_work():
    settings = b"""[tool.pytest.ini_options]
addopts = "-n auto --cov p --cov-report=xml -W error -m 'not slow' -ra --asyncio-mode=auto"
timeout = 30
cache_dir = "elsewhere"
filterwarnings = ["error", "ignore::coverage.exceptions.CoverageWarning"]
"""
    declared = Declarations({"pyproject.toml": settings})
    assert declared.plugins() == ["pytest-asyncio", "pytest-timeout"]
    assert declared.pytest_ini([]).decode().splitlines()[1:] == [
        "addopts = -W error -m 'not slow' --asyncio-mode=auto",
        "timeout = 30",
        "filterwarnings = error",
    ]


def test_a_project_in_a_sub_folder_with_its_own_settings(archive, tmp_path):
    code, tests = "api/lib/acme/statistics.py", "api/checks/checks_middle.py"
    settings = "[pytest]\npython_files = checks_*.py\naddopts = -W error -n 2\n"
    start = {
        "LICENSE": "Copyright",
        "api/tox.ini": settings,
        code: "import warnings\ndef middle(*_):\n    warnings.warn('old')\n    return 1\n",
    }
    history = History(tmp_path / "project", start)
    test = "from acme.statistics import middle\nimport statistics\ndef test_quiet():\n"
    test += "    '>>> 1'\n    assert middle() == statistics.median([1])\n"
    history.commit({code: "def middle():\n    return 1\n", tests: test})
    folder = draft(archive, history)
    assert keys_of(folder)["tests"] == ["checks/checks_middle.py::test_quiet"]
    assert {"shared/LICENSE", "fixed/lib/acme/statistics.py"} < set(tree(folder))


def test_a_slow_test_gets_limits_that_fit_and_is_no_bug_by_itself(archive, tmp_path):
    archive.write("site.toml", "[limits]\nseconds = 0.1\n")
    slow = "import time\ndef wait():\n    end = time.process_time() + 0.15\n"
    slow += "    while time.process_time() < end: pass\n"
    slow += "def test_slow():\n    wait()\n    assert pages(11, 10) == 2\n"
    slow += "def test_only_slow():\n    wait()\n"
    folder = draft(archive, fixed(tmp_path, {}, FIX | {TESTS: NEW_TESTS + slow}))
    assert chosen(folder)[-2:] == ["test_partial", "test_slow"]
    assert keys_of(folder)["limits"]["seconds"] >= 4 * 0.15


def test_only_the_tests_near_those_named_after_new_data_are_run(archive, tmp_path):
    tests = "import pathlib, pytest\nfrom paging.count import pages\n"
    tests += (
        "@pytest.mark.parametrize('name', [p.stem for p in pathlib.Path('tests').glob('*.txt')])\n"
    )
    tests += (
        "def test_total(name):\n    assert pages(int(open(f'tests/{name}.txt').read()), 10) == 2\n"
    )
    history = fixed(tmp_path, {"tests/test_data.py": tests}, {CODE: FIXED, "tests/odd.txt": "11"})
    assert chosen(draft(archive, history)) == ["test_full", "test_total[odd]"]


def test_tests_names_a_file_that_is_not_named_like_a_test(archive, tmp_path):
    history = History(tmp_path / "project", {"paging/__init__.py": "", CODE: BROKEN})
    history.commit({CODE: FIXED, "proofs.py": NEW_TESTS})
    assert "Name one with --tests" in refusal(archive, history)
    assert "no file or folder" in refusal(archive, history, "--tests", "proof.py")
    assert chosen(draft(archive, history, "--tests", "./proofs.py")) == BOTH


def test_add_test_brings_a_test_for_a_fix_that_came_with_none(archive, tmp_path):
    history = fixed(tmp_path, {}, {CODE: FIXED})
    assert "--add-test" in refusal(archive, history)
    (tmp_path / "test_mine.py").write_text(NEW_TESTS)
    folder = draft(archive, history, "--add-test", tmp_path / "test_mine.py")
    assert chosen(folder) == BOTH
    assert tree(folder)["shared/tests/test_mine.py"] == NEW_TESTS.encode()


def test_python_must_be_one_that_can_run_tests(archive, tmp_path):
    assert "from 3.8 on" in refusal(archive, fixed(tmp_path, {}), "--python", "2.7")
