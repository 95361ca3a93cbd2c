def solve(line: str) -> list[str]:
    fields = [""]
    quoted = False
    index = 0
    while index < len(line):
        char = line[index]
        if quoted and line.startswith('""', index):
            fields[-1] += char
            index += 1
        elif char == '"':
            quoted = not quoted
        elif char == "," and not quoted:
            fields.append("")
        else:
            fields[-1] += char
        index += 1
    return fields
