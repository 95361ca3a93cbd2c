"""Whether a family's records fit in a bundle that `verify` will read."""

import msgspec

from site_builder.common import limits
from site_builder.model import Case, File, Run
from site_builder.problems import Problem


def _bytes_of(run: Run) -> int:
    """A script is in a bundle twice: in the record, and as a file."""
    return len(
        msgspec.json.encode(
            (
                [row.recorded for row in run.result.observations],
                run.result.stdout,
                run.script,
                run.script,
            )
        )
    )


def size_problems(origin: File, cases: list[Case]) -> list[Problem]:
    total = sum(
        len(msgspec.json.encode(case.about)) + sum(map(_bytes_of, case.runs.values()))
        for case in cases
    )
    if cases and cases[0].bundled_files:
        stages, files = cases[0].runs, cases[0].bundled_files
        total += sum(map(len, files.values()))
        if (count := len(files) + len(cases) * (len(stages) + 1) + 10) > limits.BUNDLE_FILES:
            cause = (
                f"its bundle would have {count:,} files, over the limit of {limits.BUNDLE_FILES:,}"
            )
            return [Problem(origin.path, cause, "Use fewer variants or stages.", origin.line)]
    if total <= limits.FAMILY_BYTES:
        return []
    cause = (
        f"the family's records take {total / limits.MIB:,.0f} MiB, "
        f"over the limit of {limits.FAMILY_BYTES // limits.MIB} MiB"
    )
    return [Problem(origin.path, cause, "Use fixtures with smaller results.", origin.line)]
