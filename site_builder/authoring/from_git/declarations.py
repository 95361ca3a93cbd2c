"""What a Python project declares: its metadata, its requirements and its settings for pytest.

The files are only read, and a damaged one says nothing.
"""

import configparser
import contextlib
import re
import shlex
import tomllib
from collections.abc import Iterable, Iterator
from email.message import Message
from typing import Any

from packaging.requirements import InvalidRequirement, Requirement
from packaging.utils import canonicalize_name

from site_builder.authoring.from_git.project import text_of
from site_builder.model import Tree

# What a group, an extra or a file of requirements may be called. The first that is there counts.
FOR_TESTS = (re.compile(r"(?<![a-z])test(?:s|ing)?\b"), re.compile(r"(?<![a-z])dev"))
REQUIREMENTS_FILE = re.compile(r"(?:tests?/)?[^/]*requirements[^/]*(?:/[^/]*)?\.(?:txt|in)")
EXTRA = re.compile(r"""(?: and )?extra ?== ?["']([\w.-]+)["']""")  # in the marker of a requirement
# Packages that only check style, build, report on tests or spread them. Projects often list them
# together with what their tests need.
TOOLS = re.compile(
    r"pytest-(?:cov|xdist|random.*|rerunfailures|sugar|runner|html|forked|split|run-parallel|"
    r"flake8|flakes|black|mypy|ruff|pep8|pylint|checkdocs|enabler|github.*)|"
    r"(?:mkdocs|sphinx|flake8|tox|pre-commit|types)(?:-.*)?|mypy|pyright|ruff|black|isort|pylint|"
    r"coverage|coveralls|codecov|build|twine|uv|nox"
)

SETTINGS_PLACES = (
    *((name, "pytest") for name in ("pytest.toml", ".pytest.toml", "pytest.ini", ".pytest.ini")),
    ("pyproject.toml", "tool", "pytest", "ini_options"),
    ("pyproject.toml", "tool", "pytest"),
    ("tox.ini", "pytest"),
    ("setup.cfg", "tool:pytest"),
)
WORDS = ("addopts", "pythonpath", "python_files", "required_plugins")  # as a shell splits them
# Settings and options of those tools, and of pytest's own reports and cache.
IDLE_SETTING = re.compile(
    r"cache_dir|log_file.*|(?:junit|faulthandler)_.*|rsync.*|looponfail.*|(?:flake8|flakes|pep8).*"
)
IDLE_OPTION = re.compile(
    r"-[nr].*|-[vq]+|--(?:(?:no-)?cov|dist|numprocesses|max-?(?:processes|worker)|junit|html|self-|"
    r"durations|color|tb|verbose|reruns|random|forked|flake|black|mypy|ruff|pep8|pylint|cache-|"
    r"[lfn]f$|(?:last-)?failed|new-first|sw$|stepwise).*"
)
IDLE_WARNING = re.compile(r":(?:coverage|pytest_cov|xdist)\.")
# The plugins that a setting or an option belongs to, by its first word.
PLUGINS = {
    **{word: f"pytest-{word}" for word in ("asyncio", "benchmark", "timeout", "trio", "env")},
    **{"django": "pytest-django", "ds": "pytest-django", "mock": "pytest-mock"},
    **{"hypothesis": "hypothesis", "anyio": "anyio"},
}


def _parse(path: str, text: str) -> dict[str, Any]:
    with contextlib.suppress(ValueError, configparser.Error, RecursionError):
        if path.endswith(".toml"):
            return tomllib.loads(text)
        parser = configparser.RawConfigParser(strict=False)
        parser.optionxform = str  # type: ignore[assignment]
        parser.read_string(text)
        return {section: dict(parser[section]) for section in parser.sections()}
    return {}


def lines_of(value: object) -> Iterator[str]:
    """Each line of a setting, however it is nested."""
    if isinstance(value, dict):
        value = list(value.values())
    if isinstance(value, list):
        for item in value:
            yield from lines_of(item)
    elif value is not None:
        yield from filter(None, map(str.strip, str(value).splitlines()))


def _first_name(names: list[str]) -> str:
    return next((name for name in map(str, names) if re.fullmatch(r"\w[\w.-]{,99}", name)), "")


def _words_of(value: object) -> list[str]:
    if isinstance(value, str):
        with contextlib.suppress(ValueError):
            return shlex.split(value)
    return list(lines_of(value))


def _without_idle_options(words: list[str]) -> list[str]:
    kept: list[str] = []
    is_idle = False
    for word in words:
        if word.startswith("-"):  # any other word is the value of the option before it
            is_idle = bool(IDLE_OPTION.fullmatch(word))
        if kept[-1:] == ["-p"] and re.match("xdist|pytest_cov", word):
            kept.pop()
        elif not is_idle:
            kept.append(word)
    return kept


class Declarations:
    def __init__(self, tree: Tree) -> None:
        self.tree = tree
        self._parsed = {path: _parse(path, text_of(tree, path)) for path, *_ in SETTINGS_PLACES}
        self.dependencies = list(lines_of(self.get("pyproject.toml", "project", "dependencies")))
        extras = self.table("pyproject.toml", "project", "optional-dependencies")
        self.extras = {str(canonicalize_name(key)): [*lines_of(extras[key])] for key in extras}
        self.name = _first_name(self.field("name"))
        self.settings = self._settings()

    def get(self, *keys: str) -> Any:
        """A setting by its file and its keys, or None."""
        value: Any = self._parsed
        for key in keys:
            value = value.get(key) if isinstance(value, dict) else None
        return value

    def table(self, *keys: str) -> dict[str, Any]:
        value = self.get(*keys)
        return value if isinstance(value, dict) else {}

    def field(self, key: str) -> list[str]:
        """A field of the package's metadata, from each place where it may be written out."""
        places = [
            self.get("pyproject.toml", "project", key),
            self.get("pyproject.toml", "tool", "poetry", key),
            self.get("setup.cfg", "metadata", key),
            re.findall(rf"""(?<![\w.]){key} ?= ?["'](.+?)["']""", text_of(self.tree, "setup.py")),
        ]
        return list(lines_of(places))

    def learn(self, built: Message) -> None:
        """Take in the metadata that its build gives."""
        self.name = _first_name([built.get("Name", ""), self.name])
        for line in map(str, built.get_all("Requires-Dist", [])):
            extra = EXTRA.search(line)
            if extra:
                plain = EXTRA.sub("", line).rstrip("; ")
                self.extras.setdefault(canonicalize_name(extra[1]), []).append(plain)
            else:
                self.dependencies.append(line)

    @property
    def needs_back_end(self) -> bool:
        """Whether only its build can tell its requirements, its version or its entry points."""
        project = self.table("pyproject.toml", "project")
        if not project:
            return "setup.py" in self.tree or bool(self.name)
        dynamic = {*lines_of(project.get("dynamic"))}
        unknown = dynamic & {"version", "dependencies", "optional-dependencies"}
        return bool(unknown or project.get("entry-points"))

    def _groups(self) -> dict[str, list[str]]:
        """Each list of requirements, by its name. Another group is written as an extra is."""
        groups: dict[str, list[str]] = {}
        for name, items in self.table("pyproject.toml", "dependency-groups").items():
            for item in items if isinstance(items, list) else [items]:
                line = f".[{item.get('include-group')}]" if isinstance(item, dict) else str(item)
                groups.setdefault(canonicalize_name(name), []).append(line)
        for name, lines in self.extras.items():
            groups.setdefault(name, []).extend(lines)
        poetry = ("pyproject.toml", "tool", "poetry")  # it writes versions in a way of its own
        groups.setdefault("dev", []).extend(self.table(*poetry, "dev-dependencies"))
        for name in self.table(*poetry, "group"):
            groups.setdefault(name, []).extend(self.table(*poetry, "group", name, "dependencies"))
        for path in filter(REQUIREMENTS_FILE.fullmatch, self.tree):
            groups[path] = text_of(self.tree, path).splitlines()
        groups["tox"] = list(lines_of(self.get("tox.ini", "testenv", "deps")))
        return {name: lines for name, lines in groups.items() if lines}

    def requirements(self, every_extra: bool) -> list[Requirement]:
        """What it needs, and then what its tests need. None has an address."""
        groups = self._groups()
        named = [[name for name in groups if wording.search(name)] for wording in FOR_TESTS]
        plain = [name for name in named[0] if not re.search(r"cov|doc|typ|lint|min|old", name)]
        chosen = plain or named[1] or ["tox"]
        if not self.dependencies or chosen == ["tox"]:
            chosen = ["requirements.txt", *chosen]
        if every_extra:
            chosen += [name for name in self.extras if not name.startswith("doc")]
        lines = [*self.dependencies, *(line for name in chosen for line in groups.pop(name, ()))]
        return list(self._expanded(lines, groups))

    def _expanded(
        self, lines: Iterable[str], unread: dict[str, list[str]]
    ) -> Iterator[Requirement]:
        """A line may stand for other groups or files, each of which is read once."""
        for line in lines:
            line = re.split(r"\s(?:[#\\]|--hash)", line)[0].strip()
            others = []
            if line.startswith("-r"):
                file = line[2:].strip().removeprefix("{toxinidir}/").lstrip("./")
                others = [name for name in unread if f"/{name}".endswith(f"/{file}")][:1]
            with contextlib.suppress(InvalidRequirement):
                itself = self.name or "project"
                wanted = Requirement(re.sub(r"^(?:-e *)?\.(?=\[)", itself, line))
                if canonicalize_name(wanted.name) == canonicalize_name(itself):
                    others = sorted(map(canonicalize_name, wanted.extras))
                elif not wanted.url and not TOOLS.fullmatch(canonicalize_name(wanted.name)):
                    yield wanted
            for name in others:
                yield from self._expanded(unread.pop(name, ()), unread)

    def _settings(self) -> dict[str, list[str]]:
        """Pytest's, apart from what only reports or spreads work."""
        tables = (self.get(*place) for place in SETTINGS_PLACES)
        given = next((table for table in tables if isinstance(table, dict)), {})
        settings = {}
        for key, value in given.items():
            if re.fullmatch(r"\w[\w-]*", key) and not IDLE_SETTING.fullmatch(key):
                settings[key] = _words_of(value) if key in WORDS else list(lines_of(value))
        settings["addopts"] = _without_idle_options(settings.get("addopts", []))
        for key, idle in (
            ("filterwarnings", IDLE_WARNING.search),
            ("required_plugins", TOOLS.match),
        ):
            settings[key] = [line for line in settings.get(key, []) if not idle(line)]
        return settings

    def plugins(self) -> list[str]:
        """The requirements that its settings imply."""
        options = [word[2:] for word in self.settings["addopts"] if word.startswith("--")]
        words = {re.split("[-_=]", name)[0].lower() for name in [*self.settings, *options]}
        return self.settings["required_plugins"] + [PLUGINS[key] for key in PLUGINS if key in words]

    def pytest_ini(self, import_roots: list[str]) -> bytes:
        """The settings alone, since the file that has them may also name people."""
        roots = self.settings.get("pythonpath", []) + import_roots
        text = "[pytest]\n"
        for key, values in (self.settings | {"pythonpath": roots}).items():
            if values:
                lines = [shlex.join(values)] if key in WORDS else values
                text += f"{key} = " + "\n    ".join(lines) + "\n"
        return text.encode(errors="replace")
