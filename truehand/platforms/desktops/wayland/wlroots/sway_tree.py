"""Reads sway's tree of containers as a stack of windows."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import dataclass, replace
from typing import Any

from truehand.model.geometry import Rect
from truehand.model.screen import Window, WindowKind

Container = dict[str, Any]

_KINDS = {"dialog": WindowKind.DIALOG, "notification": WindowKind.NOTIFICATION, "splash": WindowKind.SPLASH}


@dataclass(frozen=True, slots=True)
class _View:
    container: Container
    floating: bool


def windows_in(tree: Container) -> tuple[Window, ...]:
    views = list(_views(tree, floating=False))
    windows = [replace(_window(view.container), **_kinship(view, views)) for view in views]
    ranks = {view.container["id"]: not view.floating for view in views}
    return tuple(sorted(windows, key=lambda window: (not window.visible, ranks[window.id])))


def _views(container: Container, floating: bool) -> Iterator[_View]:
    """The last floating container is on top. Tiles do not overlap, so the last one focused comes first."""
    if "pid" in container or "app_id" in container:
        yield _View(container, floating)
    for child in reversed(container.get("floating_nodes") or ()):
        yield from _views(child, floating=True)
    recency = {child: place for place, child in enumerate(container.get("focus") or ())}
    for child in sorted(container.get("nodes") or (), key=lambda c: recency.get(c["id"], len(recency))):
        yield from _views(child, floating)


def _window(container: Container) -> Window:
    frame = _rect(container["rect"])
    title_bar = 0 if container.get("fullscreen_mode") else container["deco_rect"]["height"]
    app = container.get("app_id") or container.get("window_properties", {}).get("class") or ""
    pid = container.get("pid") or None
    return Window(
        id=container["id"],
        title=container.get("name") or "",
        app=app.rpartition(".")[2] if app.count(".") > 1 else app,  # org.gnome.Nautilus is Nautilus.
        client=pid or -container["id"],
        rect=_rect(container["window_rect"]).moved(frame.x, frame.y),
        outer=Rect.from_edges(frame.x, frame.y - title_bar, frame.right, frame.bottom),
        pid=pid,
        focused=bool(container.get("focused")),
        visible=bool(container.get("visible")),
        covers_listed=False,
    )


def _kinship(view: _View, views: list[_View]) -> dict[str, Any]:
    """sway names the owners only of X11 dialogs. It floats the others' over their program's older tile."""
    container = view.container
    if properties := container.get("window_properties"):
        owner = properties.get("transient_for")
        parent = next(
            (v.container["id"] for v in views if owner and v.container.get("window") == owner), None
        )
        usual = WindowKind.NORMAL if parent is None else WindowKind.DIALOG
        return {"parent": parent, "kind": _KINDS.get(properties.get("window_type"), usual)}
    if not view.floating or not container.get("pid"):
        return {}
    tiles = [v.container for v in views if not v.floating and v.container.get("pid") == container["pid"]]
    older = [tile["id"] for tile in tiles if tile["id"] < container["id"] and tile.get("visible")]
    return {"parent": older[0], "kind": WindowKind.DIALOG} if older else {}


def _rect(box: dict[str, int]) -> Rect:
    return Rect(box["x"], box["y"], box["width"], box["height"])
