"""What a site publishes of a family, the way to run any code on it, and replies as page text."""

import json
import zipfile
from collections.abc import Generator
from pathlib import Path
from typing import Any, NamedTuple, TypeVar

from site_builder.common.visible import visible
from site_builder.values import matching
from site_builder.values.encoding import split_tag
from site_builder.values.showing import named_arguments, show

T = TypeVar("T")
Reply = dict[str, Any]  # what the runner says of one fixture, or of loading the code
Row = dict[str, Any]  # an observation, as a record has it
Files = dict[str, str]  # by path in the working folder
# Work that yields messages for the page, and is sent the replies to those that are jobs.
Asking = Generator[dict[str, Any], list[Reply], T]

FOLDER = Path("/case")  # where the page puts what it has fetched
BUNDLE = "bundle.zip"
CRASHED = {"actual": {"$stopped": "crashed"}, "gap": ""}  # a process that ended without a word
LONGEST_VALUE = 2000
LONGEST_MESSAGE = 300
PRINTED_LINES = 40
AROUND_FAILURE = 25  # lines of a test


def stopped(reply: Reply) -> bool:
    return split_tag(reply.get("actual"))[0] == "$stopped"


def returned(reply: Reply) -> bool:
    return split_tag(reply["actual"])[0] not in ("$stopped", "$raises")


class Fixture(NamedTuple):
    label: str
    arguments: Any  # None for a test
    expected: Any


class Code(NamedTuple):
    """A tree of files: those that `places` finds in the bundle, with `texts` on top."""

    places: Files
    texts: Files
    is_edited: bool = False

    def read(self, *paths: str) -> dict[str, bytes]:
        files = {p: self.texts[p].encode(errors="replace") for p in paths if p in self.texts}
        bundled = [path for path in paths if path in self.places and path not in files]
        if bundled:
            with zipfile.ZipFile(FOLDER / BUNDLE) as bundle:
                files |= {path: bundle.read(self.places[path]) for path in bundled}
        return files


class Variant(NamedTuple):
    id: str
    number: int
    rows: dict[str, list[Row]]  # each stage's observations

    @property
    def fixtures(self) -> list[Fixture]:
        return [
            Fixture(row["check"], row["input"], row.get("typed_expected") or row["expected"])
            for row in next(iter(self.rows.values()))
        ]


def _records(folder: Path) -> list[dict[str, Any]]:
    """From case.json files, or from the one bundle of the compact layout."""
    files = sorted(folder.glob("record-*"), key=lambda path: (len(path.name), path.name))
    if files:
        return [json.loads(path.read_bytes()) for path in files]
    with zipfile.ZipFile(folder / BUNDLE) as bundle:
        return [json.loads(line) for line in bundle.read("records.jsonl").strip().split(b"\n")]


class Published:
    def __init__(self, folder: Path = FOLDER) -> None:
        kit = json.loads((folder / "kit.json").read_bytes())  # see render/editor_kit.py
        self.rules: dict[str, Any] = kit["rules"]
        self.entry: str = kit["entry"]
        self.signature: str | None = kit["signature"]
        self.generator: str = kit["generator"]
        self.left_out: list[str] = kit["left_out"]
        self.program = f"site_builder.suites.inside.{kit['program']}"
        self.stages: dict[str, dict[str, Any]] = kit["stages"]
        self.failure = next(iter(self.stages))
        self.repair = next((n for n, s in self.stages.items() if s["role"] == "repair"), None)
        self.variants = [self._variant(record) for record in _records(folder)]

    def _variant(self, record: dict[str, Any]) -> Variant:
        runs = record["verification"]
        direct = [not row.get("indirect") for row in runs[self.failure]["observations"]]
        rows = {
            name: [
                row for row, kept in zip(runs[name]["observations"], direct, strict=True) if kept
            ]
            for name in self.stages
            if name in runs
        }
        return Variant(record["id"], record.get("variant") or 1, rows)

    def code(self, stage: str, edits: Files | None = None) -> Code:
        """A stage, with any files that the reader has in place of its own."""
        places, files = self.stages[stage]["places"], self.stages[stage]["files"]
        texts = {path: text for path, text in files.items() if path not in places}
        return Code(places, texts | (edits or {}), bool(edits))

    def replies(
        self, code: Code, job: dict[str, Any], labels: list[str], doing: str, patience: int = 0
    ) -> Asking[list[Reply]]:
        """A reply for each label, in order. They end early after more than `patience` stops.

        A new process takes up the fixture after a hang or a crash. If the code does not load, each
        reply is the refusal, marked `unloaded`.
        """
        job = {**self.rules, "program": self.program, **job, "accept": "", "code": code}
        job["left_out"] = self.left_out
        # The page may keep what the case's own fixtures give on its own code.
        lasting = not code.is_edited and "variant" in job
        ran: list[Reply] = []
        names, gap = labels, ""
        while len(ran) < len(names) and patience >= 0:
            text = json.dumps({**job, "first": len(ran)})
            progress = {"doing": doing, "first": len(ran), "total": len(names)}
            opening, *said = (yield {"job": text, "lasting": lasting, **progress}) or [CRASHED]
            if "count" not in opening or opening.get("errors"):
                refusal = {"actual": {"$raises": "CollectionError"}, **opening, "unloaded": True}
                ran += [refusal] * (len(names) - len(ran))
                break
            names, gap = opening.get("names", labels), opening["gap"]
            if not any(map(stopped, said)):
                said.append(CRASHED)  # it counts only if a reply is still due
            ran += said[: len(names) - len(ran)]
            patience -= 1
        replies, waiting = [], ran[::-1]
        for label in labels:
            if label not in names:
                replies.append({"actual": "not found", "gap": gap})
            elif waiting:
                replies.append(waiting.pop())
            else:
                break
        return replies

    def call(
        self, code: Code, calls: list[Any], doing: str, patience: int = 0, **job: Any
    ) -> Asking[list[Reply]]:
        labels = [str(number) for number in range(len(calls))]
        return (yield from self.replies(code, {"calls": calls, **job}, labels, doing, patience))

    def run(self, code: Code, variant: Variant, doing: str, patience: int) -> Asking[list[Reply]]:
        """The job names the fixtures as calls and as tests, and each program reads its own."""
        labels = [fixture.label for fixture in variant.fixtures]
        calls = [fixture.arguments for fixture in variant.fixtures]
        job = {"calls": calls, "tests": labels, "only": labels, "variant": variant.number}
        return (yield from self.replies(code, job, labels, doing, patience))

    def observe(
        self, fixtures: list[Fixture], replies: list[Reply], doing: str
    ) -> Asking[list[Row]]:
        """An observation for each reply. The family's `accept` runs in a process of its own."""
        pairs = list(zip(fixtures, replies, strict=False))
        asking = [pair for pair in pairs if matching.asks_accept(*pair, self.rules)]
        questions = [[fixture.arguments, reply["actual"]] for fixture, reply in asking]
        accept = Code({}, {"solver.py": self.rules.get("accept", "")})
        answers = yield from self.call(
            accept, questions, doing, len(questions), task="accept", entry="accept"
        )
        for (_, reply), answer in zip(asking, answers, strict=True):
            reply.update(accepted=answer["actual"] is True, gap=reply["gap"] or answer["gap"])
        return [
            matching.observe(fixture, reply, self.rules, reply.get("accepted", False))
            for fixture, reply in pairs
        ]


def cut(text: str) -> str:
    return text if len(text) <= LONGEST_VALUE else f"{text[:LONGEST_VALUE]}…"


def call_text(family: Published, arguments: Any) -> str:
    return cut(f"{family.entry}({named_arguments(arguments, family.signature)})")


def _printed(text: str) -> str:
    lines = cut(text).rstrip("\n").split("\n")
    if len(lines) > PRINTED_LINES:
        lines[PRINTED_LINES:] = ["…"]
    return visible("\n".join(lines), keep="\n\t")


def result_of(reply: Reply) -> dict[str, Any]:
    path, line = (reply.get("places") or [("", 0)])[-1]
    return {
        "actual": cut(show(reply["actual"])),
        "message": visible(reply.get("message", "")[:LONGEST_MESSAGE]),
        "line": line,
        "path": path,
        "printed": _printed(reply.get("printed", "")),
        "gap": reply.get("gap", ""),
    }


def _test_body(code: Code, test: dict[str, Any]) -> dict[int, str]:
    """The lines of a failed test, by number. Of a long one, its head and those near the failure."""
    if not test.get("path"):
        return {}
    lines = code.read(test["path"]).get(test["path"], b"").splitlines()
    first, last = test["first_line"], min(test["last_line"], len(lines))
    near = test.get("failed_line") or first
    return {
        number: cut(visible(lines[number - 1].decode(errors="replace"), keep="\t"))
        for number in range(max(first, 1), last + 1)
        if number == first or abs(number - near) <= AROUND_FAILURE
    }


def _test_details(code: Code, row: Row, reply: Reply) -> dict[str, Any]:
    """The test, the statement that failed, and the two sides that it compared."""
    detail = reply.get("test", {})
    test = {key: visible(str(text), keep="\n") for key, text in detail.items()}
    body = {} if row["passed"] else _test_body(code, detail)
    failed_line = detail.get("failed_line", 0)
    shown = {
        "isTest": True,
        "input": body.get(failed_line, "").strip(),
        "source": {"path": test.get("path"), "lines": body, "failed": failed_line},
    }
    if operator := test.get("operator"):
        if test.get("expected") == "left":
            test["left"], test["right"] = test["right"], test["left"]
        expected = test["right"] if operator == "==" else f"{operator} {test['right']}"
        return shown | {"actual": test["left"], "expected": expected, "message": test["message"]}
    if test.get("message") or type(reply["actual"]) is str:
        shown["actual"] = test.get("message") or reply["actual"]
    return shown


def row_of(family: Published, code: Code, row: Row, reply: Reply) -> dict[str, Any]:
    shown = {"label": visible(row["check"]), "outcome": row["outcome"], **result_of(reply)}
    if row["input"] is None:
        return shown | _test_details(code, row, reply)
    if row["actual"] is not reply["actual"]:  # the fixture tests an exception's text, too
        shown |= {"actual": cut(show(row["actual"])), "message": ""}
    return shown | {
        "input": call_text(family, row["input"]),
        "expected": cut(show(row["expected"])),
    }
