"""Each guard against a file, listener or process of the test's own, and then with the guard off."""

import os
import socket
import subprocess
import sys

import msgspec
import pytest
from running_tools import ask
from sandboxes import BOTH, LANDLOCK, NAMESPACES, without

from site_builder.sandbox import policy, python_jobs

ABSENT, DENIED = "FileNotFoundError", "PermissionError"


def assert_kept_by(guards, body, *errors):
    body = f"import os, socket, subprocess, sys\n{body}\nreturn 'done'"
    refusals = [{"$raises": error} for error in errors]
    assert ask(body).actual in refusals
    with without("fork"):
        assert ask(body).actual in refusals
    with without(f"namespaces,{guards}"):
        assert ask(body).actual == "done"


@BOTH
@pytest.mark.parametrize(
    "body",
    [
        "open(FILE).read()",
        "os.stat(FILE)",
        "open(FILE, 'a').write('more')",
        "open(FILE + '.new', 'w')",
        "os.listdir(os.path.dirname(FILE))",
        "os.remove(FILE)",
        "os.mkdir(FILE + '.folder')",
        "open(PACKAGE).read()",
    ],
)
def test_files_outside_are_absent(layer, tmp_path, body):
    file = tmp_path / "mine.txt"
    file.write_text("mine")
    names = f"FILE, PACKAGE = {str(file)!r}, {msgspec.__file__!r}"
    assert_kept_by("landlock", f"{names}\n{body}", ABSENT)


@BOTH
@pytest.mark.parametrize(
    ("guards", "body"),
    [
        ("landlock", "os.rename(FILE, FILE + '.moved')"),
        ("landlock", "os.symlink(FILE, 'link'); open('link').read()"),
        ("seccomp", "os.chmod(FILE, 0o600)"),
        ("seccomp", "os.utime(FILE)"),
        ("landlock,seccomp", "os.truncate(FILE, 0)"),
        ("landlock,seccomp", "os.open(FILE, os.O_RDONLY | os.O_TRUNC)"),
    ],
)
def test_files_outside_cannot_be_reached_in_other_ways(layer, tmp_path, guards, body):
    file = tmp_path / "mine.txt"
    file.write_text("mine")
    assert_kept_by(guards, f"FILE = {str(file)!r}\n{body}", ABSENT, DENIED)


@LANDLOCK
def test_without_namespaces_there_is_no_proc(layer):
    assert_kept_by("landlock", "open('/proc/self/maps').read()", ABSENT)


@LANDLOCK
@pytest.mark.parametrize("mode", [0, 3])
def test_the_filter_alone_refuses_to_empty_a_file_that_is_not_opened_to_write(
    layer, tmp_path, mode
):
    file = tmp_path / "mine.txt"
    file.write_text("mine")
    body = f"import os\nos.open({str(file)!r}, {mode} | os.O_TRUNC)"
    with without("landlock"):
        assert ask(body).actual == {"$raises": DENIED}
    assert file.read_text() == "mine"
    with without("landlock,seccomp"):
        ask(body)
    assert file.read_text() == ""


@BOTH
def test_what_may_be_read_cannot_be_written(layer):
    body = f"open({policy.__file__!r}).close()\nopen({policy.__file__!r}, 'a')"
    reply = ask(body)
    assert "OSError" in reply.bases and reply.places == [("solver.py", 3)]


@BOTH
@pytest.mark.parametrize("kind", ["SOCK_STREAM", "SOCK_DGRAM"])
def test_the_hosts_loopback_is_out_of_reach(layer, kind):
    with socket.socket(type=getattr(socket, kind)) as listener:
        listener.bind(("127.0.0.1", 0))
        body = f"own = socket.socket(type=socket.{kind})\nown.connect({listener.getsockname()})"
        if kind == "SOCK_STREAM":
            listener.listen()
        else:  # the second datagram learns that nobody took the first
            body += "\nown.send(b'1'); own.send(b'2')"
        assert_kept_by("seccomp", body, DENIED, "ConnectionRefusedError")


@NAMESPACES
def test_the_only_network_is_its_own_loopback(layer):
    routes = ask("return open('/proc/net/route').readlines()[1:]").actual
    assert routes == []
    assert "lo" in ask("import socket\nreturn [name for _, name in socket.if_nameindex()]").actual


@BOTH
def test_no_local_socket(layer, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)  # the path of a socket has to be short
    with socket.socket(socket.AF_UNIX) as listener:
        listener.bind("mine")
        listener.listen()
        body = f"os.chdir({str(tmp_path)!r})\nsocket.socket(socket.AF_UNIX).connect('mine')"
        assert_kept_by("landlock,seccomp", body, ABSENT)


@BOTH
def test_no_signal_to_another_process(layer):
    command = [sys.executable, "-S", "-c", "input()"]
    with subprocess.Popen(command, stdin=subprocess.PIPE) as bystander:
        assert_kept_by("landlock,seccomp", f"os.kill({bystander.pid}, 10)", "ProcessLookupError")
        assert bystander.wait(120) == -10


@pytest.mark.parametrize(
    ("guards", "body"),
    [
        ("seccomp", "os.fork() or os._exit(0)"),
        ("landlock,seccomp", "subprocess.run([sys.executable, '-S', '-c', ''], check=True)"),
    ],
)
@LANDLOCK
def test_no_new_process(layer, guards, body):
    assert_kept_by(guards, body, DENIED)


@BOTH
def test_the_memory_limit_holds_and_cannot_be_raised(layer):
    body = "return len(bytes(300 << 20))"
    assert ask(body).actual == {"$stopped": "limit"}
    with without("rlimits"):
        assert ask(body).actual == 300 << 20
    lift = "import resource\nresource.setrlimit(resource.RLIMIT_DATA, (-1, -1))"
    assert ask(lift).actual == {"$raises": "ValueError"}


@BOTH
@pytest.mark.parametrize("switched_off", ["", "fork,namespaces,landlock,seccomp,rlimits"])
def test_the_surroundings_are_fixed(layer, monkeypatch, switched_off):
    body = """\
import locale, os, sys, time
zone = time.strftime("%z", time.localtime(0))
found = [os.environ.get("MINE"), zone, locale.setlocale(locale.LC_ALL, ""), sys.getfilesystemencoding()]
return found + [open(os.devnull).encoding.lower(), sys.flags.hash_randomization]"""
    for name, value in {
        "MINE": "1",
        "TZ": "JST-9",
        "LC_ALL": "C.UTF-8",
        "PYTHONHASHSEED": "7",
    }.items():
        monkeypatch.setenv(name, value)
    with without(switched_off):
        assert ask(body).actual == [None, "+0000", "C", "utf-8", "utf-8", 0]


@BOTH
def test_a_job_finds_nothing_of_the_last_in_its_scratch_folders(layer):
    litter = """\
import os
top = os.getcwd()
for folder in (top, os.environ["HOME"], os.environ["TMPDIR"]):
    open(folder + "/note", "w").write("for the next job")
for _ in range(1100):
    os.mkdir("deeper")
    os.chdir("deeper")
os.mkdir("locked", 0)
return top"""
    folder = ask(litter).actual
    look = """\
import os
notes = [os.path.exists(os.environ[name] + "/note") for name in ("HOME", "TMPDIR")]
return [os.getcwd(), os.listdir(), notes]"""
    assert ask(look).actual == [folder, ["solver.py"], [False, False]]
    assert ask("open('last', 'w')").actual is None
    python_jobs.close_sandboxes()
    assert not os.path.exists(f"{folder}/last")


@BOTH
def test_clearing_the_scratch_folder_follows_no_link(layer, tmp_path):
    (tmp_path / "mine.txt").write_text("mine")
    assert ask(f"import os\nos.symlink({str(tmp_path)!r}, 'link')").actual is None
    assert ask("import os\nreturn os.listdir()").actual == ["solver.py"]
    assert (tmp_path / "mine.txt").read_text() == "mine"


ORDINARY = {
    "zoneinfo": "return datetime.datetime(2024, 7, 1, tzinfo=zoneinfo.ZoneInfo('Europe/Oslo'))"
    ".utcoffset().seconds == 7200",
    "hashlib": "return hashlib.pbkdf2_hmac('sha256', b'a', b'b', 1) != hashlib.md5().digest()",
    "sqlite3": "db = sqlite3.connect('a.db')\ndb.execute('create table t as select 1 n')\n"
    "db.commit()\nreturn sqlite3.connect('a.db').execute('select n from t').fetchone() == (1,)",
    "tempfile": "with tempfile.TemporaryDirectory() as d, tempfile.NamedTemporaryFile() as f:\n"
    "    f.write(b'x'); f.flush()\n    os.replace(shutil.copyfile(f.name, 'copy'), d + '/moved')\n"
    "    return pathlib.Path(d, 'moved').read_text() == 'x'",
    "threading": "gate = threading.Barrier(17)\n"
    "for _ in range(16): threading.Thread(target=gate.wait).start()\nreturn gate.wait() >= 0",
    "asyncio": "async def main():\n    await asyncio.sleep(0.001)\n"
    "    return await asyncio.to_thread(bool, 1)\nreturn asyncio.run(main())",
    "dataclasses": "@dataclasses.dataclass\nclass Point:\n    x: 'int'\n"
    "return dataclasses.asdict(Point(1)) == {'x': 1}",
    "gzip": "return gzip.decompress(gzip.compress(bz2.decompress(bz2.compress(b'x')))) == b'x'",
    "unicodedata": "return unicodedata.normalize('NFD', 'é').encode('idna') == b'xn--9ca'",
    "uuid": "return uuid.uuid4().version == 4",
    "signal": "seen = []\nsignal.signal(signal.SIGUSR1, lambda *_: seen.append(1))\n"
    "signal.raise_signal(signal.SIGUSR1)\nreturn seen == [1]",
    "inspect": "return inspect.getsource(solve).startswith('def solve')",
    "getpass": "return getpass.getuser() == 'case'",
    "pathlib": "return pathlib.Path('~/note').expanduser().write_text('x') == 1",
    "mimetypes": "return mimetypes.guess_type('a.html')[0] == 'text/html'",
    "locale": "return locale.setlocale(locale.LC_ALL, 'C.UTF-8') == 'C.UTF-8'",
    "os": "os.symlink('solver.py', 'soft'); os.link('solver.py', 'hard')\n"
    "return os.path.samefile('soft', 'hard')",
    "logging": "logging.warning('x')\nreturn xml.etree.ElementTree.fromstring('<a/>').tag == 'a'",
}


@BOTH
def test_ordinary_use_of_the_standard_library_works_and_is_no_denial(layer):
    for module, body in ORDINARY.items():
        helpers = ("bz2", "datetime", "os", "pathlib", "shutil", "xml.etree.ElementTree")
        imports = ", ".join([module, *(name for name in helpers if f"{name}." in body)])
        reply = ask(f"import {imports}\n{body}")
        assert (module, reply.actual, reply.denied) == (module, True, ""), reply


@BOTH
def test_the_only_pipe_that_case_code_holds_is_that_of_its_replies(layer):
    """Through the warm process's others it could forge a process id or an exit code."""
    count = """\
import contextlib, os, stat
pipes = 0
for descriptor in range(1024):
    with contextlib.suppress(OSError):
        pipes += stat.S_ISFIFO(os.fstat(descriptor).st_mode)
return pipes"""
    assert ask(count).actual == 1


@BOTH
def test_a_job_leaves_no_module_or_output_behind(layer):
    assert ask("import sys\nsys.modules['left'] = sys\nprint('first')").printed == "first\n"
    assert ask("import sys\nprint('left' in sys.modules)").printed == "False\n"
