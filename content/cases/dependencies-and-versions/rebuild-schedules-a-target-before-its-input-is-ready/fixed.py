def solve(rules: dict[str, list[str]], changed: list[str]) -> list[list[str]]:
    waves = []
    frontier = set(changed)
    while frontier:
        reached = {target for target, inputs in rules.items() if frontier.intersection(inputs)}
        frontier = reached
        waves = [wave - reached for wave in waves]
        waves.append(reached)
    return [sorted(wave) for wave in waves if wave]
