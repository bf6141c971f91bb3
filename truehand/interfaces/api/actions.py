"""The steps as methods, written once for both desks: `R` is an outcome, or what is awaited for one."""

from __future__ import annotations

import os
from abc import ABC, abstractmethod
from collections.abc import Mapping, Sequence
from datetime import timedelta
from typing import Any, Generic, Literal, TypedDict, TypeVar, Unpack

from truehand.interfaces.api.screen import Element

R = TypeVar("R")
Target = str | Element | Mapping[str, Any]
Condition = str | Mapping[str, Any]
Duration = float | str | timedelta
Value = str | Mapping[Literal["secret"], str]
PathName = str | os.PathLike[str]


class Options(TypedDict, total=False):
    """A step's shared keys, then those of the call."""

    expect: Condition
    fail_if: Condition
    skip_if: Condition
    window: str
    timeout: Duration
    hold: Duration
    retries: int
    repeatable: bool
    irreversible: bool
    approved: bool
    on_doubt: Literal["refuse", "ask"]
    pace: Literal["fast", "human"]

    key: str
    dry_run: bool
    check: bool


class Actions(ABC, Generic[R]):
    @abstractmethod
    def do(
        self,
        *steps: Mapping[str, Any],
        window: str | None = None,
        timeout: Duration | None = None,
        strict: bool = False,
        key: str | None = None,
        dry_run: bool = False,
        check: bool | None = None,
    ) -> R:
        """Steps as a configuration has them, as one run: a later `expect` proves the input before it."""

    def click(self, target: Target, *, modifiers: Sequence[str] = (), **options: Unpack[Options]) -> R:
        return self._step({"click": target, "modifiers": modifiers}, options)

    def double_click(self, target: Target, *, modifiers: Sequence[str] = (), **options: Unpack[Options]) -> R:
        return self._step({"double_click": target, "modifiers": modifiers or None}, options)

    def right_click(self, target: Target, *, modifiers: Sequence[str] = (), **options: Unpack[Options]) -> R:
        return self._step({"right_click": target, "modifiers": modifiers or None}, options)

    def hover(self, target: Target, **options: Unpack[Options]) -> R:
        return self._step({"hover": target}, options)

    def drag(self, target: Target, to: Target, **options: Unpack[Options]) -> R:
        return self._step({"drag": target, "to": to}, options)

    def scroll(
        self,
        direction: Literal["up", "down", "left", "right"] = "down",
        *,
        over: Target | None = None,
        amount: int | None = None,
        until: Condition | None = None,
        **options: Unpack[Options],
    ) -> R:
        return self._step({"scroll": direction, "over": over, "amount": amount, "until": until}, options)

    def type(self, text: Value, into: Target | None = None, **options: Unpack[Options]) -> R:
        """Replace a field's value, or with no `into` type at the caret."""
        return self._step({"type": text, "into": into}, options)

    def press(self, *chords: str, **options: Unpack[Options]) -> R:
        return self._step({"press": chords}, options)

    def check(self, target: Target, to: bool = True, **options: Unpack[Options]) -> R:
        return self._step({"check": target, "to": to}, options)

    def select(
        self, option: Target | Sequence[Target], from_: Target | None = None, **options: Unpack[Options]
    ) -> R:
        return self._step({"select": option, "from": from_}, options)

    def menu(self, *path: Target, **options: Unpack[Options]) -> R:
        """`menu("File > Save")`, or `menu("File", "Save")`."""
        return self._step({"menu": path[0] if len(path) == 1 else path}, options)

    def choose_file(self, file: PathName, from_: Target | None = None, **keys: Any) -> R:
        return self._step({"choose_file": file, "from": from_}, keys)

    def fill(self, fields: Mapping[str, Value] | PathName, **options: Any) -> R:
        return self._step({"fill": fields}, options)

    def wait(self, condition: Condition, **options: Unpack[Options]) -> R:
        return self._step({"wait": condition}, options)

    def launch(self, *arguments: PathName, new: bool = False, **options: Unpack[Options]) -> R:
        return self._step({"launch": arguments, "new": new}, options)

    def focus(self, name: str, **options: Unpack[Options]) -> R:
        return self._step({"focus": name}, options)

    def close(self, name: str, **options: Unpack[Options]) -> R:
        """Close the window of that name. The connection ends with its `with` block."""
        return self._step({"close": name}, options)

    def archive(self, folder: PathName, to: PathName | None = None, **keys: Any) -> R:
        return self._step({"archive": folder, "to": to}, keys)

    def extract(self, table: Target, as_: str = "value", **keys: Any) -> R:
        """The outcome's `variables` have the whole table's rows, as JSON text."""
        return self._step({"extract": table, "as": as_}, keys)

    def load(self, file: PathName, as_: str = "value", **keys: Any) -> R:
        """The outcome's `variables` have its text or rows, and each of its labels."""
        return self._step({"load": file, "as": as_}, keys)

    def write(self, file: PathName, *rows: Mapping[str, object], **keys: Any) -> R:
        """Add rows to an xlsx, CSV or JSON file."""
        texts = [{name: "" if value is None else str(value) for name, value in row.items()} for row in rows]
        return self._step({"write": file, "rows": texts}, keys)

    def _step(self, own: Mapping[str, Any], options: Mapping[str, Any]) -> R:
        keys = dict(options)
        call = {name: keys.pop(name) for name in ("key", "dry_run", "check") if name in keys}
        return self.do({name: value for name, value in {**own, **keys}.items() if value is not None}, **call)
