"""Plays a scene's rules and keeps the log. `page.js` does the same in the browser."""

from __future__ import annotations

import json
import os
import re
import time
from abc import ABC, abstractmethod
from collections import Counter
from collections.abc import Callable
from pathlib import Path
from typing import Any

Json = dict[str, Any]
WINDOWS = ("window", "dialog", "notice", "splash")
INPUTS = ("entry", "editor", "check", "select")
PROPERTIES = ("box", "text", "bg", "value", "enabled", "visible", "focused")
DRAIN_MS = 40  # input that is still on its way when a scene closes belongs in its log


class Player(ABC):
    def __init__(self) -> None:
        self.scene: Json = {"rules": []}
        self.specs: dict[str, Json] = {}
        self._counts: Counter[str] = Counter()
        self._unread = b""

    @abstractmethod
    def create(self, spec: Json) -> None: ...

    @abstractmethod
    def apply(self, name: str, key: str, value: Any) -> None: ...

    @abstractmethod
    def value(self, name: str) -> str | bool: ...

    @abstractmethod
    def origin(self, name: str) -> tuple[int, int] | None:
        """Where a window's content is on the screen, or None until it has been painted."""

    @abstractmethod
    def clear(self) -> None: ...

    @abstractmethod
    def later(self, milliseconds: int, action: Callable[[], None]) -> None: ...

    def read_commands(self) -> None:
        data = os.read(0, 1 << 20)
        if not data:
            os._exit(0)
        *lines, self._unread = (self._unread + data).split(b"\n")
        for line in lines:
            match json.loads(line):
                case {"show": scene}:
                    self._show(scene)
                case {"hear": cue}:
                    self._cue(cue)
                case {"locate": name}:
                    self.log("located", origin=self.origin(name))
                case {"close": _}:
                    self.later(DRAIN_MS, self._close)

    def log(self, event: str, name: str = "", **details: Any) -> None:
        print(json.dumps({"event": event, "id": name, "at": time.time(), **details}), flush=True)
        self._cue(f"{event}:{name}" if name else event)

    def edited(self, name: str) -> None:
        self._rewrite(name, "rewrite")
        self.log("input", name, value=self.value(name))

    def commit(self, name: str) -> None:
        self._rewrite(name, "commit")

    def keyed(self, name: str, key: str) -> None:
        self.log("key", name, key=key)
        if key in ("Return", "\r"):
            self.commit(name)
            self.log("return", name)
        elif key in ("Escape", "\x1b"):
            self.log("escape")

    def asked_to_close(self, name: str) -> None:
        self.log("press", name)
        self.log("close", name)

    def _rewrite(self, name: str, when: str) -> None:
        if rewrite := self.specs.get(name, {}).get(when):
            typed = str(self.value(name))
            if (kept := re.sub(rewrite[0], rewrite[1], typed)) != typed:
                self.apply(name, "value", kept)

    def _show(self, scene: Json) -> None:
        self.scene, self._counts = scene, Counter()
        self.specs = {spec["id"]: spec for spec in scene["widgets"]}
        for spec in self.specs.values():
            self.create(spec)
        # Windows come last, so that each is mapped with its content in place.
        for spec in sorted(self.specs.values(), key=lambda spec: spec["type"] in WINDOWS):
            for key in PROPERTIES:
                if key in spec:
                    self.apply(spec["id"], key, spec[key])
            if spec["type"] in WINDOWS and spec["visible"]:
                self._await_paint(spec["id"])
        self.log("shown")

    def _await_paint(self, name: str) -> None:
        while self.origin(name) is None:
            time.sleep(0.005)

    def _close(self) -> None:
        self.scene = {"rules": []}
        for spec in self.specs.values():
            spec.pop("commit", None)  # a field loses the focus as it is destroyed
        self.clear()
        self.log("closed")

    def _cue(self, cue: str) -> None:
        self._counts[cue] += 1
        count = self._counts[cue]
        for rule in self.scene["rules"]:
            if rule["on"] == cue and count in rule.get("nth", [count]):
                self._arm(rule, rule.get("after", 0))

    def _arm(self, rule: Json, delay: int) -> None:
        scene, cancels = self.scene, self._counts[rule.get("unless", "")]

        def fire() -> None:
            if self.scene is scene and self._counts[rule.get("unless", "")] == cancels:
                self._perform(rule)

        if delay:
            self.later(delay, fire)
        else:
            fire()

    def _perform(self, rule: Json) -> None:
        time.sleep(rule.get("freeze", 0) / 1000)
        if "append" in rule:
            with Path(rule["append"][0]).open("a") as file:
                file.write(rule["append"][1])
        if "log" in rule:
            inputs = [name for name, spec in self.specs.items() if spec["type"] in INPUTS]
            self.log(rule["log"], values={name: self.value(name) for name in inputs} | rule.get("values", {}))
        for name, changes in rule.get("set", {}).items():
            for key, value in changes.items():
                self.apply(name, key, value)
        if "exit" in rule:
            os._exit(rule["exit"])
        if "every" in rule:
            self._arm(rule, rule["every"])
