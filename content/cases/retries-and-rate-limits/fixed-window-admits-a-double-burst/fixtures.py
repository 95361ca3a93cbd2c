def fixtures(variant):
    window = 30 + 30 * variant

    def case(label, limit, times, decisions):
        """'+' is allowed and '-' is refused."""
        return (label, (limit, window, times), [mark == "+" for mark in decisions])

    return [
        case(
            "bursts on both sides of a clock boundary",
            2,
            [window - 1, window - 1, window, window],
            "++--",
        ),
        case(
            "early request, then two bursts",
            3,
            [0, window - 1, window - 1, window, window, window],
            "++++--",
        ),
        case("slots come back one at a time", 2, [0, 10, window, window + 9, window + 10], "+++-+"),
        case("one second short of a window", 1, [5, window + 4], "+-"),
        case("exactly one window apart", 1, [5, window + 5], "++"),
        case("burst one over the limit", 3, [1, 1, 1, 1], "+++-"),
        case(
            "whole allowance returns after a silence",
            2,
            [0, 1, 3 * window, 3 * window, 3 * window],
            "++++-",
        ),
        case("a refusal takes no slot", 1, [0, window - 1, window], "+-+"),
        case("limit of zero", 0, [0, window], "--"),
        case("no requests", 1, [], ""),
    ]
