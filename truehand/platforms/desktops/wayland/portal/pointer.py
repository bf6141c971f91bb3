"""The pointer, through the portal. The video streams say where it really went."""

from __future__ import annotations

import math
from collections.abc import Sequence

from truehand.model.errors import InputRefused
from truehand.model.geometry import Point, Rect
from truehand.platforms.desktops.wayland.portal.quirks import Quirks
from truehand.platforms.desktops.wayland.portal.screencast import ScreenCast
from truehand.platforms.desktops.wayland.portal.session import Session

_ARRIVES = 1.0
_NEAR = 1.5


class PortalPointer:
    def __init__(self, session: Session, cast: ScreenCast, quirks: Quirks) -> None:
        self._session, self._cast, self._quirks = session, cast, quirks
        self._patience = _ARRIVES

    async def monitors(self) -> Sequence[Rect]:
        return [monitor.bounds for monitor in self._cast.layout.monitors]

    async def move(self, to: Point) -> None:
        def arrived() -> bool:
            cursor = self._cast.cursor()
            return cursor is not None and math.dist(cursor, (to.x, to.y)) <= _NEAR

        before = self._cast.cursor()
        for known in (before, None):
            await self._send(to, known)
            if await self._cast.until(arrived, self._patience):
                self._patience = _ARRIVES
                return
            if self._cast.cursor() is None:
                self._patience = 0.0  # A hidden pointer is not reported, and some desktops report none.
                if known is None:
                    return
        raise InputRefused(
            f"The pointer did not reach ({to.x}, {to.y}).",
            "Something holds it back, or someone is moving it.",
        )

    async def button(self, code: int, down: bool) -> None:
        await self._session.notify("PointerButton", "iu", code, int(down))

    async def notch(self, sideways: bool, step: int) -> None:
        await self._session.notify("PointerAxisDiscrete", "ui", int(sideways), step * self._quirks.notch)

    async def _send(self, to: Point, known: tuple[float, float] | None) -> None:
        pairs = zip(self._session.streams, self._cast.layout.monitors, strict=True)
        stream, monitor = next(pair for pair in pairs if pair[1].bounds.contains(to))
        bounds, scale = monitor.bounds, monitor.scale if self._quirks.in_pixels else 1.0
        x, y = (to.x - bounds.x) * scale, (to.y - bounds.y) * scale
        # The portal checks a place against the size in desktop units, so a relative move does the rest.
        within = min(x, bounds.width - 1.0), min(y, bounds.height - 1.0)
        if within == (x, y) or known is None:
            await self._session.notify("PointerMotionAbsolute", "udd", stream.node, *within)
            known = bounds.x + within[0] / scale, bounds.y + within[1] / scale
        if within != (x, y):
            await self._session.notify("PointerMotion", "dd", to.x + 0.25 - known[0], to.y + 0.25 - known[1])
