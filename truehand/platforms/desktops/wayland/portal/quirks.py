"""Where a desktop's portal departs from the specification."""

from __future__ import annotations

from dataclasses import dataclass

from truehand.platforms.desktops.wayland.wire import Wire


@dataclass(frozen=True, slots=True)
class Quirks:
    in_pixels: bool = False
    """The pointer's place is taken in pixels of the picture, not in the desktop's units."""
    notch: int = 1
    """How many discrete steps turn the wheel by one notch."""
    one_stream: bool = False
    """Ask for one stream, which then shows every monitor."""


GNOME = Quirks(in_pixels=True)
# KDE passes a step on as a distance. Before Plasma 6.6 it does not say which monitor a stream shows,
# and Plasma 5 moves the pointer within the last one, whichever is named.
KDE = Quirks(notch=15, one_stream=True)


def quirks_of(wire: Wire) -> Quirks:
    """The compositor is known by a protocol that only it offers."""
    if wire.offered("gtk_shell1"):
        return GNOME
    return KDE if wire.offered("org_kde_plasma_shell") else Quirks()
