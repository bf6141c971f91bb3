"""What macOS must allow. Without it, it shows only the wallpaper and drops input, and reports no error."""

from __future__ import annotations

import os
import sys

from truehand.model.checks import Check, Level
from truehand.model.errors import DisplayUnavailable
from truehand.platforms.desktops.macos.frameworks import Mac

_PROMPT = "AXTrustedCheckOptionPrompt"
_WITHOUT: dict[str, tuple[Level, str]] = {
    "Screen Recording": ("problem", "no window can be seen"),
    "Accessibility": ("problem", "no input can be sent"),
    "Input Monitoring": ("warning", "there is no stop hotkey"),
}


def checks(mac: Mac) -> list[Check]:
    return [_check(name, granted) for name, granted in _granted(mac).items()]


def ask(mac: Mac) -> None:
    """Only a request shows a prompt and lists the program in System Settings.

    Each is made once, because the daemon tries to open the desktop every second.
    """
    quartz, services = mac.quartz, mac.services
    requests = {
        "Screen Recording": quartz.CGRequestScreenCaptureAccess,
        "Accessibility": lambda: services.AXIsProcessTrustedWithOptions({_PROMPT: True}),
        "Input Monitoring": quartz.CGRequestListenEventAccess,
    }
    for name, granted in _granted(mac).items():
        if not granted and name not in mac.asked:
            mac.asked.add(name)
            requests[name]()


def require(mac: Mac) -> None:
    if missing := [check for check in checks(mac) if check.level == "problem"]:
        raise DisplayUnavailable(" ".join(check.message for check in missing), missing[0].suggestion)


def _granted(mac: Mac) -> dict[str, bool]:
    """None of these calls shows a prompt."""
    return {
        "Screen Recording": mac.quartz.CGPreflightScreenCaptureAccess(),
        "Accessibility": mac.services.AXIsProcessTrusted(),
        "Input Monitoring": mac.quartz.CGPreflightListenEventAccess(),
    }


def _check(name: str, granted: bool) -> Check:
    level, without = _WITHOUT[name]
    if granted:
        return Check("permission", "ok", f"{name} is allowed.")
    return Check(
        "permission",
        level,
        f"The {name} permission is missing, so {without}.",
        f"In System Settings > Privacy & Security > {name}, allow the terminal that runs Truehand, or for"
        f" the service {os.path.realpath(sys.executable)}. Then start it again.",
    )
