"""Runs in Pyodide: tries a reader's solver on a family's records, one fixture at a time."""

import io
import json
import zipfile
from typing import Any

from site_builder import harness
from site_builder.judge.trial import Trial
from site_builder.values import show, show_arguments
from site_builder.visible import visible


def read_records(files: list[bytes]) -> list[dict[str, Any]]:
    """From case.json files, or from the one bundle of the compact layout."""
    if files[0].startswith(b"PK"):
        files = zipfile.ZipFile(io.BytesIO(files[0])).read("records.jsonl").strip().split(b"\n")
    return [json.loads(file) for file in files]


class Session:
    def __init__(self, files: list[bytes], rules: str) -> None:
        self.rules = json.loads(rules)
        self.rows: list[tuple[str, dict[str, Any]]] = []
        records = read_records(files)
        wrong = [
            name
            for name in ("broken", "attempt")
            if all(name in r["verification"] for r in records)
        ]
        self.known: dict[str, list[Any]] = {name: [] for name in wrong}
        for record in records:
            stages = record["verification"]
            for index, row in enumerate(stages["broken"]["observations"]):
                if not row.get("indirect"):
                    self.rows.append((record["id"], row))
                    for name, actuals in self.known.items():
                        actuals.append(stages[name]["observations"][index]["actual"])
        self.expected = [row.get("typed_expected") or row["expected"] for _, row in self.rows]

    def start(self, source: str) -> str:
        """The fixtures to come, or why the solver cannot be tried."""
        self.trial = Trial(self.expected, self.known, self.rules)
        try:
            self.code = compile(source, "solver.py", "exec", dont_inherit=True)
        except (SyntaxError, ValueError, RecursionError) as error:
            return json.dumps({"error": f"This does not compile: {error}"})
        loaded = harness.isolated(
            lambda: harness.call(lambda: lambda: callable(harness.load_solver(self.code)), [], {})
        )
        if loaded["actual"] is not True:
            reason = f"{show(loaded['actual'])}: {loaded.get('message', '')}"
            return json.dumps(
                {"error": f"This does not load, or defines no solve function ({reason})."}
            )
        fixtures = [
            {
                "id": case_id,
                "label": visible(row["check"]),
                "input": show_arguments(row["input"]),
                "expected": show(expected),
            }
            for (case_id, row), expected in zip(self.rows, self.expected, strict=True)
        ]
        return json.dumps({"fixtures": fixtures})

    def step(self) -> str:
        reply = harness.run_solver(self.code, self.rows[self.trial.seen][1]["input"], self.rules)
        outcome = self.trial.add(reply)
        note = f"{reply['message']} (line {reply['lines'][-1]})" if reply.get("lines") else ""
        return json.dumps(
            {
                "actual": show(reply["actual"]),
                "note": (note if outcome == "raised" else "") + reply.get("printed", ""),
                "outcome": outcome,
                "result": self.trial.result,
            }
        )
