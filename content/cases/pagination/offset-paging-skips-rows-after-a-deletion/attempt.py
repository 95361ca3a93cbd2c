def solve(ids: list[int], page_size: int, deletions: list[list[int]]) -> list[list[int]]:
    table = sorted(ids)
    changes = iter(deletions)
    pages = []
    offset = 0
    page = table[:page_size]
    while page:
        pages.append(page)
        deleted = next(changes, [])
        count = len(table)
        table = [key for key in table if key not in deleted]
        offset = max(0, offset + len(page) - (count - len(table)))
        page = table[offset : offset + page_size]
    return pages
