def solve(ids: list[int], page_size: int, deletions: list[list[int]]) -> list[list[int]]:
    table = sorted(ids)
    changes = iter(deletions)
    pages = []
    page = table[:page_size]
    while page:
        pages.append(page)
        deleted = next(changes, [])
        table = [key for key in table if key not in deleted]
        page = [key for key in table if key > page[-1]][:page_size]
    return pages
