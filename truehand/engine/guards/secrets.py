"""Secrets by name, from the environment or the keyring."""

from __future__ import annotations

import asyncio
import contextlib
import math
import os
import re
import threading
import time
from collections.abc import Callable, Collection, Mapping
from concurrent.futures import Future
from typing import Annotated, Any

from pydantic import PlainValidator, WithJsonSchema

from truehand.engine.spec.base import Spec, Text
from truehand.model.errors import BadInput

KEYRING_SERVICE = "truehand"
_PREFIX = "TRUEHAND_SECRET_"
_KEYRING_SECONDS = 10.0
_ASK_AGAIN_SECONDS = 60.0


class Secret(Spec):
    verbatim = frozenset({"secret"})

    secret: Text


def _text_or_secret(value: Any) -> str | Secret:
    if isinstance(value, Mapping | Secret):
        return Secret.model_validate(value)
    if value is None or isinstance(value, list | tuple | bool):
        raise ValueError('write text in quotes, "" for none, or {secret: NAME}')
    return str(value)


TextOrSecret = Annotated[
    str | Secret,
    PlainValidator(_text_or_secret),
    WithJsonSchema({"type": ["string", "number", "object"], "description": "Text, or {secret: NAME}"}),
]


def secrets_in(spec: Spec) -> set[str]:
    if isinstance(spec, Secret):
        return {spec.secret}
    return {name for part in spec.parts() for name in secrets_in(part)}


class NamedSecrets:
    """Looks up all that a configuration names, so that each is masked before any run has used it."""

    def __init__(self, learn: Callable[[str], None]) -> None:
        self._learn = learn
        self._missing: set[str] = set()
        self._asked_at = -math.inf
        self._asking: asyncio.Future[dict[str, str]] | None = None

    def want(self, names: Collection[str]) -> None:
        self._missing, self._asked_at = set(names), -math.inf
        self._found({name: value for name in names if (value := in_environment(name))})

    async def known(self) -> None:
        """A keyring that is locked gets a few seconds, and one that lacks a secret is asked again later."""
        if self._missing and not self._asking and time.monotonic() - self._asked_at > _ASK_AGAIN_SECONDS:
            answer, names = Future[dict[str, str]](), sorted(self._missing)
            # Not a pool's thread, which would keep the process alive while a prompt goes unanswered.
            threading.Thread(target=lambda: answer.set_result(_available(names)), daemon=True).start()
            self._asking, self._asked_at = asyncio.wrap_future(answer), time.monotonic()
            self._asking.add_done_callback(self._answered)
        if self._asking and (patience := self._asked_at + _KEYRING_SECONDS - time.monotonic()) > 0:
            await asyncio.wait([self._asking], timeout=patience)

    def _answered(self, asking: asyncio.Future[dict[str, str]]) -> None:
        self._asking = None
        self._found(asking.result())

    def _found(self, values: dict[str, str]) -> None:
        self._missing -= values.keys()
        for value in values.values():
            self._learn(value)


def _available(names: Collection[str]) -> dict[str, str]:
    found = {}
    for name in names:
        with contextlib.suppress(BadInput):
            found[name] = lookup(name)
    return found


def variable_for(name: str) -> str:
    return f"{_PREFIX}{re.sub(r'[^A-Za-z0-9]', '_', name).upper()}"


def in_environment(name: str) -> str | None:
    variable = variable_for(name)
    spellings = (variable, variable.removeprefix(_PREFIX), name)
    return next((value for spelling in spellings if (value := os.environ.get(spelling))), None)


def lookup(name: str) -> str:
    """May block on the keyring, so call it off the event loop."""
    if value := in_environment(name):
        return value

    import keyring

    try:
        stored, trouble = keyring.get_password(KEYRING_SERVICE, name), ""
    except Exception as error:  # Back ends raise their own kinds.
        stored, trouble = None, f" (the keyring did not answer: {type(error).__name__})"
    if not stored:
        raise BadInput(
            f'The secret "{name}" is not set{trouble}.',
            f"Set {variable_for(name)} for Truehand, or run `keyring set {KEYRING_SERVICE} {name}`.",
        )
    return stored
