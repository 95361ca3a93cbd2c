import re

PLACEHOLDER = re.compile(r"\{([a-z]+)\}")


def solve(template: str, values: dict[str, str]) -> str:
    def fill(match: re.Match[str]) -> str:
        return values.get(match[1], match[0])

    return PLACEHOLDER.sub(fill, template)
