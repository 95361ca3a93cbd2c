def fixtures(variant):
    name = ["email", "phone", "plan", "team", "zone"][variant - 1]
    slot = "{" + name + "}"
    value = f"v{variant}"
    return [
        ("value names an unused field", ("{body}", {"body": slot, name: value}), slot),
        (
            "value names a used field",
            ("{body} " + slot, {"body": slot, name: value}),
            f"{slot} {value}",
        ),
        (
            "value names an earlier field",
            ("{body} " + slot, {name: value, "body": slot}),
            f"{slot} {value}",
        ),
        ("value and braces form a placeholder", ("{{body}}", {"body": name, name: value}), slot),
        ("value names itself", (slot, {name: slot + "!"}), slot + "!"),
        ("repeated placeholder", (f"{slot}/{slot}", {name: value}), f"{value}/{value}"),
        ("unknown name is kept", ("{other} " + slot, {name: value}), "{other} " + value),
        ("backslash in a value", (slot, {name: r"\1\n"}), r"\1\n"),
        ("empty value", (f"[{slot}]", {name: ""}), "[]"),
        ("empty template", ("", {name: value}), ""),
    ]
