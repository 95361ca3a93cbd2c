def solve(duration: int, events: list[tuple]) -> list[str]:
    lease = None
    in_flight = {}
    accepted = []
    for now, action, *details in events:
        if lease and now >= lease["expires"]:
            lease = None
        if action == "acquire":
            (client,) = details
            if lease is None:
                lease = {"holder": client, "expires": now + duration}
        elif action == "send":
            client, write = details
            if lease and lease["holder"] == client:
                in_flight[write] = client
        else:
            (write,) = details
            if lease and in_flight.get(write) == lease["holder"]:
                accepted.append(write)
    return accepted
