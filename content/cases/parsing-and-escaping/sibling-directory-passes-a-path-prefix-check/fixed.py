import posixpath


def solve(root: str, path: str) -> bool:
    base = posixpath.normpath(root)
    target = posixpath.normpath(posixpath.join(base, path))
    return posixpath.commonpath([base, target]) == base
