"""What a site publishes of a family, as the page's Python reads it."""

import json
import zipfile
from collections.abc import Generator
from pathlib import Path
from typing import Any, NamedTuple, TypeVar

from site_builder.values.encoding import split_tag

T = TypeVar("T")
Reply = dict[str, Any]
Files = dict[str, str]  # the text of a stage's own files, by path
# Work that yields messages for the page, and is sent the replies to those that are jobs.
Asking = Generator[dict[str, Any], list[Reply], T]

FOLDER = Path("/case")  # where the page puts what it has fetched
BUNDLE = "bundle.zip"
SLOWER = 2  # than the builder's Python


def stopped(reply: Reply) -> bool:
    return split_tag(reply["actual"])[0] == "$stopped"


def returned(reply: Reply) -> bool:
    return split_tag(reply["actual"])[0] not in ("$stopped", "$raises")


class Code(NamedTuple):
    """A stage, with any files that the reader has in place of its own."""

    stage: str
    edits: Files


class Variant(NamedTuple):
    id: str
    number: int
    rows: dict[str, list[dict[str, Any]]]  # each stage's observations

    @property
    def fixtures(self) -> list[dict[str, Any]]:
        return next(iter(self.rows.values()))


def expected_of(row: dict[str, Any]) -> Any:
    return row.get("typed_expected") or row["expected"]


def _records(folder: Path) -> list[dict[str, Any]]:
    """From case.json files, or from the one bundle of the compact layout."""
    if files := sorted(folder.glob("record-*"), key=lambda path: (len(path.name), path.name)):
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
        self.pytest_arguments: list[str] = kit["pytest"]  # empty unless the fixtures are tests
        self.stages: dict[str, dict[str, Any]] = kit["stages"]
        self.failure = next(iter(self.stages))
        self.repair = next((n for n, s in self.stages.items() if s["role"] == "repair"), None)
        self.seconds: float = SLOWER * self.rules["seconds"]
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

    def job(
        self,
        kind: str,
        code: Any,
        calls: list[Any],
        doing: str,
        patience: int = 0,
        lasting: bool = False,
        **folder: Files,
    ) -> Asking[list[Reply]]:
        """Replies in order. They end early after more than `patience` hangs or crashes.

        The working folder has the files that `places` finds in the bundle, with `edits` on top.
        The page may keep the replies to a `lasting` job: one of the case's own code.
        """
        if not calls:
            return []
        rules = {**self.rules, "accept": ""}
        job = json.dumps(
            {"kind": kind, "code": code, "rules": rules, "places": {}, "edits": {}} | folder
        )
        asked = {"calls": list(map(json.dumps, calls)), "seconds": self.seconds, "lasting": lasting}
        return (yield {"job": job, **asked, "patience": patience, "doing": doing})

    def run(
        self, code: Code, calls: list[Any], doing: str, patience: int = 0, kind: str = "solve"
    ) -> Asking[list[Reply]]:
        stage, lasting = self.stages[code.stage], not code.edits and kind == "solve"
        if stage["places"]:
            folder = {"places": stage["places"], "edits": code.edits}
            replies = yield from self.job(kind, None, calls, doing, patience, lasting, **folder)
        else:
            [text] = (code.edits or stage["files"]).values()
            replies = yield from self.job(kind, text, calls, doing, patience, lasting)
        if kind == "solve" and self.rules.get("accept"):
            yield from self._ask_accept(calls, replies, doing)
        return replies

    def _ask_accept(self, calls: list[Any], replies: list[Reply], doing: str) -> Asking[None]:
        pairs = [pair for pair in zip(calls, replies, strict=False) if returned(pair[1])]
        values = [[json.dumps(given), json.dumps(reply["actual"])] for given, reply in pairs]
        answers = yield from self.job("accept", self.rules["accept"], values, doing, len(values))
        for (_, reply), answer in zip(pairs, answers, strict=True):
            reply.update(accepted=answer["actual"] is True, gap=reply["gap"] or answer["gap"])

    def run_tests(
        self, code: Code, variant: Variant, doing: str, patience: int = 0
    ) -> Asking[list[Reply]]:
        """What collecting the variant's tests gave, and then what each test that was found did."""
        names = [row["check"] for row in variant.fixtures]
        session = {
            "arguments": self.pytest_arguments,
            "selection": names,
            "variant": variant.number,
        }
        calls = list(range(-1, len(names)))
        folder = {"places": self.stages[code.stage]["places"], "edits": code.edits}
        lasting = not code.edits
        return (yield from self.job("tests", session, calls, doing, patience, lasting, **folder))
