import sys

import pytest
from every_kind import checked
from made_results import blocked, hostile, many, requirement, result

from acceptance.formats.check.terminal import result_text


@pytest.fixture
def on_a_terminal(monkeypatch):
    def shown(made):
        monkeypatch.setattr(sys.stdout, "isatty", lambda: True)
        return result_text(made)

    monkeypatch.setenv("TERM", "xterm")
    monkeypatch.delenv("NO_COLOR", raising=False)
    return shown


def test_the_worst_requirement_is_first_and_the_verdict_last():
    text = result_text(blocked())
    assert text.index("PED-1") < text.index("FA-1") < text.index("REC-1")
    assert text.splitlines()[-1].startswith("FAIL: the release is blocked.")


def test_hundreds_of_slices_fit_one_screen_unless_all_are_asked_for():
    assert len(result_text(many(500)).splitlines()) <= 24
    assert len(result_text(many(500), every_slice=True).splitlines()) > 500


def test_a_log_gets_no_control_character_from_the_data():
    text = result_text(hostile())
    assert all(line.isprintable() for line in text.split("\n"))
    assert "[b](c)" in text


def test_a_terminal_gets_colour_and_a_log_does_not(on_a_terminal):
    assert "\x1b[" not in result_text(blocked())
    assert "\x1b[1;31mFAIL" in on_a_terminal(blocked())


def test_no_color_turns_colour_off(on_a_terminal, monkeypatch):
    monkeypatch.setenv("NO_COLOR", "1")
    assert "\x1b" not in on_a_terminal(blocked())


def test_a_narrow_terminal_breaks_no_number(on_a_terminal, monkeypatch):
    monkeypatch.setenv("COLUMNS", "50")
    text = on_a_terminal(blocked())
    assert all(number in text for number in ("0.0124%", "99.965%", "1,000"))


def test_every_kind_fits_80_columns_with_all_of_its_figures(on_a_terminal, monkeypatch, tmp_path):
    kinds = checked(tmp_path)
    logged = result_text(kinds)
    monkeypatch.setenv("COLUMNS", "80")
    monkeypatch.setenv("NO_COLOR", "1")
    text = on_a_terminal(kinds)
    assert max(map(len, text.splitlines())) <= 80
    assert set(logged.split()) <= set(text.split())


def test_a_fail_does_not_hide_what_would_settle_the_inconclusive_slices():
    made = result(requirement({"fog": (50, 100), "rain": (0, 5), "snow": (0, 0)}, per="sky"))
    assert "Next for sky=snow: Test it: 1,941 trials" in result_text(made)
    assert "Next for sky=rain: A fresh test of 1,941" in result_text(made, every_slice=True)
