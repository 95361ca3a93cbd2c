def fixtures(variant):
    name = ["email", "phone", "plan", "team", "zone"][variant - 1]
    slot = "{" + name + "}"
    value = f"v{variant}"
    one, two = {name: value}, {"user": "u", name: value}
    return [
        ("two placeholders on a line", ("{user} " + slot, two), f"u {value}"),
        ("same placeholder twice with no gap", (slot + slot, one), value + value),
        ("unknown name before a known one", ("{other} " + slot, one), "{other} " + value),
        ("stray closing brace after a placeholder", (slot + " :-}", one), value + " :-}"),
        ("inside a JSON object", ('{"to": "' + slot + '"}', one), '{"to": "' + value + '"}'),
        ("doubled braces", ("{" + slot + "}", one), "{" + value + "}"),
        ("one placeholder", (f"to {slot}.", one), f"to {value}."),
        ("two placeholders on separate lines", ("{user}\n" + slot, two), f"u\n{value}"),
        ("value looks like a placeholder", ("{user}", {"user": slot, name: value}), slot),
        ("backslash in a value", (slot, {name: r"\1\n"}), r"\1\n"),
        ("empty value", (f"[{slot}]", {name: ""}), "[]"),
        ("empty template", ("", one), ""),
    ]
