"""How well a name fits a window."""

import pytest
from hypothesis import given
from hypothesis import strategies as st

from truehand.model.geometry import Rect
from truehand.model.screen import Window
from truehand.model.windows import is_named
from truehand.policies.window_names import Fit, fit, is_sure


def window(title, app):
    return Window(1, title, app, 1, Rect(0, 0, 9, 9), Rect(0, 0, 9, 9))


@pytest.mark.parametrize(
    ("name", "title", "app", "expected", "sure"),
    [
        ("ledger", "Ledger", "Tk", Fit.TITLE, True),
        ("Ledger", "Ledger *", "Tk", Fit.TITLE, True),
        ("march.txt - Mousepad", "*march.txt - Mousepad", "Mousepad", Fit.TITLE, True),
        ("march.txt", "*march.txt - Mousepad", "Mousepad", Fit.NAME, True),
        ("Mousepad", "march.txt - Mousepad", "Mousepad", Fit.NAME, True),
        ("Thunar", "Documents", "Thunar", Fit.NAME, True),
        ("Ledger", "Ledger — Mozilla Firefox", "firefox-esr", Fit.NAME, True),
        ("Ledger", "Ledger - TEST COPY — Mozilla Firefox", "firefox-esr", Fit.PART, False),
        ("Ledger", "Ledger - TEST COPY", "Tk", Fit.PART, False),
        ("Ledger", "Ledger - TEST COPY", "ledger-test-copy", Fit.PART, False),
        ("Ledger", "March - Ledger", "Tk", Fit.PART, True),
        ("Ledger - TEST", "March - Ledger", "Tk", Fit.NONE, False),
        ("Ledger", "notes on Ledger import", "Tk", Fit.FRAGMENT, False),
        ("Ledger", "Ledgers - Mousepad", "Mousepad", Fit.FRAGMENT, False),
        ("Ledger", "Mail", "Tk", Fit.NONE, False),
    ],
)
def test_ranks(name, title, app, expected, sure):
    assert (fit(name, window(title, app)), is_sure(name, window(title, app))) == (expected, sure)


words = st.lists(st.sampled_from(["Ledger", "abc", " - ", " ", "*"]), max_size=5).map("".join)


@given(words.filter(str.strip), words, words)
def test_a_name_fits_just_the_windows_that_a_guard_would_match(name, title, app):
    assert bool(fit(name, window(title, app))) == is_named(window(title, app), [name])
