def generate(rng):
    words = [rng.choice(["a", "b", "eu", "1", "42", "", "x|y"]) for _ in range(rng.randint(2, 3))]
    calls = []
    for _ in range(rng.randint(2, 7)):
        parts = [words[0]]
        for word in words[1:]:
            if rng.random() < 0.5:
                parts[-1] += rng.choice([":", ":", ":", "\\:", ""]) + word
            else:
                parts[-1] += rng.choice(["", "\\"])
                parts.append(word)
        calls.append(tuple(parts))
    return (calls,)
