def solve(database: dict[str, object], keys: list[str]) -> tuple[list, list[str]]:
    cache = {}
    answers = []
    queries = []
    for key in keys:
        if not cache.get(key):
            queries.append(key)
            cache[key] = database.get(key)
        answers.append(cache[key])
    return answers, queries
