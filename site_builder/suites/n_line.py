"""The `N = 1` line, by which the script of another archive's record picks its variant."""

import re

N_LINE = re.compile(
    r"^(N[ \t]*(?::[ \t]*int[ \t]*)?=[ \t]*)(0|[1-9][0-9]{0,5})(?=[ \t]*(?:#.*)?\r?$)", re.M
)


def variant_of(script: str) -> int | None:
    found = N_LINE.search(script)
    return int(found[2]) if found else None


def with_variant(script: str, variant: int) -> str:
    found = N_LINE.search(script)
    return f"{script[: found.start(2)]}{variant}{script[found.end(2) :]}" if found else script
