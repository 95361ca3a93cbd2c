"""What `upgrade` puts below a wrong stage of format 1. It copies all from the first `def` on."""


def with_plain_results(function):  # type: ignore[no-untyped-def]
    """Added by `upgrade`: a result of another class stays wrong, and is shown by that name."""
    import functools

    known = ("datetime", "decimal", "fractions")

    def plain(value):  # type: ignore[no-untyped-def]
        kind = type(value)
        if kind in (list, tuple, set, frozenset):
            return kind(map(plain, value))
        if kind is dict:
            return {plain(key): plain(item) for key, item in value.items()}  # type: ignore[no-untyped-call]
        if value is None or kind in (bool, int, float, str, bytes) or kind.__name__ == "deque":
            return value
        return value if kind.__module__ in known else f"<{kind.__name__}>"

    @functools.wraps(function)
    def wrapper(*arguments):  # type: ignore[no-untyped-def]
        return plain(function(*arguments))  # type: ignore[no-untyped-call]

    return wrapper
