def solve(threshold: int, cooldown: int, events: list[tuple[int, str, str]]) -> list[str]:
    failures = 0
    retry_at = None
    running = set()
    admitted = []
    for now, kind, name in events:
        if kind == "call":
            if retry_at is None or now >= retry_at:
                if retry_at is not None:
                    retry_at = now + cooldown
                running.add(name)
                admitted.append(name)
        elif name in running:
            running.remove(name)
            if kind == "ok":
                failures = 0
                retry_at = None
            else:
                failures += 1
                if failures >= threshold:
                    retry_at = now + cooldown
                    running.clear()
    return admitted
