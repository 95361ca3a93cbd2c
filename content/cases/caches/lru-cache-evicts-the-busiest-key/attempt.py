from collections import OrderedDict


def solve(capacity: int, operations: list[tuple]) -> list[int | None]:
    cache = OrderedDict()
    answers = []
    for kind, key, *rest in operations:
        if kind == "get":
            answers.append(cache.get(key))
            if key in cache:
                cache.move_to_end(key)
        else:
            cache[key] = rest[0]
        if len(cache) > capacity:
            cache.popitem(last=False)
    return answers
