"""The short cuts in comparing frames give what comparing every pixel does."""

import numpy as np
import pytest

from truehand.model.frame import Frame
from truehand.model.geometry import PixelBox
from truehand.observers.difference import GRAIN, difference, squares
from truehand.observers.scrolling import scroll_of
from truehand.observers.stability.motion import Moment, Motion

HEIGHT, WIDTH = 411, 530


def noise(pick, height=HEIGHT, width=WIDTH):
    return pick.integers(256, size=(height, width, 3), dtype=np.uint8)


def some_box(pick, least):
    left, top = int(pick.integers(WIDTH - least)), int(pick.integers(HEIGHT - least))
    width, height = (int(pick.integers(least, side)) for side in (WIDTH, HEIGHT))
    return PixelBox(left, top, width, height).clip(PixelBox(0, 0, WIDTH, HEIGHT))


@pytest.mark.parametrize("seed", range(8))
def test_a_change_is_located_exactly_and_settled_once(seed):
    pick = np.random.default_rng(seed)
    frame = Frame.of(noise(pick))
    motion = Motion(frame, Moment(0, 0), 0.1, ())
    for step in range(1, 4):
        box, before = some_box(pick, 70), frame
        frame = before.patched([(box, before.crop(box) ^ 128)], 3.0 * step)
        change, expected = difference(before, frame), np.zeros((128, 160), bool)
        expected[squares(box, GRAIN)] = True
        assert np.array_equal(change.grains, expected[squares(change.box, GRAIN)])
        assert change.grains.sum() == expected.sum()
        motion.advance(frame, Moment(frame.time, step))
        assert [motion.settle(area) for area, _ in motion.pending()] == [box]


@pytest.mark.parametrize("down", [-128, -17, 1, 40])
def test_scrolling_leaves_the_new_rows_and_whatever_else_changed(down):
    pick = np.random.default_rng(0)
    before, pane, mark = Frame.of(noise(pick)), PixelBox(9, 5, 500, 400), PixelBox(120, 150, 5, 3)
    after = before.patched([(pane, np.roll(before.crop(pane), down, axis=0))], 1)
    after = after.patched([(mark, after.crop(mark) ^ 128)], 1)
    scroll = scroll_of(before, after, before.box)
    new_rows = PixelBox(pane.x, pane.y if down > 0 else pane.bottom + down, pane.width, abs(down))
    assert (scroll.area, scroll.down, scroll.changes) == (pane, down, [new_rows, mark])


def test_a_scroll_bar_is_no_part_of_what_scrolled():
    pick = np.random.default_rng(0)
    before, pane, thumb = Frame.of(noise(pick)), PixelBox(9, 5, 300, 400), PixelBox(515, 150, 9, 20)
    after = before.patched([(pane, np.roll(before.crop(pane), -17, axis=0)), (thumb, ~before.crop(thumb))], 1)
    scroll = scroll_of(before, after, before.box)
    assert (scroll.area, scroll.changes) == (pane, [PixelBox(9, 388, 300, 17), thumb])
