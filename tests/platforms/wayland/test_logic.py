"""The parts of the Wayland adapter that need no compositor."""

import asyncio
import ctypes
import socket
import struct
from collections import deque
from contextlib import closing

import numpy as np
import pytest

from truehand.model.errors import DisplayUnavailable, InputRefused
from truehand.model.geometry import PixelBox, Rect
from truehand.model.screen import WindowKind
from truehand.platforms.atspi.placement import Placement, page_placement
from truehand.platforms.desktops import identity, keysyms, open_desktop
from truehand.platforms.desktops.wayland.hands import Key
from truehand.platforms.desktops.wayland.lifeline import Lifeline
from truehand.platforms.desktops.wayland.pictures import compose
from truehand.platforms.desktops.wayland.portal.layouts import KeyboardState, read_layouts
from truehand.platforms.desktops.wayland.portal.libraries import xkbcommon
from truehand.platforms.desktops.wayland.portal.streams import place
from truehand.platforms.desktops.wayland.wire import Opcode, Wire, decode, encode
from truehand.platforms.desktops.wayland.wlroots.keymap import Keymap
from truehand.platforms.desktops.wayland.wlroots.screencopy import Shape, rows_of, to_bgr
from truehand.platforms.desktops.wayland.wlroots.sway_tree import windows_in


def test_a_display_has_one_identity_however_it_is_spelled(tmp_path):
    short = {"WAYLAND_DISPLAY": "wayland-1", "XDG_RUNTIME_DIR": str(tmp_path)}
    assert identity("auto", short) == identity("wayland", {"WAYLAND_DISPLAY": f"{tmp_path}/./wayland-1"})
    assert identity("auto", short) != identity("auto", {**short, "WAYLAND_DISPLAY": "wayland-2"})
    assert identity("auto", {"WAYLAND_DISPLAY": "wayland-1"}) is None


async def test_an_unreachable_compositor_is_not_replaced_by_xwayland(desktop, tmp_path):
    with pytest.raises(DisplayUnavailable, match=r"Wayland display .* cannot be reached"):
        async with open_desktop("auto", {**desktop.env, "WAYLAND_DISPLAY": str(tmp_path / "none")}):
            pass


@pytest.mark.parametrize("text", ["", "abc", "abcd", "中文"])
def test_arguments_survive_the_wire(text):
    message, descriptors = encode(7, Opcode(3, "usihf"), 2**32 - 1, text, -5, 99, -1.5)
    assert struct.unpack_from("=II", message) == (7, len(message) << 16 | 3) and len(message) % 4 == 0
    assert decode("usihf", message[8:], deque(descriptors)) == [2**32 - 1, text, -5, 99, -1.5]


@pytest.mark.parametrize(
    ("reply", "cause"),
    [
        (encode(1, Opcode(0, "uus"), 3, 0, "not authorized")[0], "refused a request: not authorized"),
        (bytes(8), "not the Wayland protocol"),
        (b"", "closed the connection"),
    ],
)
async def test_a_compositor_that_fails_is_lost_for_good_with_its_reason(tmp_path, monkeypatch, reply, cause):
    monkeypatch.chdir(tmp_path)
    with (
        socket.create_server("display", family=socket.AF_UNIX) as server,
        closing(Wire("display", Lifeline())) as wire,
    ):
        with server.accept()[0] as peer:
            peer.sendall(reply)
        for _ in range(2):
            with pytest.raises(DisplayUnavailable, match=cause):
                await wire.roundtrip()


async def test_silence_loses_the_desktop():
    lifeline = Lifeline()
    with pytest.raises(DisplayUnavailable, match="It did not answer"):
        await lifeline.wait(asyncio.Event().wait(), "It", 0.01)
    assert lifeline.lost


@pytest.mark.parametrize(
    ("code", "pixel"),
    [
        (b"\1\0\0\0", bytes([10, 20, 30, 0])),
        (b"XB24", bytes([30, 20, 10, 0])),
        (b"RG24", bytes([10, 20, 30])),
        (b"BG24", bytes([30, 20, 10])),
        (b"XR30", struct.pack("<I", 30 << 22 | 20 << 12 | 10 << 2)),
        (b"XB30", struct.pack("<I", 10 << 22 | 20 << 12 | 30 << 2)),
    ],
)
def test_every_pixel_format_gives_the_same_colour(code, pixel):
    shape = Shape(int.from_bytes(code, "little"), 3, 2, 16)
    pixels = to_bgr(rows_of((pixel * 3).ljust(16, b"\xff") * 2, shape), shape)
    assert pixels.shape == (2, 3, 3) and (pixels == (10, 20, 30)).all()


@pytest.mark.parametrize(
    "second", [Rect(0, 0, 200, 100), Rect(-250, 20, 200, 100)], ids=["beside", "overlapping"]
)
def test_monitors_of_different_scales_keep_their_own_pixels(second):
    pictures = [
        (Rect(-300, -50, 300, 200), np.full((200, 300, 3), 1, np.uint8)),
        (second, np.full((200, 400, 3), 2, np.uint8)),
    ]
    frame = compose(None, pictures, 0.0)
    for monitor, (bounds, pixels) in zip(frame.layout.monitors, pictures, strict=True):
        assert np.array_equal(frame.crop(monitor.pixels), pixels)
        assert frame.layout.to_desktop(PixelBox(monitor.pixels.x, monitor.pixels.y, 1, 1)).x == bounds.x
    assert compose(frame, pictures, 1.0).tiles is frame.tiles


def compiled(keymap):
    """With its includes filled in, as a compositor hands it out."""
    xkb = xkbcommon()
    xkb.xkb_keymap_get_as_string.argtypes = [ctypes.c_void_p, ctypes.c_int]
    xkb.xkb_keymap_get_as_string.restype = ctypes.c_char_p
    return read_layouts(
        xkb.xkb_keymap_get_as_string(
            xkb.xkb_keymap_new_from_string(xkb.xkb_context_new(0), keymap.encode(), 1, 0), 1
        )
    )


def layouts(symbols):
    parts = {
        "keycodes": "evdev",
        "types": "complete",
        "compatibility": "complete",
        "symbols": f"pc+{symbols}",
    }
    return compiled(
        "xkb_keymap {" + "".join(f'xkb_{part} {{ include "{name}" }};' for part, name in parts.items()) + "};"
    )


def test_the_virtual_layout_has_every_key_and_fills_up_with_the_first_characters_wanted():
    wanted = [keysyms.of_character(chr(0x4E00 + number)) for number in range(200)]
    keymap = Keymap(wanted)
    assert [bool(keymap.keys_for(keysym)) for keysym in wanted] == [True] * 94 + [False] * 106
    (layout,) = compiled(keymap.text())
    for keysym in (*keysyms.KEYSYMS.values(), *range(0x20, 0x7F)):
        assert layout.plain[keysym] == keymap.keys_for(keysym)


@pytest.mark.parametrize(
    ("symbols", "caps_lock", "character", "codes"),
    [
        ("us", False, ">", [42, 52]),
        ("us", True, "a", [42, 30]),
        ("us", True, "1", [2]),
        ("fr", False, "1", [42, 2]),
        ("de", False, "@", [84, 16]),
        ("de", False, "Ä", [42, 40]),
        ("ru", False, "ы", [31]),
    ],
)
def test_a_character_is_found_on_the_persons_layout(symbols, caps_lock, character, codes):
    state = KeyboardState(layouts(symbols)[:1], [], caps_lock)
    assert state.for_character(character) == list(map(Key, codes))


def test_with_an_unknown_active_layout_only_what_all_of_them_have_is_typed():
    state = KeyboardState(layouts("us+de:2"), [], False)
    assert state.for_character("a") == [Key(30)]
    assert state.for_character("z") == [Key(ord("z"), is_keysym=True)]
    with pytest.raises(InputRefused, match="does not say which is active"):
        state.for_character("ä")
    with pytest.raises(InputRefused, match=r"U\+4E2D\) is not on the keyboard layout"):
        state.for_character("中")
    with pytest.raises(InputRefused, match="Caps Lock"):
        KeyboardState(state.possible, [], True).for_character("z")


def test_a_shortcut_on_a_russian_layout_takes_the_latin_key_but_text_does_not():
    russian, latin = layouts("ru+us:2")
    for state in (KeyboardState([russian], [latin], False), KeyboardState([russian, latin], [], False)):
        assert state.for_key("s") == [Key(31)]
        with pytest.raises(InputRefused):
            state.for_character("s")


def view(number, pid=5, visible=True, **more):
    box = {"x": 10, "y": 40, "width": 104, "height": 52}
    inside = {"x": 2, "y": 0, "width": 100, "height": 50}
    sizes = {"rect": box, "window_rect": inside, "deco_rect": {"height": 25}}
    return {
        "id": number,
        "pid": pid,
        "app_id": "org.xfce.mousepad",
        "name": None,
        "visible": visible,
        **sizes,
        **more,
    }


def test_sways_tree_becomes_a_stack():
    x11 = {"app_id": None, "pid": 9}
    floating = [
        view(4, pid=6),
        view(5),
        view(7, **x11, window_properties={"class": "Xterm", "transient_for": 77}),
    ]
    tiles = [view(2), {"id": 20, "nodes": [view(3, **x11, window=77, window_properties={"class": "Xterm"})]}]
    shown = {"id": 30, "nodes": tiles, "floating_nodes": floating, "focus": [20, 2]}
    stack = windows_in({"id": 1, "nodes": [{"id": 31, "floating_nodes": [view(6, 8, visible=False)]}, shown]})
    assert [(window.id, window.parent) for window in stack] == [
        (7, 3),
        (5, 2),
        (4, None),
        (3, None),
        (2, None),
        (6, None),
    ]
    assert [window.id for window in stack if window.kind == WindowKind.DIALOG] == [7, 5]
    assert (stack[1].app, stack[1].rect, stack[1].outer) == (
        "mousepad",
        Rect(12, 40, 100, 50),
        Rect(10, 15, 104, 77),
    )


@pytest.mark.parametrize("scale", [1, 1.5, 2])
def test_a_page_that_counts_in_pixels_is_placed_on_a_scaled_monitor(scale):
    window, view = Placement(1, 592, 15, anchored=False), Rect(602, 111, 596, 586)
    page = Placement(scale).to_desktop(Rect(10, 96, 596, 586))
    assert page_placement(window, page, view).to_desktop(page) == view


LAPTOP, WIDE, TWIN = Rect(0, 200, 1280, 800), Rect(1280, 0, 1920, 1080), Rect(3200, 0, 1920, 1080)


@pytest.mark.parametrize(
    ("facts", "monitors", "shown"),
    [
        ([{"position": [3200, 0], "size": [1920, 1080]}], [WIDE, TWIN], [TWIN]),
        ([{"position": [1280, 0]}], [WIDE, TWIN], [WIDE]),
        ([{"size": [1920, 1080]}, {"size": [1280, 800]}], [LAPTOP, WIDE], [WIDE, LAPTOP]),
        ([{"size": [3840, 1080]}], [WIDE, TWIN], [Rect(1280, 0, 3840, 1080)]),
        ([{"size": [0, 0]}], [WIDE], [WIDE]),
        ([{"size": [1920, 1080]}] * 2, [WIDE, TWIN], None),
        ([{"size": [640, 480]}], [WIDE], None),
        ([{}], [LAPTOP, WIDE], None),
    ],
)
def test_a_stream_without_a_position_is_placed_by_its_size_or_not_at_all(facts, monitors, shown):
    placed = place(list(enumerate(facts)), monitors)
    assert (placed and [stream.bounds for stream in placed]) == shown
