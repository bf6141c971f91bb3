"""Quartz, the Accessibility API and PyAutoGUI as their documentation describes them. It is not a Mac."""

import itertools
import os
import time
from contextlib import nullcontext
from dataclasses import dataclass, field
from types import SimpleNamespace

import numpy as np

from truehand.model.geometry import Point, Rect
from truehand.platforms.desktops.macos.frameworks import Mac

PID = os.getppid()
AMERICAN = {0x00: "a", 0x01: "s", 0x06: "z", 0x08: "c", 0x0C: "q", 0x12: "1"}
SHIFT, CONTROL, OPTION, COMMAND = (1 << bit for bit in range(17, 21))
_numbers = itertools.count(100)


class Control:
    def __init__(self, role, rect=None, children=(), **attributes):
        self.rect, self.closed = rect, False
        self.attributes = {"AXRole": role, "AXChildren": list(children)}
        self.attributes |= {f"AX{name}": value for name, value in attributes.items()}
        for child in children:
            child.attributes["AXParent"] = self


@dataclass(eq=False)
class Pane:
    title: str
    rect: Rect
    element: Control | None = None
    level: int = 0
    pid: int = PID
    colour: tuple = (255, 255, 255)
    text: str = ""
    showing: bool = True
    number: int = field(default_factory=lambda: next(_numbers))


class Model:
    """One object plays every framework, as their names do not clash."""

    kCGWindowListOptionOnScreenOnly, kCGWindowListExcludeDesktopElements, kCGNullWindowID = 1, 16, 0
    kCGHIDEventTap, kCGSessionEventTap, kCGHeadInsertEventTap, kCGEventTapOptionListenOnly = 0, 1, 0, 1
    kCGMouseEventClickState, kCGMouseEventButtonNumber, kCGEventSourceUnixProcessID = 1, 3, 41
    kCGKeyboardEventAutorepeat, kCGKeyboardEventKeycode = 8, 9
    kCGScrollWheelEventDeltaAxis1, kCGScrollWheelEventDeltaAxis2 = 11, 12
    kCGScrollEventUnitLine, kCGEventSourceStatePrivate, kCFRunLoopDefaultMode = 1, -1, "default"

    def __init__(self):
        self.displays, self.scale = [Rect(0, 0, 640, 480)], 2
        self.session = {"kCGSSessionOnConsoleKey": True}
        self.caret, self.idle_for = None, 60.0
        self.allowed = {"Screen Recording", "Accessibility", "Input Monitoring"}
        self.layout, self.panes, self.posted = dict(AMERICAN), [], []
        self.pointer, self.focused, self.busy = (0, 0), None, False
        self.prompts = []
        self._tap = None
        self.mac = Mac(self, self, self, self._grab, nullcontext)

    def open(self, title, rect, *children, **attributes):
        button = Control("AXButton")
        element = Control("AXWindow", rect, children, Title=title, CloseButton=button, **attributes)
        button.attributes["AXParent"] = element
        self.focused = Pane(title, rect, element)
        self.panes.insert(0, self.focused)
        return self.focused

    def pane(self, number):
        return next(pane for pane in self.panes if pane.number == number)

    def happen(self, kind, fields=(), *, flags=0, text="", at=None):
        """An event from the hardware."""
        event = self._event(kind, dict(fields), at, text)
        event.flags, event.fields[self.kCGEventSourceUnixProcessID] = flags, 0
        self.CGEventPost(0, event)

    def _grab(self, area):
        pixels, scale = (
            np.full((area.height * self.scale, area.width * self.scale, 3), 90, np.uint8),
            self.scale,
        )
        for pane in reversed([pane for pane in self.panes if pane.showing]):
            box = pane.rect.clip(area).moved(-area.x, -area.y)
            pixels[box.y * scale : box.bottom * scale, box.x * scale : box.right * scale] = pane.colour
        return pixels

    # PyAutoGUI

    def position(self):
        return self.pointer

    def moveTo(self, x, y):
        self.CGEventPost(0, self._event(5, {}, (x, y)))

    # Quartz

    def CGPreflightScreenCaptureAccess(self):
        return "Screen Recording" in self.allowed

    def CGPreflightListenEventAccess(self):
        return "Input Monitoring" in self.allowed

    def CGRequestScreenCaptureAccess(self):
        self.prompts.append("Screen Recording")

    def CGRequestListenEventAccess(self):
        self.prompts.append("Input Monitoring")

    def CGSessionCopyCurrentDictionary(self):
        return self.session

    def CGGetActiveDisplayList(self, most, _numbers, _count):
        return 0, tuple(range(len(self.displays))), len(self.displays)

    def CGDisplayBounds(self, number):
        x, y, width, height = map(float, self.displays[number].as_tuple())
        return SimpleNamespace(origin=(x, y), size=(width, height))

    def CGWindowListCopyWindowInfo(self, options, relative_to):
        return [
            {
                "kCGWindowNumber": pane.number,
                "kCGWindowName": pane.title,
                "kCGWindowOwnerName": "Pad",
                "kCGWindowOwnerPID": pane.pid,
                "kCGWindowLayer": pane.level,
                "kCGWindowBounds": dict(
                    zip(("X", "Y", "Width", "Height"), pane.rect.as_tuple(), strict=True)
                ),
            }
            for pane in self.panes
            if pane.showing
        ]

    def _event(self, kind, fields, at=None, text=""):
        fields[self.kCGEventSourceUnixProcessID] = os.getpid()
        # A new event takes on the keys that are held, here Caps Lock and Shift.
        return SimpleNamespace(kind=kind, fields=fields, at=at or self.pointer, text=text, flags=3 << 16)

    def CGEventCreateMouseEvent(self, source, kind, at, button):
        return self._event(kind, {self.kCGMouseEventButtonNumber: button}, at)

    def CGEventCreateKeyboardEvent(self, source, code, down):
        kind = 12 if 0x36 <= code <= 0x3E else 10 if down else 11
        text = {0x24: "\r", 0x30: "\t"}.get(code) or self.layout.get(code, "")
        event = self._event(kind, {self.kCGKeyboardEventKeycode: code}, text=text)
        event.down = down
        return event

    def CGEventCreateScrollWheelEvent(self, source, unit, count, up, left):
        return self._event(
            22, {self.kCGScrollWheelEventDeltaAxis1: up, self.kCGScrollWheelEventDeltaAxis2: left}
        )

    def CGEventKeyboardSetUnicodeString(self, event, length, text):
        event.text = text.encode("utf-16-le")[: 2 * length].decode("utf-16-le")

    def CGEventKeyboardGetUnicodeString(self, event, most, _length, _text):
        return len(event.text), event.text

    def CGEventSetFlags(self, event, flags):
        event.flags = flags

    def CGEventGetFlags(self, event):
        return event.flags

    def CGEventGetLocation(self, event):
        return event.at

    def CGEventSetIntegerValueField(self, event, name, value):
        event.fields[name] = value

    def CGEventGetIntegerValueField(self, event, name):
        return event.fields.get(name, 0)

    def CGEventPost(self, place, event):
        self.posted.append(event)
        self.pointer = event.at
        if event.kind == 10 and not event.flags and self.focused:
            self.focused.text += event.text.replace("\r", "\n")
        if self._tap and self._tap[0] >> event.kind & 1:
            self._tap[1](None, event.kind, event, None)

    def CGEventTapCreate(self, place, order, options, mask, callback, data):
        self._tap = (mask, callback)
        return self._tap

    def CFRunLoopRunInMode(self, mode, seconds, once):
        time.sleep(0.01)

    def _nothing(self, *_):
        return None

    CGMainDisplayID = CGDisplayIsAsleep = CGEventSourceCreate = AXUIElementSetMessagingTimeout = _nothing
    CFMachPortCreateRunLoopSource = CFRunLoopAddSource = CFRunLoopGetCurrent = CFMachPortInvalidate = _nothing

    # The Accessibility API

    def AXIsProcessTrusted(self):
        return "Accessibility" in self.allowed

    def AXIsProcessTrustedWithOptions(self, options):
        if options.get("AXTrustedCheckOptionPrompt"):
            self.prompts.append("Accessibility")

    def AXUIElementCreateSystemWide(self):
        return "system"

    def AXUIElementCreateApplication(self, pid):
        return pid

    def AXUIElementGetPid(self, element, _pid):
        return 0, element

    def AXValueGetValue(self, value, kind, _out):
        return (True, value[1]) if value[0] == kind else (False, None)

    def AXUIElementCopyAttributeValue(self, element, name, _value):
        if element == "system":
            known = {"AXFocusedApplication": self.focused and self.focused.pid}
        elif self.busy:
            return -25204, None
        elif isinstance(element, int):
            tops = [
                p.element for p in self.panes if p.element and p.element.attributes["AXRole"] == "AXWindow"
            ]
            known = {
                "AXFocusedUIElement": self.caret,
                "AXWindows": tops,
                "AXFocusedWindow": self.focused and self.focused.element,
            }
        elif element.closed:
            return -25202, None
        else:
            box = element.rect and element.rect.as_tuple()
            known = element.attributes | ({"AXPosition": (1, box[:2]), "AXSize": (2, box[2:])} if box else {})
        return (-25212, None) if known.get(name) is None else (0, known[name])

    def AXUIElementCopyParameterizedAttributeValue(self, table, name, place, _value):
        assert name == "AXCellForColumnAndRow"
        column, row = place
        rows = table.attributes["AXChildren"]
        return (0, rows[row].attributes["AXChildren"][column]) if row < len(rows) else (-25212, None)

    def CGEventSourceSecondsSinceLastEventType(self, _state, _kind):
        return self.idle_for

    def AXUIElementCopyElementAtPosition(self, program, x, y, _found):
        found, among = None, [pane.element for pane in reversed(self.panes) if pane.element]
        while hits := [each for each in among if each.rect and each.rect.contains(Point(x, y))]:
            found, among = hits[-1], hits[-1].attributes["AXChildren"]
        return (0, found) if found else (-25212, None)

    def AXUIElementSetAttributeValue(self, element, name, value):
        for pane in (pane for pane in self.panes if pane.element is element):
            if name == "AXMinimized":
                pane.showing = not value
            elif name == "AXMain":
                self.focused = pane

    def AXUIElementPerformAction(self, element, action):
        self.panes.sort(key=lambda pane: not (action == "AXRaise" and pane.element is element))
        for pane in [
            p for p in self.panes if p.element and p.element.attributes.get("AXCloseButton") is element
        ]:
            pane.element.closed = True
            self.panes.remove(pane)
            self.focused = next(iter(self.panes), None)
        return -25204 if self.busy else 0
