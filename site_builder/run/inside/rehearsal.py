"""Ready the warm process, so that its children write to few pages: each of those is copied."""

import marshal
import sys

from site_builder.run.inside import jobs

SOLVER = "def solve(text, table):\n    return [text, dict(table), 0.5]\n"
CHECKS = """\
import json
observations = []
for arguments in [("a", {"b": [1, None]})]:
    observations.append({"check": "c", "actual": solve(*arguments), "expected": [True]})
print(json.dumps({"observations": observations}))
raise SystemExit(1)
"""
ROUNDS = 12  # Python specialises code that has run eight times
SPARE_NAMES = 1000


def rehearse() -> None:
    """Python notes where it finds each attribute. Made-up jobs let it do so once, for all."""
    solver, checks = (compile(text, "solver.py", "exec") for text in (SOLVER, CHECKS))
    main, nowhere = sys.modules["__main__"], sys.stdout.fileno()
    for kind, code in [("solve", solver), ("script", (solver, marshal.dumps(checks)))] * ROUNDS:
        job = {"kind": kind, "code": code, "rules": {"seconds": 0}, "calls": [["a", {"b": [1]}]]}
        jobs.perform(job, nowhere, (nowhere, nowhere))
    sys.modules["__main__"] = main
    del sys.modules["solver"]
    # In Python 3.11 the table of names is now nearly full, and every child would have to grow it.
    for number in range(SPARE_NAMES):
        sys.intern(f"spare {number}")
