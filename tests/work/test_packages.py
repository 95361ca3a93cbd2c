"""`requires`: real uv installs real wheels, from a folder that stands in for the index."""

import functools
import http.server
import importlib.metadata
import json
import os
import shutil
import sys
import threading
import zipfile

import pytest
from format_2_tools import family, wheel

from site_builder.options import Options
from site_builder.problems import ContentError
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


def test_pins_are_locked_installed_once_and_never_for_a_stranger(archive, index, tmp_path):
    folder = family(archive, FILES, keys=KEYS)
    assert "Installing inner==1.0, outer==1.0" in archive.run("build").stderr
    assert (folder / "requirements.lock").read_text().split()[-2:] == ["inner==1.0", "outer==1.0"]
    assert list(archive.folder.glob(".cache/environments/*/__pycache__/outer.*.pyc"))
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
        packages.resolve([needed], "", Options())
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
    path.write_text(packages.lock_text(("outer==0.9",), ["outer==0.9"]))
    archive.run("check")
    assert path.read_text() == "# Locked for: outer==1.0\ninner==1.0\nouter==1.0\n"


def simple_index(folder, version):
    (folder / "lone").mkdir(parents=True)
    wheel(folder / "lone", "lone", version, {"lone.py": ""})
    name = f"lone-{version}-py3-none-any.whl"
    (folder / "lone/index.html").write_text(f'<a href="{name}">{name}</a>')


def test_the_users_indexes_are_used_and_no_folders_project(tmp_path, server, monkeypatch):
    def found(wanted="lone"):
        return packages.resolve([wanted], "", Options())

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
            packages.resolve(["lone"], "", Options())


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
