"""From single presses to gestures and text."""

import pytest
from Xlib import X

from truehand.model.geometry import Point
from truehand.model.screen import PersonInput
from truehand.platforms.desktops.x11.keymap import Key, Keymap, KeyType
from truehand.platforms.desktops.x11.meaning import Typist
from truehand.recorder import edit_keys, wording
from truehand.recorder.gestures import Chord, Click, Drag, Scroll, Typing, gestures

HERE, NEAR, FAR = Point(10, 10), Point(12, 11), Point(90, 10)


def click(time, at=HERE, to=None, button="left"):
    ends = (("button", at, time), ("release", to or at, time + 0.125))
    return [PersonInput(kind, position=place, button=button, time=when) for kind, place, when in ends]


def key(name, text=None, *held):
    return PersonInput("key", name, text=text, modifiers=frozenset(held), time=1)


@pytest.mark.parametrize(
    "inputs, wanted",
    [
        (click(0) + click(0.25, NEAR), [Click(0, 0.375, HERE, count=2)]),
        (click(0) + click(1), [Click(0, 0.125, HERE), Click(1, 1.125, HERE)]),
        (click(0) + click(0.25, FAR), [Click(0, 0.125, HERE), Click(0.25, 0.375, FAR)]),
        (click(0, to=NEAR), [Click(0, 0.125, HERE)]),
        (click(0, to=FAR), [Drag(0, 0.125, HERE, FAR)]),
        (click(0, to=FAR, button="right"), [Click(0, 0, HERE, "right"), Click(0.125, 0.125, FAR)]),
        (click(0)[1:], []),
        (
            [PersonInput("wheel", position=HERE, wheel=(0, n), time=1) for n in (1, 1, -1)],
            [Scroll(1, 1, HERE, 0, 1)],
        ),
        ([key("shift"), key("a", "A", "shift"), key("q", "@", "altgr")], [Typing(1, 1, ("A", "@"))]),
        (
            [key("s", "S", "shift", "ctrl"), key("+", "+", "ctrl")],
            [Chord(1, 1, "ctrl+shift+s"), Chord(1, 1, "ctrl+plus")],
        ),
        ([key("a", "a", "ctrl"), key("backspace")], [Typing(1, 1, ("ctrl+a", "backspace"))]),
    ],
)
def test_presses_become_gestures(inputs, wanted):
    assert gestures(inputs) == wanted


@pytest.mark.parametrize(
    "strokes, start, value",
    [
        ("a x backspace b", "", "ab"),
        ("a c left b", "", "abc"),
        ("a b home delete", "", "b"),
        ("ctrl+a n", None, "n"),
        ("end shift+home n", None, "n"),
        ("end backspace n", "old", "oln"),
        ("end ctrl+backspace n", "an old", "an n"),
        ("n", "old", None),
        ("end n", None, None),
    ],
)
def test_a_fields_value_is_worked_out_only_where_it_is_certain(strokes, start, value):
    assert (edit_keys.states(strokes.split(), start) or [None])[-1] == value


def test_dead_keys_compose_and_a_borrowed_key_keeps_its_meaning():
    levels = KeyType(X.ShiftMask, {X.ShiftMask: 1})
    symbols = {10: (0xFE51, 0), 11: (ord("e"), ord("E")), 12: (ord(" "), 0), 13: (0xFFE1, 0xFFE1)}
    keymap, typist = Keymap({code: Key(((levels, pair),), 0) for code, pair in symbols.items()}), Typist()
    typist.remap(14, [0x1000000 + ord("中")])
    presses = [(10, 0), (13, 0), (11, X.ShiftMask), (10, 0), (12, 0), (11, 0), (14, 0)]
    assert "".join(typist.press(keymap, code, state).text or "" for code, state in presses) == "É'e中"


@pytest.mark.parametrize(
    "titles, app, name",
    [
        (["Untitled 1 - Mousepad", "/home/ada/a.txt - Mousepad"], "Mousepad", "Mousepad"),
        (["Orders - Chromium", "Thanks - Chromium"], "Chromium", "Orders"),
        (["Projects", "Office"], "Pcmanfm", "Pcmanfm"),
        (["Ledger 2.1"], "Tk", "Ledger"),
        (["记账本"], "form.py", "记账本"),
    ],
)
def test_a_window_is_named_by_what_lasts(titles, app, name):
    assert wording.window_names(titles, app)[0] == name
