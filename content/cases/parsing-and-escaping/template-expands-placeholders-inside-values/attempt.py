def solve(template: str, values: dict[str, str]) -> str:
    result = template
    for name, value in values.items():
        placeholder = "{" + name + "}"
        if placeholder in template:
            result = result.replace(placeholder, value)
    return result
