import operator

ARITHMETIC = {"add": operator.add, "sub": operator.sub, "mul": operator.mul}


def solve(functions: dict[str, tuple[int, list[str]]], argument: int) -> int:
    def call(name: str, value: int) -> int:
        size, code = functions[name]
        slots = [0] * size
        slots[0] = value
        stack = []
        for instruction in code:
            op, _, operand = instruction.partition(" ")
            if op == "push":
                stack.append(int(operand))
            elif op == "load":
                stack.append(slots[int(operand)])
            elif op == "store":
                slots[int(operand)] = stack.pop()
            elif op == "call":
                stack.append(call(operand, stack.pop()))
            elif op == "retz":
                if stack.pop() == 0:
                    return int(operand)
            else:
                b, a = stack.pop(), stack.pop()
                stack.append(ARITHMETIC[op](a, b))
        return stack.pop()

    return call("main", argument)
