"""After any sequence of edits and mishaps, a build equals a cold build byte for byte."""

import random

import pytest
from building_helpers import HELD_FIXED, build, cold, differences, remove, small_archive
from driver import ATTEMPT, BODY, BROKEN, FIXED, FIXTURES, SECRET, foreign_record

EDITS = []


def edit(function):
    EDITS.append(function)
    return function


def a_family(archive, rng):
    return rng.choice(sorted(archive.content.glob("cases/**/case.md"))).parent


def a_file(folder, rng):
    return rng.choice(sorted(path for path in folder.rglob("*") if path.is_file()))


def a_new_id(archive):
    archive.block += 1
    return f"T-{archive.block * 37 % 89 + 10}01"


def add_key(family, line):
    case = family / "case.md"
    if line.split()[0] + " =" not in case.read_text():
        case.write_text(case.read_text().replace("+++\n", f"+++\n{line}\n", 1))


def toggle(archive, name, text):
    path = archive.content / name
    remove(path) if path.exists() else archive.write(name, text)


@edit
def add_a_family(archive, rng):
    body, category = BODY.replace("last", f"last {rng.random()}"), rng.choice(["Paging", "Dates"])
    archive.family(f"n{archive.block}", a_new_id(archive), body=body, category=category)


@edit
def remove_a_family(archive, rng):
    if len(list(archive.content.glob("cases/**/case.md"))) > 2:
        remove(a_family(archive, rng))


@edit
def rename_a_family(archive, rng):
    a_family(archive, rng).rename(archive.content / "cases" / f"moved-{rng.getrandbits(30)}")


@edit
def change_code(archive, rng):
    name, text = rng.choice(
        [
            ("broken.py", BROKEN.replace("// size", "// size - 1")),
            ("attempt.py", ATTEMPT.replace("+ 1", "+ 2")),
            ("fixed.py", f"{FIXED}# {rng.random()}\n"),
            ("fixtures.py", FIXTURES.replace("variant + 1, 10", "variant + 2, 10")),
        ]
    )
    (a_family(archive, rng) / name).write_text(text)


@edit
def change_the_head(archive, rng):
    case = a_family(archive, rng) / "case.md"
    text = case.read_text().replace("Miscounted", "Still miscounted")
    case.write_text(text.replace("variants = 2", f"variants = {rng.choice([1, 3])}"))


@edit
def add_a_key(archive, rng):
    keys = ['tags = ["one"]', 'withdrawn = "wrong"', 'evaluation_group = "g"', "tolerance = 0.1"]
    add_key(a_family(archive, rng), rng.choice(keys))


@edit
def hold_a_repair(archive, rng):
    family = a_family(archive, rng)
    add_key(family, 'repair = "members"')
    (family / "fixed.py").write_text(HELD_FIXED)


@edit
def remove_a_stage(archive, rng):
    remove(a_family(archive, rng) / "attempt.py")


@edit
def break_a_family(archive, rng):
    (a_family(archive, rng) / "broken.py").write_text(rng.choice([FIXED, "def solve(:\n"]))


@edit
def add_a_record(archive, rng):
    archive.add_record(foreign_record(a_new_id(archive), variants=2))


@edit
def change_the_site(archive, rng):
    lines = ['name = "B"', 'layout = "compact"', 'base_url = "https://a.example/b/"']
    archive.write("site.toml", "\n".join([*rng.sample(lines, 2), "[limits]\nseconds = 3"]))


@edit
def toggle_a_page_or_style(archive, rng):
    toggle(archive, rng.choice(["pages/about.md", "templates/assets/custom.css"]), "p {}")


@edit
def toggle_a_static_file(archive, rng):
    remove(archive.content / "static")
    archive.write(rng.choice(["static/a", "static/a/b.txt"]), "text")


@edit
def change_the_environment(archive, rng):
    name, value = rng.choice([("SOURCE_DATE_EPOCH", "86400"), ("SITE_BUILDER_SECRET", "")])
    archive.env[name] = value


@edit
def delete_an_output(archive, rng):
    file = a_file(archive.public, rng)
    remove(file if file.parent == archive.public or rng.random() < 0.5 else file.parent)


@edit
def flip_a_bit(archive, rng):
    for folder in (archive.public, archive.folder / ".cache"):
        file = a_file(folder, rng)
        data = bytearray(file.read_bytes() or b"0")
        data[rng.randrange(len(data))] ^= 1
        file.write_bytes(data)


@pytest.mark.parametrize("seed", [1, *(pytest.param(n, marks=pytest.mark.slow) for n in (0, 2, 3))])
def test_a_build_after_edits_equals_a_cold_build(tmp_path, seed):
    rng = random.Random(seed)
    archive = small_archive(tmp_path, SITE_BUILDER_SECRET=SECRET)
    archive.block = 0
    build(archive)
    waiting = rng.sample(EDITS, len(EDITS))
    while waiting:
        count = rng.randint(1, 4)
        step, waiting = waiting[:count], waiting[count:]
        for change in step:
            change(archive, rng)
        build(archive, keep_going=True, jobs=rng.choice([1, 1, 2, 3]))
        names = [change.__name__ for change in step]
        assert differences(archive.public, cold(archive, keep_going=True)) == [], names
