"""What looks like a popup, and which of its choices do no harm."""

from __future__ import annotations

from collections.abc import Iterable

from truehand.model.geometry import Rect
from truehand.model.screen import Window, WindowKind
from truehand.policies.labels import has_part, same_label

HARMLESS = (
    *("Later", "Not now", "Remind me later", "Maybe later", "Ask me later", "No thanks", "No, thanks"),
    *("稍后", "稍后提醒", "稍后提醒我", "稍后再说", "以后再说", "暂不", "下次再说"),
    *("稍後", "稍後提醒", "稍後提醒我", "稍後再說", "以後再說", "暫不", "下次再說"),
)
_DIALOG_WORDS = (
    *HARMLESS,
    *(
        "OK",
        "Cancel",
        "Yes",
        "No",
        "Close",
        "Allow",
        "Deny",
        "Retry",
        "Ignore",
        "Dismiss",
        "Got it",
        "Accept",
    ),
    *("确定", "确认", "取消", "是", "否", "关闭", "允许", "拒绝", "重试", "忽略", "知道了", "我知道了"),
    *("確定", "確認", "關閉", "允許", "拒絕", "重試"),
)
MOST_LINES = 12
"""A window with more text than this is a program, not a message."""


def is_dialog(window: Window) -> bool:
    return window.kind in (WindowKind.DIALOG, WindowKind.NOTIFICATION) or (
        window.kind == WindowKind.NORMAL and window.parent is not None
    )


def is_own_notice(window: Window, lines: Iterable[str]) -> bool:
    """Truehand's notifications quote the screen, and have an Approve button that only a person may press."""
    return window.kind == WindowKind.NOTIFICATION and any(has_part(text, "Truehand") for text in lines)


def is_small(window: Window, desktop: Rect) -> bool:
    return window.rect.area <= max(desktop.area // 6, 640 * 400)


def may_be_popup(window: Window, desktop: Rect) -> bool:
    """Judged without reading it, so that these windows can be read first."""
    plain = window.kind in (WindowKind.NORMAL, WindowKind.MENU, WindowKind.SPLASH)
    return window.visible and (is_dialog(window) or (plain and is_small(window, desktop)))


def reads_like_dialog(lines: Iterable[str]) -> bool:
    texts = list(lines)
    return len(texts) <= MOST_LINES and any(
        same_label(text, word) for text in texts for word in _DIALOG_WORDS
    )


def harmless_choice(lines: Iterable[str]) -> str | None:
    return next((text for text in lines if any(same_label(text, word) for word in HARMLESS)), None)
