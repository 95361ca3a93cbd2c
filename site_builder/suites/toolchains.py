"""What a command may use of this machine: its tools, its npm packages and Go's build cache."""

import dataclasses
import hashlib
import os
import re
import shutil
import subprocess
from collections.abc import Sequence
from functools import cache
from pathlib import Path

from site_builder.common.limits import MIB
from site_builder.model import Limits, Tree
from site_builder.problems import RUN_A_COMMAND, Denied, MachineError
from site_builder.sandbox import confinement, machine
from site_builder.sandbox.runtime import SYSTEM_PATHS, Runtime, is_inside
from site_builder.suites import environments

NPM_MANIFEST, NPM_LOCK = "package.json", "package-lock.json"
# Not all that lies beside a program's `bin`: ~/.cargo and ~/.local hold credentials too.
INSTALLATION = ("bin", "lib", "lib64", "libexec", "include", "share/{name}*", "*-linux-gnu")
GO_INSTALLATION = ("src", "pkg", "go.env", "VERSION")
GO_SETTINGS = {"GOTOOLCHAIN": "local", "GOPROXY": "off", "CGO_ENABLED": "0", "GOMAXPROCS": "4"}
GO_IMPORTS = re.compile(rb"^import\s*(?:\([^)]*\)|.*)", re.M)
GO_TEST_IMPORTS = ("testing", "testing/internal/testdeps")  # those of the program that go writes
# A job's cache is its own, and starts as links to the shared one, which it can only read. Go
# removes old entries unless trim.txt says that it has just done so.
LINK_GO_CACHE = """if [ -d "$WARM_GOCACHE" ]; then
  export GOCACHE="$HOME/go-build"
  cp -rs "$WARM_GOCACHE" "$GOCACHE" && rm -f "$GOCACHE/trim.txt" && date +%s >"$GOCACHE/trim.txt"
fi
exec "$@"
"""


@cache
def program(name: str) -> str:
    """The real path of a tool on the PATH."""
    path = shutil.which(name)
    if path and os.path.basename(os.path.realpath(path)) == "rustup":
        # It only forwards to a toolchain, which it finds by way of the user's home folder.
        asked = [os.path.realpath(path), "which", name]
        done = subprocess.run(asked, cwd="/", capture_output=True, text=True, check=False)
        path = done.stdout.strip()
    if not path:
        raise MachineError(
            f"A family needs the tool `{name}`, which is not on the PATH. Install it."
        )
    return os.path.realpath(path)


def _installation(name: str) -> list[str]:
    path = Path(program(name))
    prefix = path.parent.parent
    if any(is_inside(str(path), folder) for folder in SYSTEM_PATHS):
        return []
    if path.parent.name != "bin" or prefix == Path.home():
        return [str(path)]
    patterns = [pattern.format(name=name) for pattern in INSTALLATION]
    if name == "go":
        patterns += GO_INSTALLATION
    return sorted(str(part) for pattern in patterns for part in prefix.glob(pattern))


def _folder(kind: str, key: bytes) -> str:
    """A folder in the cache. A process that has no cache gets a path that does not exist."""
    top = os.environ.get(environments.SETTING, os.devnull)
    return os.path.join(top, f"{kind}-{hashlib.sha256(key).hexdigest()[:24]}")


def npm_folder(lock: bytes) -> str:
    """Where the packages of this lock are installed. work/npm.py installs them."""
    return _folder("npm", lock)


def _go_cache() -> str:
    return _folder("go", program("go").encode())


def runtime(tools: Sequence[str], npm_packages: str = "") -> Runtime:
    """The words that are added to its command are run with these tools and packages."""
    if not (confinement.has_namespaces() or machine.is_in_container):
        raise Denied(RUN_A_COMMAND)
    readable = [path for name in tools for path in _installation(name)]
    aliases = {os.path.dirname(path): "<tools>" for path in readable if os.path.isdir(path)}
    environment = {"NO_COLOR": "1"}
    if npm_packages:
        environment["NODE_MODULES"] = os.path.join(npm_packages, "node_modules")
        readable.append(npm_packages)
        aliases[npm_packages] = "<packages>"
    if "go" in tools:
        environment |= {**GO_SETTINGS, "WARM_GOCACHE": _go_cache()}
        readable.append(_go_cache())
    return Runtime(
        ("/bin/sh", "-c", LINK_GO_CACHE, "sh"),
        readable=tuple(dict.fromkeys(readable)),
        programs={name: program(name) for name in tools},
        environment=environment,
        aliases=aliases,
        file_bytes=256 * MIB,
        disk_bytes=1024 * MIB,
        open_files=1024,
    )


def with_words(base: Runtime, *words: str) -> Runtime:
    return dataclasses.replace(base, command=(*base.command, *words))


@cache
def version(name: str) -> str:
    """A record may name any program, so even this runs in the sandbox."""
    asking = with_words(runtime([name]), name, "version" if name == "go" else "--version")
    said = confinement.run(asking, {}, Limits(10, 2048)).output.decode(errors="replace")
    number = re.search(r"\d+(\.\d+)+", said)
    return number[0] if number else "unknown"


def _go(*arguments: str) -> str:
    folder = _go_cache()
    os.makedirs(folder, exist_ok=True)
    os.chmod(folder, 0o755)  # under root, case code is another user than the builder
    done = subprocess.run(
        [program("go"), *arguments],
        cwd=folder,
        env={**GO_SETTINGS, "GOCACHE": folder, "GO111MODULE": "off", "GOENV": "off"},
        umask=0o022,
        capture_output=True,
        encoding="utf-8",
        errors="replace",
        check=False,
    )
    if done.returncode:
        raise MachineError(f"Go cannot build its standard library: {done.stderr.strip()[-300:]}")
    return done.stdout


@cache
def _build_standard_packages(folder: str, imports: frozenset[str]) -> None:
    standard = {name for name in _go("list", "std").split() if "internal" not in name}
    _go("build", *GO_TEST_IMPORTS, *sorted(imports & standard))


def warm_go_cache(tree: Tree) -> None:
    """Compile the standard packages that a tree imports. No code of a case enters this cache."""
    imports = set()
    for path, data in tree.items():
        if path.endswith(".go"):
            declarations = b" ".join(GO_IMPORTS.findall(data)).decode(errors="replace")
            imports.update(re.findall(r'"([\w/]+)"', declarations))
    if environments.SETTING in os.environ:
        _build_standard_packages(_go_cache(), frozenset(imports))
