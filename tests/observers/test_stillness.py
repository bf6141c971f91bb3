"""The stillness machine on scripted screens, shown a frame whenever one changes or it asks for one."""

from collections.abc import Callable
from dataclasses import dataclass, replace

import cv2
import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from truehand.model.frame import Frame
from truehand.model.geometry import Layout, Monitor, PixelBox, Rect
from truehand.model.screen import StateChange, Window
from truehand.observers.stability.debounce import Debouncer
from truehand.observers.stream import Snapshot

PAPER = 240
LABEL, FAR, SPINNER = Rect(20, 20, 90, 14), Rect(400, 300, 60, 30), Rect(200, 100, 24, 24)


class Screen:
    def __init__(self):
        self.pixels = np.full((390, 522, 3), PAPER, np.uint8)
        self.windows, self.blank, self.layout = (), False, None

    def fill(self, rect, shade):
        self.pixels[rect.y : rect.bottom, rect.x : rect.right] = shade


Script = list[tuple[float, Callable[[Screen], None]]]


@dataclass
class Watched:
    events: list[tuple[float, StateChange]]
    wakeups: int
    machine: Debouncer

    @property
    def regions(self):
        return [(time, event.regions) for time, event in self.events]


def watch(script: Script, frames=3, duration=0.1, ignore=(), until=60.0) -> Watched:
    screen, watched = Screen(), Watched([], 0, Debouncer(frames, duration, ignore))
    script = sorted(script, key=lambda step: step[0])
    now = 0.0
    while now <= until:
        while script and script[0][0] <= now + 1e-9:
            script.pop(0)[1](screen)
        snapshot = Snapshot(Frame.of(screen.pixels, screen.layout, now), screen.windows, screen.blank)
        if event := watched.machine.see(snapshot):
            watched.events.append((round(now, 3), event))
        due, now = watched.machine.due, script[0][0] if script else np.inf
        if due is not None and due < now:
            now = due
            watched.wakeups += 1
    return watched


def fill(rect, shade):
    return lambda screen: screen.fill(rect, shade)


def put(**values):
    return lambda screen: vars(screen).update(values)


def write(text, x, y):
    return lambda screen: cv2.putText(screen.pixels, text, (x, y), 0, 0.5, (0, 0, 0), 1, cv2.LINE_AA)


def spin(rect, start, end, gap=0.04) -> Script:
    return [(time, fill(rect, n * 50 % 200)) for n, time in enumerate(np.arange(start, end, gap))]


def blink(rect, start, end, gap=0.6) -> Script:
    def invert(screen):
        screen.pixels[rect.y : rect.bottom, rect.x : rect.right] ^= 255

    return [(time, invert) for time in np.arange(start, end, gap)]


def window(id, rect, focused=False):
    return Window(id, "Title", "App", 1, rect, rect, focused=focused)


def opens(time, new) -> Script:
    return [(time, put(windows=(new,))), (time + 0.02, fill(new.rect, 210))]


@pytest.mark.parametrize(
    ("script", "expected"),
    [
        pytest.param([], [], id="nothing"),
        pytest.param([(1, fill(LABEL, 0))], [(1.1, (LABEL,))], id="one change"),
        pytest.param(spin(LABEL, 1, 1.49), [(1.58, (LABEL,))], id="a short transition"),
        pytest.param([(1, fill(LABEL, 0)), (1.06, fill(LABEL, PAPER))], [], id="reverted"),
        pytest.param([(1, fill(LABEL, 0)), (1.03, fill(FAR, 0))], [(1.13, (LABEL, FAR))], id="two parts"),
        pytest.param(
            [(1, fill(LABEL, 0)), (1.2, fill(LABEL, PAPER))],
            [(1.1, (LABEL,)), (1.3, (LABEL,))],
            id="and back",
        ),
        pytest.param([(1, fill(LABEL, PAPER - 2))], [], id="too faint to see"),
        pytest.param(
            [(n, fill(LABEL, PAPER - 2 * n)) for n in range(1, 6)], [(4.1, (LABEL,))], id="faint steps add up"
        ),
        pytest.param(
            [(1 + n * 0.05, fill(LABEL, PAPER - 1 - n)) for n in range(61)], [(4.1, (LABEL,))], id="slow fade"
        ),
        pytest.param(
            [(1, fill(Rect(50, 50, 8, 16), 0))],
            [(3.0, (Rect(50, 50, 8, 16),))],
            id="a block that never blinks",
        ),
        pytest.param(
            [(1, fill(Rect(510, 380, 12, 10), 0))], [(1.1, (Rect(510, 380, 12, 10),))], id="the last corner"
        ),
    ],
)
def test_each_change_is_reported_once_when_it_rests(script, expected):
    assert watch(script).regions == expected


@pytest.mark.parametrize(("frames", "duration", "at"), [(1, 0, 1), (5, 0, 1.04), (1, 0.5, 1.5), (4, 3, 4)])
def test_both_frames_and_duration_must_pass(frames, duration, at):
    assert watch([(1, fill(LABEL, 0))], frames, duration).regions == [(at, (LABEL,))]


@pytest.mark.parametrize(
    "caret",
    [Rect(60, 40, 1, 17), Rect(127, 120, 2, 34), Rect(58, 40, 9, 18), Rect(60, 58, 9, 2), Rect(0, 0, 7, 14)],
)
def test_a_caret_causes_no_event_and_no_wakeup(caret):
    watched = watch([(0, write("Hello, world", 20, 54)), *blink(caret, 1, 9)])
    assert (watched.events, watched.wakeups) == ([], 0)


def test_a_caret_neither_delays_a_change_nor_makes_a_reverted_one_count():
    caret = blink(Rect(112, 20, 1, 14), 1, 9)
    assert watch([*caret, (2.15, fill(LABEL, 0))]).events[0][0] == 2.25
    assert watch([*caret, (2.15, fill(LABEL, 0)), (2.22, fill(LABEL, PAPER))]).events == []


def test_a_digit_is_not_taken_for_a_block_caret():
    assert [time for time, _ in watch([(1, write("7", 60, 54))]).events] == [1.1]


def test_an_animation_is_reported_once_and_again_when_it_ends():
    (_, begun), (time, ended) = watch(spin(SPINNER, 1, 8)).events
    assert begun.animations[0].encloses(SPINNER) and not begun.regions
    assert ended.regions[0].encloses(SPINNER) and not ended.animations
    assert 8 < time < 9


def test_animations_are_listed_only_while_they_move():
    assert watch(spin(SPINNER, 1, 8), until=5).machine.animations[0].encloses(SPINNER)
    assert watch(spin(SPINNER, 1, 8)).machine.animations == ()


@pytest.mark.parametrize("step", [1, 2, 7])
def test_a_progress_bar_is_one_animation(step):
    script = [(1 + n * 0.06, fill(Rect(20, 200, n * step, 16), 90)) for n in range(1, 70)]
    assert [bool(event.animations) for _, event in watch(script).events] == [True, False]


def test_a_spinner_with_pauses_falls_silent():
    events = watch(spin(SPINNER, 1, 12, gap=0.2)).events
    assert [bool(event.animations) for time, event in events if time > 3.15] == [True, False]


@pytest.mark.parametrize("label", [FAR, Rect(240, 104, 90, 14)], ids=["far", "beside"])
def test_an_animation_does_not_hide_or_delay_another_change(label):
    assert watch([*spin(SPINNER, 1, 8), (4, fill(label, 0))]).regions[1] == (4.1, (label,))


def test_a_window_over_a_video_is_reported_and_so_are_changes_inside_it():
    video, dialog = Rect(30, 30, 450, 330), window(7, Rect(150, 120, 200, 140), focused=True)
    message = Rect(200, 180, 90, 14)

    def play(shade):
        def step(screen):
            kept = screen.pixels.copy()
            screen.fill(video, shade)
            for r in (window.rect for window in screen.windows):
                screen.pixels[r.y : r.bottom, r.x : r.right] = kept[r.y : r.bottom, r.x : r.right]

        return step

    frames = [(1 + n * 0.05, play(n * 50 % 200)) for n in range(140)]
    _, (time, opened), changed, _ = watch([*frames, *opens(4, dialog), (5, fill(message, 0))]).events
    assert (opened.opened, opened.focused) == ((dialog,), dialog) and time < 4.2
    assert changed == (5.1, StateChange((message,)))


@pytest.mark.parametrize("words", ["Update available", ""])
def test_an_overlay_on_a_video_is_reported_and_can_be_read(words):
    video, overlay = Rect(30, 30, 450, 330), Rect(150, 120, 200, 100)

    def show(screen):
        screen.fill(overlay, 230)
        write(words, 170, 160)(screen)

    watched = watch([*spin(video, 0, 3, 1 / 16), *((t, show) for t in np.arange(1.5, 3, 1 / 16))], until=2.9)
    reported = [region for _, regions in watched.regions for region in regions]
    assert [overlay.grown(-16).clip(region) for region in reported] == [overlay.grown(-16)] * bool(words)
    assert any(map(overlay.overlaps, watched.machine.restless)) != bool(words)
    assert watched.machine.animations[0].encloses(video)


def test_a_window_with_a_spinner_is_one_event():
    dialog = window(7, Rect(150, 60, 200, 140))
    [(_, event)] = watch([*opens(1, dialog), *spin(SPINNER, 1.03, 8)], until=7).events
    assert event.opened == (dialog,) and event.regions == (dialog.rect,)
    assert dialog.rect.encloses(event.animations[0]) and event.animations[0].area < dialog.rect.area / 4


def test_windows_opened_focused_and_closed():
    one, two = window(1, LABEL, focused=True), window(2, FAR)
    swapped = replace(one, focused=False), replace(two, focused=True)
    script = [(0, put(windows=(one,))), (1, put(windows=(one, two))), (2, put(windows=swapped))]
    script += [(3, put(windows=swapped[1:])), (4, put(windows=swapped)), (4.04, put(windows=swapped[1:]))]
    assert watch(script).events == [
        (1.1, StateChange(opened=(two,))),
        (2.1, StateChange(focused=swapped[1])),
        (3.1, StateChange(closed=swapped[:1])),
    ]


def test_darkness_is_not_rest():
    watched = watch([(1, fill(LABEL, 0)), (1.02, put(blank=True)), (5, put(blank=False))])
    assert watched.regions == [(5.1, (LABEL,))]


def test_a_new_resolution_is_one_change_of_everything():
    script = [(1, put(pixels=np.full((200, 300, 3), 99, np.uint8))), (1.05, fill(LABEL, 0))]
    assert watch(script).regions == [(1.15, (Rect(0, 0, 300, 200),))]


def test_regions_and_ignored_parts_are_in_desktop_units():
    layout = Layout((Monitor(Rect(-261, 0, 261, 195), PixelBox(0, 0, 522, 390)),))
    script = [(0, put(layout=layout)), *spin(SPINNER, 1, 4), (2, fill(FAR, 0))]
    assert watch(script, ignore=[Rect(-161, 50, 12, 12)]).regions == [(2.1, (Rect(-61, 150, 30, 15),))]


rects = st.builds(Rect, st.integers(0, 400), st.integers(200, 340), st.integers(50, 120), st.integers(20, 50))


@settings(derandomize=True, max_examples=12, deadline=None, database=None)
@given(st.lists(st.tuples(rects, st.integers(1, 6)), max_size=4), st.booleans(), st.booleans())
def test_every_burst_of_painting_is_one_event_whatever_else_moves(bursts, caret, spinner):
    script = blink(Rect(60, 40, 1, 17), 0.3, 7) * caret + spin(SPINNER, 0.1, 7, gap=0.07) * spinner
    for n, (rect, paints) in enumerate(bursts):
        script += [(2 + n + paint * 0.03, fill(rect, n * 50 + paint * 7)) for paint in range(paints)]
    events = [(time, event) for time, event in watch(script, until=6.5).events if not event.animations]
    assert [event.regions for _, event in events] == [(rect,) for rect, _ in bursts]
    for n, ((time, _), (_, paints)) in enumerate(zip(events, bursts, strict=True)):
        assert 0.099 < time - (2 + n + (paints - 1) * 0.03) < 0.2
