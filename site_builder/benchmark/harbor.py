"""Task folders for Harbor: a checkout for an agent, and a verifier with the builder's own grader.

Harbor gives the agent `instruction.md` and `environment/`. It brings `tests/` only once the agent
has finished, and `solution/` only to try the task.
"""

import io
import pickle
import re
import shlex
from functools import cache
from importlib import metadata

from site_builder.archive import Archive
from site_builder.benchmark.answer_keys import AnswerKey, Prepared
from site_builder.benchmark.harbor_verifier import with_npm_folder
from site_builder.benchmark.tasks import CANARY
from site_builder.content import locks
from site_builder.model import Tree
from site_builder.render.records import zip_of
from site_builder.render.theme import Theme
from site_builder.suites import exports
from site_builder.suites.toolchains import NPM_LOCK
from site_builder.version import PACKAGE, PYTHON
from site_builder.work import npm

IMAGE_NAME = re.compile(r"\w[\w./:@-]*", re.ASCII)
WORK_FOLDER = "/app"
# If environment/ has one of these, Harbor builds it, and does not copy it into the container.
BUILD_FILES = {"Dockerfile", "docker-compose.yaml"}
VERIFIERS_PACKAGES = ("msgspec", "packaging", "pytest", "tzdata", "uv", "xxhash")
UNUSED_ROOMS = ("authoring", "cli", "site", "starter", "verifier")
# The official image that has each tool in /usr/local, with the tool whose version names it.
TOOL_IMAGES = {
    **dict.fromkeys(("node", "npm", "npx"), ("node", "node")),
    **dict.fromkeys(("go", "gofmt"), ("golang", "go")),
    **dict.fromkeys(("rustc", "cargo", "rustdoc"), ("rust", "rustc")),
}
IN_PYTHONS_IMAGE = {"bash", "c++", "cc", "g++", "gcc", "git", "make", "perl", "python3", "sh"}


@cache
def _builder() -> bytes:
    """The builder's source as a zip, with no time in it."""
    files = {}
    for file in sorted(PACKAGE.rglob("*.py")):
        path = file.relative_to(PACKAGE)
        if path.parts[0] not in UNUSED_ROOMS:
            files[f"site_builder/{path.as_posix()}"] = file.read_bytes()
    return zip_of(files)


@cache
def _pin(package: str) -> str:
    return f"{package}=={metadata.version(package)}"


def _pickled(key: AnswerKey) -> bytes:
    """With no path of this machine."""
    data = io.BytesIO()
    pickler = pickle.Pickler(data, 5)
    pickler.fast = True  # or the bytes would depend on which equal values are one object
    pickler.dump(with_npm_folder(key, lambda _: "elsewhere"))
    return data.getvalue()


def _toml_string(text: str) -> str:
    escaped = re.sub(r'[^ -~]|["\\]', lambda match: f"\\U{ord(match[0]):08x}", text)
    return f'"{escaped}"'


def _images(tools: dict[str, str]) -> dict[str, str]:
    """The start of a tag for each image, by the versions on this machine."""
    images = {}
    for image, named_by in (TOOL_IMAGES[tool] for tool in tools if tool in TOOL_IMAGES):
        version = re.match(r"\d+\.\d+", tools.get(named_by, ""))
        images[image] = f"{version[0]}-" if version else ""
    return images


def _below(folder: str, tree: Tree) -> Tree:
    return {f"{folder}/{path}": data for path, data in tree.items()}


def _task_files(theme: Theme, image: str, key: AnswerKey, family: Prepared) -> Tree:
    workspace, suite = key.workspace, key.published[0].suite
    broken, environment = workspace.tree, suite.environment
    is_built = not image or bool(BUILD_FILES & broken.keys())
    has_npm = bool(suite.rules.get("npm"))
    lends_pytest = "pytest" in suite.tools() and "pytest" not in environment.names
    variables = {
        "facts": family.facts,
        "workspace": workspace,
        "statement": family.statement,
        "canary": CANARY,
        "work_folder": WORK_FOLDER,
        "image": image,
        "is_built": is_built,
        "builders_python": PYTHON.rpartition(".")[0],
        "environment": environment,
        "pytest": _pin("pytest") if lends_pytest else "",
        "has_npm": has_npm,
        "images": _images(suite.tools()),
        "packages": VERIFIERS_PACKAGES,
        "pins": list(map(_pin, VERIFIERS_PACKAGES)),
        "removed": sorted(broken.keys() - (family.repair or broken).keys()),
        "toml": _toml_string,
        "quoted": shlex.quote,
    }

    def render(name: str) -> bytes:
        return theme.render(f"harbor/{name}.jinja", "", **variables)

    helpers = {
        "test.sh": render("try.sh"),
        "install.sh": render("install.sh"),
        "check.py": exports.checkout_script(key.published).encode(),
    }
    if environment.requires:
        helpers["requirements.txt"] = locks.requirements(environment).encode()
    if has_npm:
        helpers |= npm.registry_files(broken[NPM_LOCK], key.task_id)
    checkout = broken | _below(".task", helpers)
    files = {
        "task.toml": render("task.toml"),
        "instruction.md": render("instruction.md"),
        "tests/test.sh": render("test.sh"),
        "tests/builder.zip": _builder(),
        "tests/answer-key.pickle": _pickled(key),
    }
    if is_built:
        files["environment/Dockerfile"] = render("Dockerfile")
        files |= _below("environment/checkout", checkout)
    else:
        files |= _below("environment", checkout)
    if family.repair:
        changed = {path: data for path, data in family.repair.items() if data != broken.get(path)}
        files["solution/solve.sh"] = render("solve.sh")
        files |= _below("solution/files", changed)
    return files


def task_folders(archive: Archive, prepared: list[Prepared], image: str) -> dict[str, Tree]:
    """The files of each task that has an answer key, by its id."""
    report, theme = archive.report, Theme(archive.site)
    if held := sum(bool(family.facts and not family.answer_key) for family in prepared):
        report.notices.append(
            f"Tasks left out, as their verifiers would hold what is for members only: {held:,}. "
            "--include-held exports them."
        )
    folders, tools = {}, set[str]()
    for source, family in zip(archive.sources, prepared, strict=True):
        if key := family.answer_key:
            folders[key.task_id] = _task_files(theme, image, key, family)
            tools.update(source.tools or ())
    if not image and (absent := sorted(tools - TOOL_IMAGES.keys() - IN_PYTHONS_IMAGE)):
        report.notices.append(
            f"warning: the Dockerfiles do not install {', '.join(absent)}. "
            "Name an image that has all the tools with --image."
        )
    return folders
