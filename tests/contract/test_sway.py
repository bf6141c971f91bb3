"""What only a wlroots compositor can show. Run by `scripts/test-platform sway`."""

import asyncio
import json
import os
import signal
import subprocess
import sys

import pytest

from tests.contract.stage import PROGRAMS, type_text, window_where
from tests.contract.sway_stage import PrivateSway
from tests.support import TK_PYTHON, eventually
from truehand.model.errors import DisplayUnavailable, InputRefused, Misdirected
from truehand.model.geometry import Point, Rect
from truehand.model.screen import WindowKind
from truehand.platforms.desktops import open_desktop
from truehand.platforms.desktops.wayland.wlroots import desktop as wlroots

pytestmark = pytest.mark.skipif(
    os.environ.get("TEST_PLATFORM") != "sway", reason="needs scripts/test-platform sway"
)


async def assert_seen_and_hit(stage, window):
    stage.paint(window, "#00ff00")
    await stage.desktop.hide_pointer()

    async def is_green():
        frame = await stage.desktop.capture.frame()
        return (frame.crop(frame.layout.to_pixels(window.rect.grown(-40))) == (0, 255, 0)).all()

    await eventually(is_green)
    at = Point(window.rect.x + 7, window.rect.y + 11)
    await stage.desktop.input.click(at, over=window.id)
    await eventually(lambda: stage.received()[-2:] == [f"{way} 1 {at.x} {at.y}" for way in ("down", "up")])
    stage.paint(window, "white")


async def test_a_monitor_that_is_added_at_negative_x_with_another_scale_is_seen_and_hit(stage):
    await stage.desktop.capture.frame()
    stage.private.command("output HEADLESS-1 position 0 0; create_output")
    for number, scale in enumerate((2, 1.5)):
        stage.private.command(f"output HEADLESS-2 resolution 1200x900 scale {scale} position -900 -100")
        await asyncio.wait_for(stage.desktop.capture.changed(), 60)
        await assert_seen_and_hit(stage, await stage.show(f"Pad {number}", -800, 0))
        monitors = (await stage.desktop.capture.frame()).layout.monitors
        assert [(each.bounds.x, each.scale) for each in monitors] == [(-900, scale), (0, 1)]
    await assert_seen_and_hit(stage, await stage.show("On the first", 500, 300))
    with pytest.raises(InputRefused, match="no monitor"):
        await stage.desktop.input.click(Point(-20, 20), over=None)


async def test_a_turned_or_flipped_monitor_is_seen_upright(stage):
    for transform in ("90", "180", "270", "flipped", "flipped-90", "flipped-180", "flipped-270"):
        stage.private.command(f"output * transform {transform}")
        await assert_seen_and_hit(stage, await stage.show(transform, 20, 50))


async def test_a_still_screen_wakes_nobody(stage):
    window, capture = await stage.show(), stage.desktop.capture

    async def rests():
        await capture.frame()
        waiting = asyncio.ensure_future(capture.changed())
        await asyncio.wait([waiting], timeout=1)
        return None if waiting.done() else [waiting]

    (waiting,) = await eventually(rests)
    stage.paint(window, "red")
    await asyncio.wait_for(waiting, 60)


async def test_more_characters_than_one_layout_holds_arrive_whatever_the_persons_layout(stage):
    window, text = await stage.show(), "".join(f"{chr(0x4E00 + number)}a" for number in range(120)) + "🙂Ωß"
    await type_text(stage.desktop, "y", window)
    stage.private.command("input type:keyboard xkb_layout ru")
    await type_text(stage.desktop, text, window)
    await eventually(lambda: len(stage.text(window)) > len(text))
    assert stage.text(window) == "y" + text


async def test_a_lock_screen_is_an_obstacle_and_gets_no_keys(stage):
    window = await stage.show()
    locker = stage.private.start(["swaylock", "--color", "336699"])

    async def covers():
        return ((await stage.desktop.capture.frame()).tiles[0] == (0x99, 0x66, 0x33)).all()

    await eventually(covers)
    assert await stage.desktop.capture.obstacle() == "the screen is locked"
    with pytest.raises(Misdirected):
        await stage.desktop.input.type_character("a", into=window.id)
    locker.kill()
    locker.wait()
    assert await stage.desktop.capture.obstacle() is None


async def test_a_frozen_compositor_is_not_a_still_screen(stage):
    await stage.desktop.capture.frame()
    stage.private.server.send_signal(signal.SIGSTOP)
    with pytest.raises(DisplayUnavailable, match="did not answer"):
        await stage.desktop.capture.frame()


@pytest.mark.parametrize("border", ["normal", "csd"])
async def test_controls_are_placed_where_a_click_reaches_them(stage, tmp_path, border):
    log, desktop = tmp_path / "log", stage.desktop
    stage.private.command('for_window [title="Ledger"] floating enable')
    stage.private.start(
        [TK_PYTHON, PROGRAMS / "gtk_ledger.py", log],
        env={**stage.private.env, "GTK_CSD": str(int(border == "csd"))},
    )
    await window_where(desktop, title="Ledger")
    stage.private.command('[title="Ledger"] move absolute position 15 40')

    async def export_button():
        window = await window_where(desktop, title="Ledger")
        return [
            (window, node)
            for node in await desktop.accessibility.nodes(window) or ()
            if node.name == "Export"
        ]

    async def drawn_in_place():
        """sway reports the new place before it shows the window, and takes clicks, there."""
        window, frame = await window_where(desktop, title="Ledger"), await desktop.capture.frame()
        corner = Rect(window.rect.x + 4, window.rect.y + 4, 4, 4)
        return window.rect.x < 100 and frame.crop(frame.layout.to_pixels(corner)).min() > 200

    await eventually(drawn_in_place)
    ((window, button),) = await eventually(export_button)
    inner = button.rect.grown(-3)
    for corner in (Point(inner.x, inner.y), Point(inner.right, inner.bottom)):
        await desktop.input.click(corner, over=window.id)
    await eventually(lambda: log.read_text().split() == ["ready", "export", "export"])


async def test_a_programs_floating_window_over_its_tile_is_its_dialog(stage):
    stage.ask("Gtk.Window(title='Main').show_all()")
    main = await window_where(stage.desktop, title="Main")
    dialog = await stage.show("Question")
    assert (dialog.kind, dialog.parent) == (WindowKind.DIALOG, main.id)


async def test_another_wlroots_compositor_says_that_it_has_no_window_list(stage, monkeypatch):
    window = await stage.show()
    monkeypatch.setattr(wlroots, "find_socket", lambda *_: None)
    async with open_desktop("auto", stage.private.env) as desktop:
        assert desktop.lacking == ("windows", "accessibility", "selection", "person")
        await desktop.input.type_character("中", into=None)
        assert await eventually(lambda: stage.text(window)) == "中"


def test_old_text_that_a_closing_menu_uncovers_is_no_proof(tmp_path):
    steps = [
        {"click": "File", "expect": "Duplicate"},
        {"click": "Store", "expect": "All stored", "timeout": "10s"},
    ]
    job = {"window": "Notes", "timeout": "60s", "steps": steps}
    (tmp_path / "truehand.yaml").write_text(json.dumps({"state_dir": "state", "jobs": {"job": job}}))
    with PrivateSway(accessibility=False) as private:
        program = private.start([TK_PYTHON, PROGRAMS / "gtk_menu.py"], stdout=subprocess.PIPE, text=True)
        command = [sys.executable, "-m", "truehand", "run", "job", "--config", "truehand.yaml", "--json"]
        done = subprocess.run(command, cwd=tmp_path, env=private.env, capture_output=True, timeout=170)
        outcome = json.loads(done.stdout)
        assert (outcome["status"], outcome["reason"]) == ("unverified", "expectation_not_proven"), outcome[
            "message"
        ]
        assert program.stdout.readline() == "Store\n"
