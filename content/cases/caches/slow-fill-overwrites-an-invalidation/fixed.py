def solve(initial: int, events: list[tuple]) -> list[tuple[str, int]]:
    stored = initial
    cached = None
    loads = {}
    answers = []
    for kind, argument in events:
        if kind == "write":
            stored = argument
            cached = None
            loads.clear()
        elif kind == "finish":
            if argument in loads:
                cached = loads.pop(argument)
        elif cached is not None:
            answers.append(("hit", cached))
        else:
            loads[argument] = stored
            answers.append(("miss", stored))
    return answers
