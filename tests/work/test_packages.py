"""`requires`: real uv installs real wheels, from a folder that stands in for the index."""

import contextlib
import functools
import http.server
import importlib.metadata
import json
import os
import platform
import shutil
import sys
import threading
import zipfile
from datetime import UTC, datetime
from pathlib import Path
from unittest import mock

import pytest
from driver import foreign_record, need
from format_2_tools import family, wheel

from site_builder.model import Environment
from site_builder.options import Options
from site_builder.problems import ContentError
from site_builder.sandbox import confinement
from site_builder.sandbox.runtime import builders_python
from site_builder.work import packages

FILES = {
    "broken.py": "import outer\ndef solve(n): return outer.double(n) + 1",
    "fixed.py": "import outer\ndef solve(n): return outer.double(n)",
    "fixtures.py": 'def fixtures(_): return [("two", (2,), 4)]',
}
KEYS = 'variants = 1\nrequires = ["outer==1.0"]'


@pytest.fixture(autouse=True)
def own_settings(tmp_path, monkeypatch):
    """Nothing of this machine's settings for pip or uv."""
    for name in list(os.environ):
        if name.startswith(("PIP_", "UV_")):
            monkeypatch.delenv(name)
    monkeypatch.setenv("PIP_CONFIG_FILE", os.devnull)
    monkeypatch.setenv("XDG_CONFIG_HOME", str(tmp_path / "config"))
    monkeypatch.setenv("UV_CACHE_DIR", str(tmp_path / "uv-cache"))


@pytest.fixture
def server(tmp_path):
    """Serves the test's folder, and notes what is asked for."""

    class Handler(http.server.SimpleHTTPRequestHandler):
        def log_message(self, *_):
            served.asked.append(self.path)

    handler = functools.partial(Handler, directory=tmp_path)
    with http.server.ThreadingHTTPServer(("127.0.0.1", 0), handler) as served:
        served.asked, served.url = [], f"http://127.0.0.1:{served.server_port}"
        threading.Thread(target=served.serve_forever, args=[0.01]).start()
        yield served
        served.shutdown()


@pytest.fixture
def source_archive(tmp_path):
    """Building it makes the folder `ran`, and needs no other package."""
    (folder := tmp_path / "x-1").mkdir()
    (folder / "backend.py").write_text(f"import os; os.mkdir({str(tmp_path / 'ran')!r})")
    system = 'requires = []\nbuild-backend = "backend"\nbackend-path = ["."]'
    (folder / "pyproject.toml").write_text(f"[build-system]\n{system}")
    yield shutil.make_archive(folder, "zip", tmp_path, folder.name)
    assert not (tmp_path / "ran").exists()


def test_a_record_with_packages_becomes_a_family_only_with_install(archive, index):
    folder = family(archive, FILES, keys=KEYS)
    archive.run("build")
    shutil.rmtree(folder)
    command = ("import", "--as-family", "public/cases/T-001/T-001.zip", "--cache", "other")
    assert "--install" in archive.run(*command, status=1).stderr
    archive.run(*command, "--install")
    [imported] = (archive.content / "cases").iterdir()
    assert pins_in(imported) == ["inner==1.0", "outer==1.0"]
    archive.run("check", "--cache", "other")


@pytest.fixture
def index(archive, tmp_path):
    folder = tmp_path / "index"
    folder.mkdir()
    trap = f"import os; os.mkdir({str(tmp_path / 'ran')!r})\n"
    outer = {"outer.py": "from inner import double", "outer.pth": trap, "sitecustomize.py": trap}
    wheel(folder, "outer", "1.0", outer, "Requires-Dist: inner\n")
    wheel(folder, "inner", "1.0", {"inner.py": "def double(n): return 2 * n"})
    archive.env |= {"PIP_NO_INDEX": "1", "PIP_FIND_LINKS": str(folder)}
    return folder


def pins_in(folder):
    lines = (folder / "requirements.lock").read_text().splitlines()
    return [line.rstrip(" \\") for line in lines if line[0].isalpha()]


def test_pins_are_locked_installed_once_and_never_for_a_stranger(archive, index, tmp_path):
    folder = family(archive, FILES, keys=KEYS)
    assert "Installing inner==1.0, outer==1.0" in archive.run("build").stderr
    assert pins_in(folder) == ["inner==1.0", "outer==1.0"]
    assert list(archive.folder.glob(".cache/environments/**/__pycache__/outer.*.pyc"))
    record = archive.record()
    assert '#     "inner==1.0",' in record["implementations"]["broken"]["source"]

    wheel(index, "inner", "2.0", {"inner.py": "def double(n): return 0"})
    refused = archive.run("verify", "public", "--cache", "other", status=1).stderr
    assert "not installed: inner==1.0, outer==1.0" in refused
    assert "--install" in refused
    assert not (archive.folder / "other").exists()
    archive.run("verify", "public", "--cache", "other", "--install")

    shutil.rmtree(index)  # as without a network
    shutil.rmtree(archive.folder / ".cache/site-builder/runs")
    archive.run("build", "--out", "again")
    assert record["sha256"] in (archive.folder / "again/cases/T-001/case.json").read_text()
    assert "uv could not get inner==1.0" in archive.run("check", "--cache", "new", status=1).stderr

    shutil.rmtree(folder)
    said = archive.run("import", "public/cases/T-001/T-001.zip", "--cache", "third").stderr
    assert "import it again with --install" in said
    assert "--install" in archive.run("build", "--cache", "third", status=1).stderr
    assert not (tmp_path / "ran").exists()


def test_a_package_without_a_wheel_is_not_built(archive, index, tmp_path):
    (source := tmp_path / "plain-1.0").mkdir()
    (source / "setup.py").write_text(f"import os; os.mkdir({str(tmp_path / 'ran')!r})")
    shutil.make_archive(index / "plain-1.0", "gztar", tmp_path, source.name)
    family(archive, FILES, keys='requires = ["plain==1.0"]')
    assert "that each version has a wheel" in archive.run("build", status=1).stderr
    assert not (tmp_path / "ran").exists()


@pytest.mark.parametrize("pin", ["x==1.zip", "x==1+a.zip"])
def test_a_pin_is_never_taken_for_a_file(archive, index, source_archive, pin):
    folder = family(archive, FILES, keys=KEYS)
    archive.run("build")
    shutil.copy(source_archive, archive.folder / pin)

    (folder / "requirements.lock").write_text(f"# Locked for: outer==1.0\n{pin}\n")
    assert pin in archive.run("build", status=1).stderr

    (folder / "requirements.lock").unlink()
    family(archive, FILES, keys=f'requires = ["{pin}"]')
    assert pin in archive.run("build", status=1).stderr

    shutil.rmtree(folder)
    archive.add_record({**archive.record(), "requires": [pin]})
    assert pin in archive.run("build", "--install", status=1).stderr


@pytest.mark.parametrize(
    "address",
    ["{here}/x-1", "{here}/x-1.zip", "{url}/x-1.zip", "{url}/x-1-py3-none-any.whl", "git+{url}/x"],
)
def test_an_address_is_neither_fetched_nor_built(archive, index, server, source_archive, address):
    needed = "x @ " + address.format(here=index.parent.as_uri(), url=server.url)
    wheel(index, "inner", "1.0", {"inner.py": ""}, f"Requires-Dist: {needed}\n")
    family(archive, FILES, keys=KEYS)
    assert "`x` was included as a URL dependency" in archive.run("build", status=1).stderr
    with pytest.raises(ContentError, match="is not a package's name and version"):
        packages.resolve(Environment("", (needed,)), "", Options())
    assert server.asked == []


@pytest.mark.parametrize("lock", ["inner==1.0\nouter==1.0\n", "# Locked for: a==1\na==1  # why\n"])
def test_a_hand_written_lock_is_never_replaced(archive, index, lock):
    path = family(archive, FILES, keys=KEYS) / "requirements.lock"
    path.write_text(lock)
    said = archive.run("build", status=1).stderr
    assert "Start it with the line `# Locked for: outer==1.0`" in said
    assert "1 problem." in said
    assert path.read_text() == lock


def test_our_own_lock_follows_the_pins(archive, index):
    path = family(archive, FILES, keys=KEYS) / "requirements.lock"
    path.write_text("# Locked for: outer==0.9\nouter==0.9\n")
    archive.run("check")
    assert path.read_text().startswith("# Locked for: outer==1.0\n")
    assert pins_in(path.parent) == ["inner==1.0", "outer==1.0"]


def simple_index(folder, version):
    (folder / "lone").mkdir(parents=True)
    wheel(folder / "lone", "lone", version, {"lone.py": ""})
    name = f"lone-{version}-py3-none-any.whl"
    (folder / "lone/index.html").write_text(f'<a href="{name}">{name}</a>')


def test_the_users_indexes_are_used_and_no_folders_project(tmp_path, server, monkeypatch):
    def found(wanted="lone"):
        return packages.resolve(Environment("", (wanted,)), "", Options()).requires

    for version in "1234":
        simple_index(tmp_path / version, version)
    (tmp_path / "uv.toml").write_text('find-links = ["4/lone"]')
    (tmp_path / "pyproject.toml").write_text(
        '[project]\nname = "a"\nversion = "1"\n[tool.uv.workspace]\nmembers = ["*"]'
    )
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr("tempfile.tempdir", str(tmp_path))

    (tmp_path / "config/uv").mkdir(parents=True)
    (tmp_path / "config/uv/uv.toml").write_text(f"index-url = {json.dumps(server.url + '/1')}")
    assert found() == ("lone==1",)

    conf = tmp_path / "pip.conf"
    monkeypatch.setattr(packages, "_files", lambda: [conf])
    conf.write_text(f"[global]\nindex-url = {server.url}/2\nfind-links = not-there\n")
    assert found() == ("lone==2",)
    monkeypatch.setenv("PIP_EXTRA_INDEX_URL", f"{server.url}/1")
    assert found() + found("lone<2") == ("lone==2", "lone==1")
    monkeypatch.setenv("UV_INDEX_URL", f"{server.url}/3")
    assert found() == ("lone==3",)

    server.asked.clear()
    conf.write_text("[global]\nfind-links = 2/lone\n[install]\nno_index = yes\nfind-links = 1/lone")
    assert (found(), server.asked) == (("lone==1",), [])


@pytest.mark.skipif(sys.platform != "linux", reason="pip's files lie elsewhere")
def test_the_certificate_is_the_one_that_pip_would_use(tmp_path, monkeypatch):
    monkeypatch.setenv("XDG_CONFIG_DIRS", str(tmp_path / "system"))
    for name in ("system", "config", "chosen"):
        (tmp_path / name / "pip").mkdir(parents=True)
        text = f"[install]\nno-index = 1\ncert = {tmp_path / name}.pem"
        (tmp_path / name / "pip/pip.conf").write_text(text)
    for variable, value, used in [
        ("PIP_CONFIG_FILE", "", "config.pem"),
        ("PIP_CONFIG_FILE", tmp_path / "chosen/pip/pip.conf", "chosen.pem"),
        ("PIP_CERT", tmp_path / "variable.pem", "variable.pem"),
    ]:
        monkeypatch.setenv(variable, str(value))
        with pytest.raises(ContentError, match=used):  # uv finds no such file
            packages.resolve(Environment("", ("lone",)), "", Options())


def test_numpy_runs_under_the_default_limits(archive, index):
    """Its wheel is packed again from the copy that the tests' own set-up installed."""
    numpy = importlib.metadata.distribution("numpy")
    tag = numpy.read_text("WHEEL").rpartition("Tag: ")[2].split()[0]
    with zipfile.ZipFile(index / f"numpy-{numpy.version}-{tag}.whl", "w") as packed:
        for file in numpy.files:
            if not {"..", "tests", "__pycache__"} & set(file.parts):
                packed.write(file.locate(), file.as_posix())
    files = {
        "broken.py": "import numpy\ndef total(xs): return numpy.array(xs).sum(dtype='int8')",
        "fixed.py": "import numpy\ndef total(xs): return numpy.array(xs) @ numpy.ones(len(xs))",
        "test_total.py": "from solver import total\ndef test_big(): assert total([99] * 2) == 198",
    }
    family(archive, files, keys=f'requires = ["numpy=={numpy.version}"]')
    archive.run("build")
    assert (archive.outcomes("broken"), archive.outcomes("fixed")) == (["wrong"], ["passed"])


def test_pth_files_and_scripts_work_in_the_sandbox_and_its_subprocesses(archive, index, tmp_path):
    need(confinement.has_namespaces(), "bubblewrap")
    files = {
        "tool.pth": "import sys; print('noise', file=sys.stderr); sys.marked = 'yes'\n",
        "tool.py": "import sys\ndef main(): print(sys.marked)",
        "tool-1.dist-info/entry_points.txt": "[console_scripts]\ntool = tool:main\n",
    }
    wheel(index, "tool", "1", files)
    test = """
        import subprocess, sys, sysconfig, solver
        def test_all():
            assert sys.marked == "yes"
            script = sysconfig.get_path("scripts") + "/tool"
            code = ["-I", "-c", "import tool; tool.main()"]
            for command in (["tool"], [script], [sys.executable, *code], ["python", *code]):
                assert subprocess.check_output(command) == b"yes\\n"
        def test_fault(): assert solver.x, (sys.executable, sys.prefix, sys.path)
    """
    files = {"broken.py": "x = 0", "fixed.py": "x = 1", "test_a.py": test}
    family(archive, files, keys='requires = ["tool==1"]')
    archive.run("build")
    assert archive.outcomes("broken") == ["passed", "wrong"]
    record = json.dumps(archive.record())
    assert ".cache" not in record and str(tmp_path) not in record
    assert "/python3" not in record


def test_a_wheel_cannot_write_through_the_link_to_python(archive, index, tmp_path):
    """The interpreter is a copy, in case it could."""
    python = tmp_path / "base/bin/python3"
    python.parent.mkdir(parents=True)
    shutil.copy(builders_python().command[0], python)
    (tmp_path / "base/lib").symlink_to(Path(sys.base_prefix, "lib"))
    before = python.read_bytes()
    for number, place in enumerate(["data/bin/python", "scripts/python"]):
        wheel(index, "x", str(number), {f"x-{number}.data/{place}": "overwritten"})
        with mock.patch.dict(os.environ, archive.env), contextlib.suppress(ContentError):
            packages._make(Environment("", (f"x=={number}",)), str(python), tmp_path / place, "")
        assert (tmp_path / place / "pyvenv.cfg").exists()
        assert python.read_bytes() == before


def test_a_lock_holds_for_other_systems_and_for_the_same_files_only(archive, index):
    needs = "Requires-Dist: inner\nRequires-Dist: other; sys_platform == 'sunos5'\n"
    wheel(index, "outer", "1.0", {"outer.py": "from inner import double"}, needs)
    wheel(index, "other", "1.0", {"other.py": ""})
    folder = family(archive, FILES, keys=KEYS)
    archive.run("build")
    assert pins_in(folder) == ["inner==1.0", "other==1.0 ; sys_platform == 'sunos5'", "outer==1.0"]
    assert not list(archive.folder.glob(".cache/environments/**/other.py"))

    wheel(index, "inner", "1.0", {"inner.py": "def double(n): return n + n"})
    for command in (["check"], ["verify", "public", "--install"]):
        said = archive.run(*command, "--cache", "other", status=1, UV_NO_CACHE="1").stderr
        assert "Hash mismatch" in said


def test_a_lock_is_for_this_system_if_another_cannot_have_its_packages(archive, index):
    needs = "Requires-Dist: inner\nRequires-Dist: absent; sys_platform == 'sunos5'\n"
    wheel(index, "outer", "1.0", {"outer.py": "from inner import double"}, needs)
    folder = family(archive, FILES, keys=KEYS)
    assert "the lock is for this one" in archive.run("check").stderr
    assert pins_in(folder) == ["inner==1.0", "outer==1.0"]


def test_a_lock_without_hashes_installs_and_stays(archive, index):
    path = family(archive, FILES, keys=KEYS) / "requirements.lock"
    path.write_text(lock := "# Locked for: outer==1.0\ninner==1.0\nouter==1.0\n")
    archive.run("build")
    assert path.read_text() == lock
    assert "hashes" not in archive.record()


@pytest.mark.parametrize(
    "stated",
    [
        {"requires": ["outer==1.0 ; os_name != '' --no-binary x"]},
        {"requires": ['outer==1.0 ; os_name != ""']},
        {"hashes": {"outer==1.0": ["sha256:00\n./x-1"]}},
    ],
)
def test_a_marker_or_a_hash_brings_nothing_else(archive, index, stated):
    archive.add_record(foreign_record(**{"requires": ["outer==1.0"], **stated}))
    assert "`requires` has more than pins" in archive.run("build", "--install", status=1).stderr


def test_versions_are_those_of_a_day_and_a_lock_keeps_them(tmp_path, server, monkeypatch):
    def publish(name, years, needs=""):
        (folder := tmp_path / "simple" / name).mkdir(parents=True)
        links = ""
        for year in years:
            wheel(folder, name, year, {f"{name}.py": ""}, needs)
            file = f"{name}-{year}-py3-none-any.whl"
            links += f'<a href="{file}" data-upload-time="{year}-01-01T00:00:00Z">{file}</a>'
        (folder / "index.html").write_text(links)

    publish("outer", ["2020", "2024"], "Requires-Dist: inner\n")
    publish("inner", ["2020", "2024"])
    publish("unused", ["2020"])
    simple_index(tmp_path / "simple", "1")
    monkeypatch.setenv("PIP_INDEX_URL", f"{server.url}/simple")
    day = datetime(2022, 1, 1, tzinfo=UTC)
    resolved = packages.resolve(Environment("", ("outer", "unused")), "", Options(), day)
    assert resolved.requires == ("inner==2020", "outer==2020", "unused==2020")
    locked = packages.lock(Environment("", ("outer==2020",)), "", Options(), resolved.requires)
    assert locked.requires == ("inner==2020", "outer==2020")
    with pytest.raises(ContentError, match="filtered by `exclude-newer`"):  # it has no time
        packages.resolve(Environment("", ("lone",)), "", Options(), day)


def test_a_missing_python_is_downloaded_only_with_install(archive, server, tmp_path):
    """uv is offered a version that no machine has, at an address where there is nothing."""
    need(sys.platform == "linux", "Linux")
    family(archive, FILES, keys='python = "3.98"')
    key = f"cpython-3.98.0-{sys.platform}-{platform.machine()}-gnu"
    offer = {"name": "cpython", "os": "linux", "libc": "gnu", "major": 3, "minor": 98, "patch": 0}
    offer |= {"arch": {"family": platform.machine()}, "url": f"{server.url}/python.tar.gz"}
    (tmp_path / "offers.json").write_text(json.dumps({key: offer}))
    archive.env["UV_PYTHON_DOWNLOADS_JSON_URL"] = str(tmp_path / "offers.json")
    archive.env["UV_PYTHON_INSTALL_DIR"] = str(tmp_path / "pythons")
    # uv starts every Python that it finds, to ask for its version.
    archive.env |= {"PATH": os.defpath, "PYENV_ROOT": str(tmp_path / "pyenv")}

    said = archive.run("check", status=3).stderr
    assert "case.md needs Python 3.98, which is not installed" in said
    assert "--install" in said
    assert server.asked == []
    assert "uv could not download it" in archive.run("check", "--install", status=3).stderr
    assert "/python.tar.gz" in server.asked
