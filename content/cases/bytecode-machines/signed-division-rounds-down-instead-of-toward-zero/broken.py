def wrap(value: int) -> int:
    return (value + 2**63) % 2**64 - 2**63


def divide(a: int, b: int) -> tuple[int, int]:
    return divmod(a, b)


def solve(program: list[int | str]) -> list[int]:
    stack = []
    for instruction in program:
        if isinstance(instruction, int):
            stack.append(instruction)
            continue
        b, a = stack.pop(), stack.pop()
        if instruction == "add":
            result = a + b
        elif instruction == "mul":
            result = a * b
        else:
            quotient, remainder = divide(a, b)
            result = quotient if instruction == "div" else remainder
        stack.append(wrap(result))
    return stack
