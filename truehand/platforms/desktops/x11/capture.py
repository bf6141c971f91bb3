"""Frames from mss, grabbing only what X DAMAGE says was repainted."""

from __future__ import annotations

import asyncio
import os
import threading
from collections.abc import Awaitable, Callable, Iterator
from contextlib import suppress
from typing import cast

import cv2
import mss
import numpy as np
from Xlib import X
from Xlib.error import XError
from Xlib.ext import damage

from truehand.model.frame import TILE, Frame, Pixels, window_on
from truehand.model.geometry import PixelBox
from truehand.platforms.desktops.x11.address import Address
from truehand.platforms.desktops.x11.connection import XEvent
from truehand.platforms.desktops.x11.damage import Blink, add_box
from truehand.platforms.desktops.x11.link import Link
from truehand.platforms.desktops.x11.monitors import read_layout

HEARTBEAT = 4.0
"""Seconds of silence after which the server is asked whether it lives, and a caret's blink is reported."""
_POLL = 0.1
_GRAB_ERRORS = (mss.ScreenShotError, AssertionError, XError)  # mss asserts when the server dies under it.
_environment_lock = threading.Lock()


class X11Capture:
    def __init__(
        self, link: Link, stirred: asyncio.Event, obstacle: Callable[[], Awaitable[str | None]]
    ) -> None:
        self._link = link
        self._stirred = stirred
        self._obstacle = obstacle
        self._grabber: mss.MSS | None = None
        self._damage: int | None = None
        self._frame: Frame | None = None
        self._boxes: list[PixelBox] = []
        self._blink = Blink()
        self._announced = False
        link.on_end = self._drop_grabber
        link.server.on_loss.append(stirred.set)

    async def start(self) -> None:
        await self._link.call(self._subscribe)

    async def frame(self) -> Frame:
        self._stirred.clear()
        try:
            return await self._link.call(self._capture, self._link.server.loop.time())
        except asyncio.CancelledError:
            self._stirred.set()  # The caller never saw whatever it was woken for.
            raise

    async def changed(self) -> None:
        while not self._stirred.is_set():
            with suppress(TimeoutError):
                async with asyncio.timeout(_POLL if self._damage is None else HEARTBEAT):
                    await self._stirred.wait()
            if self._damage is None or self._boxes:
                break
            if not self._stirred.is_set():
                await self._link.call(self._link.x.sync)
        self._link.server.check()

    async def obstacle(self) -> str | None:
        return await self._obstacle()

    def _subscribe(self) -> None:
        x = self._link.x
        self._link.on_events = self._note
        x.root.change_attributes(event_mask=X.StructureNotifyMask)  # RandR reports every change this way too.
        if x.has_extension("DAMAGE"):
            x.damage_query_version()
            self._damage = x.root.damage_create(damage.DamageReportDeltaRectangles)
        x.sync()

    def _note(self, events: list[XEvent]) -> None:
        for event in events:
            if event.type == X.ConfigureNotify:
                self._frame = None
            elif event.type == getattr(self._link.x.extension_event, "DamageNotify", None):
                box = PixelBox(event.area.x, event.area.y, event.area.width, event.area.height)
                add_box(self._boxes, box)
                # The server stays silent about this box until the next frame, so further blinks are free.
                if self._blink.explains(box):
                    continue
            else:
                continue
            if not self._announced:
                self._announced = True
                self._link.server.soon(self._stirred.set)

    def _capture(self, time: float) -> Frame:
        for _ in range(3):  # A grab fails if the screen shrank a moment ago.
            boxes = self._take_damage()
            try:
                self._frame = self._patch(self._frame, boxes, time) if self._frame else self._whole(time)
                return self._frame
            except _GRAB_ERRORS as error:
                self._frame, cause = None, error
        raise ConnectionError(f"its screen cannot be captured ({cause})")

    def _take_damage(self) -> list[PixelBox]:
        x = self._link.x
        first = x.display.request_serial
        if self._damage is not None:
            x.damage_subtract(self._damage)
        x.sync()
        # What was repainted after the subtraction is not reported again, so keep it for the next frame.
        earlier: list[XEvent] = []
        later: list[XEvent] = []
        for event in x.events():
            (later if (event.sequence_number - first) % 0x10000 < 2 else earlier).append(event)
        self._announced = True
        self._note(earlier)
        boxes, self._boxes, self._announced = self._boxes, [], False
        self._note(later)
        return boxes

    def _whole(self, time: float) -> Frame:
        self._drop_grabber()  # Its shared memory has the old screen's size.
        try:
            self._grabber = _open_grabber(self._link.server.address)
        except mss.ScreenShotError as error:
            # TigerVNC lists its depth twice, and mss looks for the visual under the first only.
            if "visual not found" not in str(error):
                raise
        layout = read_layout(self._link.x)
        return Frame.of(_colours(self._grab(layout.canvas)), layout, time)

    def _patch(self, before: Frame, boxes: list[PixelBox], time: float) -> Frame:
        boxes = [before.box] if self._damage is None else [box.clip(before.box) for box in boxes]
        after = before.patched((band for box in boxes if box.area for band in self._bands(box)), time)
        if boxes:
            self._blink.learn(boxes, before, after)
        return after

    def _bands(self, box: PixelBox) -> Iterator[tuple[PixelBox, Pixels]]:
        """A row of tiles at a time stays in the processor's cache until it has been cut up."""
        padded = self._grab(box)
        for top in range(box.y // TILE * TILE, box.bottom, TILE):
            band = PixelBox(box.x, top, box.width, TILE).clip(box)
            yield band, _colours(window_on(padded, box, band))

    def _grab(self, box: PixelBox) -> Pixels:
        if self._grabber:
            raw = self._grabber.grab((box.x, box.y, box.right, box.bottom)).raw
        else:
            raw = self._link.x.root.get_image(*box.as_tuple(), X.ZPixmap, 0xFFFFFFFF).data
        return np.frombuffer(raw, np.uint8).reshape(box.height, box.width, 4)

    def _drop_grabber(self) -> None:
        grabber, self._grabber = self._grabber, None
        if grabber:
            with suppress(*_GRAB_ERRORS):
                grabber.close()


def _colours(padded: Pixels) -> Pixels:
    return cast(Pixels, cv2.cvtColor(padded, cv2.COLOR_BGRA2BGR))


def _open_grabber(address: Address) -> mss.MSS:
    """libxcb finds its cookie only through the C environment, which is borrowed for the handshake."""
    usual = os.environ.get("XAUTHORITY")
    if Address.of({**os.environ, "DISPLAY": str(address)}) == address:
        return mss.MSS(display=str(address))
    with _environment_lock:
        os.putenv("XAUTHORITY", address.authority)
        try:
            return mss.MSS(display=str(address))
        finally:
            if usual is None:
                os.unsetenv("XAUTHORITY")
            else:
                os.putenv("XAUTHORITY", usual)
