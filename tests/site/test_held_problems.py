from previewing import serving


def test_the_terminal_has_the_whole_problem_of_a_held_file_and_the_page_has_none(archive):
    fixed = "def solve(total, size):\n    return 'unsaid'\n"
    note = "See [the proof](/unsaid-proof.md).\n"
    archive.family(keys='repair = "members"', variants=1, fixed=fixed, repair=note)
    with serving(archive.command("serve", "--jobs", "1"), archive.folder) as server:
        said = "".join(server.first_lines)
        page = server.get("/").body.decode()
    assert "content/cases/pages/fixed.py:1: fixed fails" in said and "'unsaid'" in said
    assert "repair.md:1: warning: the link to `/unsaid-proof.md`" in said
    assert "--show-held" not in said
    assert "The terminal says" in page
    assert "unsaid" not in page and "fixed.py" not in page
