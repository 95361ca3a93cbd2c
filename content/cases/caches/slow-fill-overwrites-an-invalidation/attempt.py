def solve(initial: int, events: list[tuple]) -> list[tuple[str, int]]:
    stored = initial
    cached = None
    dirty = False
    loads = {}
    answers = []
    for kind, argument in events:
        if kind == "write":
            stored = argument
            cached = None
            dirty = True
        elif kind == "finish":
            if argument in loads and not dirty:
                cached = loads.pop(argument)
        elif cached is not None:
            answers.append(("hit", cached))
        else:
            dirty = False
            loads[argument] = stored
            answers.append(("miss", stored))
    return answers
