"""In namespaces, case code has a small Linux of its own, with limits on all that it starts."""

import json
import os
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path

import msgspec
import psutil
import pytest
from driver import ROOT, environment, need
from running_tools import SUITE, ask, solver
from sandboxes import BOTH, NAMESPACES

from site_builder.model import Limits
from site_builder.suites.calls import Calls

IMPORTS = (
    "import ctypes, mmap, multiprocessing, os, shutil, signal, socket, subprocess, sys, time\n"
)
LIMIT, TIMEOUT = {"$stopped": "limit"}, {"$stopped": "timeout"}

ORDINARY = {
    "programs": "return subprocess.getoutput('echo b a | tr \" \" \"\\n\" | sort') == 'a\\nb'",
    "python": "return all(subprocess.call([p, '-c', 'import json']) == 0"
    " for p in (sys.executable, 'python3'))",
    "signals": "child = subprocess.Popen(['sleep', '60'])\nchild.terminate()\n"
    "return child.wait() == -signal.SIGTERM",
    "loopback": "server = socket.create_server(('127.0.0.1', 0))\n"
    "socket.create_connection(('localhost', server.getsockname()[1])).send(b'x')\n"
    "return server.accept()[0].recv(1) == b'x'",
    "user": "import pwd\nuser = pwd.getpwuid(os.getuid())\n"
    "return user.pw_name == socket.gethostname() == 'case' and user.pw_dir == os.environ['HOME']",
    "folders": "return all(open(f + '/x', 'w').write('x')"
    " for f in ('/tmp', '/dev/shm', os.environ['HOME']))",
    "proc": "return sorted(map(int, filter(str.isdigit, os.listdir('/proc')))) == [1, os.getpid()]",
    "modes and times": "os.chmod('solver.py', 0o400); os.utime('solver.py', (1, 1))\n"
    "copy = os.stat(shutil.copy2('solver.py', 'copy'))\n"
    "return (copy.st_mode & 0o777, copy.st_mtime, os.access('copy', os.W_OK)) == (0o400, 1, False)",
    "own program": "open('run', 'w').write('#!/bin/sh\\nexit 7'); os.chmod('run', 0o755)\n"
    "return subprocess.call(['./run']) == 7",
    "multiprocessing": "with multiprocessing.Pool(2) as pool:\n"
    "    return pool.map(abs, [-1, -2]) == [1, 2]",
    "no privilege": "status = open('/proc/self/status').read()\n"
    "return os.getuid() != 0 and 'CapEff:\\t' + '0' * 16 in status"
    " and not any(os.access(p, os.W_OK)"
    " for p in ('/', '/dev', '/usr/bin', '/proc/sys/kernel/hostname'))",
    "warm process gets no signal": "for number in (2, 15, 19, 9): os.kill(1, number)\nreturn True",
    "warm process is not traced": "return ctypes.CDLL(None).ptrace(16, 1, 0, 0) == -1",
    "warm process is not opened": "for name in ('mem', 'environ', 'fd/0', 'fd/3', 'root'):\n"
    "    try: os.open('/proc/1/' + name, os.O_RDONLY)\n"
    "    except PermissionError: continue\n"
    "    return name\n"
    "return True",
}

# What a job leaves, and how the next one sees that it is gone.
LEFT = {
    "process": (
        "subprocess.Popen(['sleep', '60'], start_new_session=True)",
        "return sum(map(str.isdigit, os.listdir('/proc'))) == 2",
    ),
    "port": (
        "server = socket.create_server(('127.0.0.1', 8123))\n"
        "client = socket.create_connection(('127.0.0.1', 8123))\n"
        "server.accept()[0].close(); client.close(); server.close()\n"
        "assert ' 06 ' in open('/proc/net/tcp').read()  # TIME_WAIT",
        "return socket.socket().bind(('127.0.0.1', 8123)) is None",
    ),
    "file": (
        "for folder in ('/tmp', '/dev/shm'): open(folder + '/left', 'w')",
        "return not any(os.path.exists(folder + '/left') for folder in ('/tmp', '/dev/shm'))",
    ),
    "moved folder": (
        "try: os.rename('../home', '../moved')\nexcept PermissionError: pass  # under root",
        "return sorted(os.listdir('..')) == ['home', 'tmp', 'work']",
    ),
    "attribute": (
        "try: os.setxattr('.', 'user.left', b'x')\nexcept OSError: pass  # before Linux 6.6",
        "return 'user.left' not in os.listxattr('.')",
    ),
    "shared memory": (
        "assert ctypes.CDLL(None).shmget(77, 4096, 0o1600) >= 0",
        "return ctypes.CDLL(None).shmget(77, 4096, 0o600) == -1",
    ),
}

TOO_MUCH = {
    "time": ("for _ in range(2): os.fork() or exec('while True: pass')\nos.wait()", TIMEOUT),
    "memory": (
        "for _ in range(4): os.fork() or (b'x' * (30 << 20), time.sleep(60))\nos.wait()",
        LIMIT,
    ),
    "shared mapping": (
        "shared = mmap.mmap(-1, 100 << 20)\n"
        "for at in range(0, len(shared), 4096): shared[at] = 1\ntime.sleep(60)",
        LIMIT,
    ),
    "processes": (
        "for _ in range(300): os.posix_spawn('/bin/sleep', ['sleep', '60'], {})\nos.wait()",
        LIMIT,
    ),
    "disk": ("for n in range(300): open(f'{n}', 'wb').write(bytes(1 << 20))", LIMIT),
}


def limited(name):
    """Three calls, of which the second takes too much, with their limits and right answers."""
    body, stop = TOO_MUCH[name]
    limits = (0.5 if name == "time" else 20.0, 80 if name in ("memory", "shared mapping") else 512)
    source = solver(f"{IMPORTS}if not greedy: return 'fine'\n{body}", "greedy")
    return source, limits, [[False], [True], [False]], ["fine", stop, "fine"]


def assert_costs_one_fixture(name):
    source, limits, calls, wanted = limited(name)
    replies = Calls(limits=Limits(*limits)).calls({"solver.py": source.encode()}, calls)
    assert [reply.actual for reply in replies] == wanted


@NAMESPACES
def test_it_is_an_ordinary_machine_but_for_the_warm_process(layer):
    for name, body in ORDINARY.items():
        reply = ask(IMPORTS + body)
        assert reply.actual is True, (name, reply)


@NAMESPACES
@pytest.mark.parametrize("name", LEFT)
def test_a_job_leaves_nothing_for_the_next(layer, name):
    leave, look = LEFT[name]
    assert ask(IMPORTS + leave).actual is None
    assert ask(IMPORTS + look).actual is True


@NAMESPACES
def test_a_process_in_a_session_of_its_own_ends_with_its_job(layer):
    body = "return subprocess.Popen(['sleep', '60'], start_new_session=True).poll()"
    assert ask(IMPORTS + body).actual is None
    assert "sleep" not in [each.name() for each in psutil.Process().children(recursive=True)]


@NAMESPACES
@pytest.mark.parametrize("name", TOO_MUCH)
def test_passing_a_limit_of_the_whole_tree_costs_one_fixture(layer, name):
    assert_costs_one_fixture(name)


@pytest.mark.parametrize("layer", ["landlock"], indirect=True)
@pytest.mark.parametrize("name", ["shared mapping", "disk"])
def test_the_limits_hold_without_namespaces_too(layer, name):
    assert_costs_one_fixture(name)


MODES = "return [oct(os.stat(p).st_mode)[-3:] for p in ('.', 'a', 'a/b', os.environ['HOME'])]"


@BOTH
def test_the_builders_umask_decides_no_mode(layer):
    tree = {"solver.py": solver(IMPORTS + MODES).encode(), "a/b": b""}
    before = os.umask(0o077)
    try:
        [reply] = SUITE.calls(tree, [[]])
    finally:
        os.umask(before)
    assert reply.actual == ["755", "755", "644", "755"]


# Another builder, which does the jobs on its stdin.
BUILDER = """\
import json, os, sys
from site_builder.model import Limits
from site_builder.sandbox import confinement
from site_builder.suites.calls import Calls
answers = []
for source, limits, calls in json.load(sys.stdin):
    replies = Calls(limits=Limits(*limits)).calls({"solver.py": source.encode()}, calls)
    answers.append([reply.actual for reply in replies])
print(json.dumps([sorted(confinement.protections()), answers]))
"""


def usable_python(**user):
    """A Python that this user can run, and that can use the builder's packages."""
    for python in (sys.executable, "/usr/bin/python3"):
        question = [python, "-c", "import sys; print(sys.implementation.cache_tag, end='')"]
        try:
            tag = subprocess.run(question, capture_output=True, text=True, cwd="/", **user).stdout
        except OSError:
            continue
        if tag == sys.implementation.cache_tag:
            return python
    return need(False, "A Python of this version that any user may run")


@BOTH
@pytest.mark.parametrize(("who", "parent"), [("ordinary", "/tmp"), ("own", "/var/tmp")])
def test_another_user_with_a_checkout_in_a_temporary_folder(layer, who, parent):
    user = {}
    if who == "ordinary" and os.geteuid() == 0:
        user = {"user": 4321, "group": 4321, "extra_groups": []}
    with tempfile.TemporaryDirectory(dir=parent) as top:
        os.chmod(top, 0o755)
        for name in ("site_builder", "templates"):
            shutil.copytree(ROOT / name, f"{top}/{name}")
        for name in ("msgspec", "landlock", "pyseccomp.py", "packaging", "xxhash"):
            subprocess.run(["cp", "-R", Path(msgspec.__file__).parents[1] / name, top], check=True)
        Path(top, "mine.txt").write_text("mine")
        subprocess.run(["chmod", "-R", "a+rX", top], check=True)

        bodies = [(f"return os.path.exists('{top}/mine.txt')", False)]
        bodies.append(("os.mkdir('locked', 0); os.chmod('.', 0) if os.getppid() == 1 else 0", None))
        limits = ["disk"]
        if layer == "namespaces":
            bodies += [(body, True) for body in ORDINARY.values()]
            for leave, look in LEFT.values():
                bodies += [(leave, None), (look, True)]
            limits = list(TOO_MUCH)
        jobs = [(solver(IMPORTS + body), (20.0, 512), [[]], [value]) for body, value in bodies]
        jobs += map(limited, limits if who == "ordinary" else [])
        done = subprocess.run(
            [usable_python(**user), "-c", BUILDER],
            input=json.dumps([job[:3] for job in jobs]),
            env=environment(PYTHONPATH=top, TMPDIR="/tmp"),
            cwd=top,
            umask=0o077,
            timeout=600,
            capture_output=True,
            text=True,
            **user,
        )
    assert done.returncode == 0, done.stderr
    protections, answers = json.loads(done.stdout)
    assert layer in protections
    assert answers == [job[3] for job in jobs]
