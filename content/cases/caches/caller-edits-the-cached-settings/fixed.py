import copy
import json


def solve(files: dict[str, str], requests: list[tuple[str, list[tuple]]]) -> list[dict]:
    cache = {}

    def load(name):
        if name not in cache:
            cache[name] = json.loads(files[name])
        return copy.deepcopy(cache[name])

    results = []
    for name, overrides in requests:
        settings = load(name)
        for path, value in overrides:
            *sections, option = path.split(".")
            target = settings
            for section in sections:
                target = target[section]
            target[option] = value
        results.append(settings)
    return results
