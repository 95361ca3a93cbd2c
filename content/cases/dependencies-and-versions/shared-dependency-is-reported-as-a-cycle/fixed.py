def solve(requires: dict[str, list[str]], root: str) -> list[str]:
    order = []
    seen = set()

    def visit(package: str) -> None:
        if package in order:
            return
        if package in seen:
            raise ValueError(f"dependency cycle at {package}")
        seen.add(package)
        for dependency in requires.get(package, []):
            visit(dependency)
        order.append(package)

    visit(root)
    return order
