"""Small git repositories, each with a bug and its fix."""

import os
import subprocess
import tomllib
import zipfile

AUTHOR, ADDRESS = "Quillon Testauthor", "quillon@example.org"
DATE = "2024-02-29T23:30:00-0800"
BROKEN = "def pages(total, size):\n    return total // size\n"
ATTEMPT = "def pages(total, size):\n    return total // size + 1\n"
FIXED = "def pages(total, size):\n    return -(-total // size)\n"
OLD_TESTS = "from paging.count import pages\n\ndef test_full():\n    assert pages(20, 10) == 2\n"
NEW_TESTS = OLD_TESTS + "\ndef test_partial():\n    assert pages(11, 10) == 2\n"
CODE, TESTS = "paging/count.py", "tests/test_count.py"
START = {"paging/__init__.py": "", CODE: BROKEN, TESTS: OLD_TESTS}
FIX = {CODE: FIXED, TESTS: NEW_TESTS}


class History:
    def __init__(self, folder, files=START):
        self.folder = folder
        folder.mkdir()
        self.git("init", "--initial-branch=main")
        self.root = self.commit(files, "Start")

    def git(self, *arguments):
        env = {name: value for name, value in os.environ.items() if not name.startswith("GIT_")}
        env |= {
            "GIT_CONFIG_GLOBAL": os.devnull,
            "GIT_AUTHOR_DATE": DATE,
            "GIT_COMMITTER_DATE": DATE,
        }
        person = ("-c", f"user.name={AUTHOR}", "-c", f"user.email={ADDRESS}")
        command = ["git", *person, "-C", self.folder, *arguments]
        return subprocess.check_output(command, env=env, text=True).strip()

    def commit(self, files, message="Count the last page"):
        """A file whose content is None is removed."""
        for name, data in files.items():
            path = self.folder / name
            path.parent.mkdir(parents=True, exist_ok=True)
            if data is None:
                path.unlink()
            else:
                path.write_bytes(data if isinstance(data, bytes) else data.encode())
        self.git("add", "--all")
        self.git("commit", "--message", message)
        return self.git("rev-parse", "HEAD")


def draft(archive, history, *arguments):
    """The folder of the one draft that the newest commit gives."""
    archive.run("new", "--from-git", history.folder, "HEAD", *arguments)
    (folder,) = (archive.content / "cases").iterdir()
    return folder


def refusal(archive, history, *arguments):
    """Why the newest commit gives no draft."""
    said = archive.run("new", "--from-git", history.folder, "HEAD", *arguments, status=1).stderr
    assert not list(archive.content.glob("cases/*"))
    return said


def everything_in(*folders):
    """The names and the contents of all the files, with those in zip files, as one text."""
    found = []
    for path in (path for folder in folders for path in folder.rglob("*") if path.is_file()):
        found += [f"{path.parent.name}/{path.name}".encode(), path.read_bytes()]
        if path.suffix == ".zip":
            with zipfile.ZipFile(path) as bundle:
                found += map(bundle.read, bundle.namelist())
    return b"\n".join(found).decode(errors="replace")


def keys_of(folder):
    return tomllib.loads((folder / "case.md").read_text(encoding="utf-8").split("+++\n")[1])


def chosen(folder):
    return [name.partition("::")[2] for name in keys_of(folder)["tests"]]
