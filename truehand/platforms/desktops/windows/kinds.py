"""What a top-level window is, going by its class and styles. Windows has no word for it."""

from __future__ import annotations

from truehand.model.screen import WindowKind

POPUP, CAPTION, SYSTEM_MENU, SIZABLE, MINIMISE_BOX = 0x80000000, 0xC00000, 0x80000, 0x40000, 0x20000
TOPMOST, CLICK_THROUGH, TOOL, IN_TASKBAR, LAYERED, NO_ACTIVATE = 0x8, 0x20, 0x80, 0x40000, 0x80000, 0x8000000

SHELL_SURFACE = "Windows.UI.Core.CoreWindow"
"""The Start menu, search and notifications; and, inside an `APP_FRAME`, a packaged app's own window."""
APP_FRAME = "ApplicationFrameWindow"
"""One process, ApplicationFrameHost, draws this frame for every packaged (UWP) app."""
POPUP_MENU, _DIALOG = "#32768", "#32770"
_BY_CLASS = {
    **dict.fromkeys((POPUP_MENU, "ComboLBox", "Xaml_WindowedPopupClass"), WindowKind.MENU),
    **dict.fromkeys(("Shell_TrayWnd", "Shell_SecondaryTrayWnd"), WindowKind.DOCK),
    **dict.fromkeys(("Progman", "WorkerW"), WindowKind.DESKTOP),
}


def kind_of(class_name: str, style: int, extended: int, *, owned: bool, modal: bool) -> WindowKind:
    """`owned` counts only an owner that shows: many toolkits give every window a hidden one."""
    if known := _BY_CLASS.get(class_name):
        return known
    if "tooltip" in class_name.lower():
        return WindowKind.TOOLTIP
    if class_name == SHELL_SURFACE and extended & TOPMOST:
        return WindowKind.NOTIFICATION
    framed = is_framed(style)
    fleeting = owned or extended & (TOOL | NO_ACTIVATE)
    if style & POPUP and fleeting and not (framed or modal or extended & IN_TASKBAR or class_name == _DIALOG):
        return WindowKind.MENU
    if owned or (class_name == _DIALOG and not style & MINIMISE_BOX):
        return WindowKind.DIALOG
    return WindowKind.NORMAL


def is_framed(style: int) -> bool:
    return style & CAPTION == CAPTION or bool(style & (SYSTEM_MENU | SIZABLE))


def hides_nothing(class_name: str, extended: int, opacity: int | None) -> bool:
    """Shadows, and the glass that screen recorders and graphics drivers lay over everything."""
    glass = extended & LAYERED and extended & CLICK_THROUGH and "tooltip" not in class_name.lower()
    return bool(glass) or opacity == 0 or class_name in ("SysShadow", "MSO_BORDEREFFECT_WINDOW_CLASS")
