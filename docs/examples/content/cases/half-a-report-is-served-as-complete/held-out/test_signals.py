from client import fetch


def test_the_lowest_signal():
    assert fetch("printf half; kill -HUP $$") == (502, b"")


def test_the_word_error_on_stderr():
    assert fetch("printf error >&2; printf 0") == (200, b"0")
