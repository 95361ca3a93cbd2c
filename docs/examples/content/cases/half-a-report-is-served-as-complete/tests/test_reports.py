from client import fetch


def test_a_whole_report():
    assert fetch("printf total") == (200, b"total")


def test_an_empty_report():
    assert fetch("true") == (200, b"")


def test_a_warning_on_stderr():
    assert fetch("printf slow >&2; printf total") == (200, b"total")


def test_the_lowest_failing_status():
    assert fetch("printf half; exit 1") == (502, b"")


def test_the_highest_failing_status():
    assert fetch("exit 255") == (502, b"")


def test_a_killed_program():
    assert fetch("printf half; kill -KILL $$") == (502, b"")


def test_a_program_that_complains_and_is_ended():
    assert fetch("printf stopping >&2; kill -TERM $$") == (502, b"")
