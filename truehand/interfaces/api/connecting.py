"""`connect` and `outcomes`. What each returns works with `async` and without."""

from __future__ import annotations

import asyncio
import contextlib
from collections import deque
from collections.abc import AsyncIterator, Iterator
from dataclasses import dataclass, field
from pathlib import Path

from pydantic import ValidationError

from truehand.config import Configuration, load
from truehand.config.service import MqttSettings
from truehand.interfaces.api.actions import Duration, PathName
from truehand.interfaces.api.asynchronous import AsyncDesk
from truehand.interfaces.api.synchronous import Desk, background
from truehand.interfaces.session import open_session
from truehand.model.errors import BadInput
from truehand.model.outcome import Outcome
from truehand.model.serial import from_json

_IDS_KEPT = 1000


def connect(
    config: PathName | None = None,
    *,
    window: str | None = None,
    timeout: Duration | None = None,
    check: bool = True,
) -> Connection:
    """A desk, for `with` or `async with`. `config` is looked for as the commands do, and need not exist.

    `window` and `timeout` are the steps' defaults. With `check=False` a bad outcome is returned, not raised.
    """
    return Connection(config, window, timeout, check)


def outcomes(
    url: str | None = None, *, config: PathName | None = None, node: str | None = None, job: str | None = None
) -> Outcomes:
    """Each outcome that reaches the broker at `url`, or else the configured one, for `for` or `async for`."""
    configuration = _load(config)
    try:
        settings = MqttSettings.model_validate({"url": url}) if url else configuration.mqtt
    except ValidationError as error:
        raise BadInput(error.errors()[0]["msg"]) from None
    if settings is None:
        raise BadInput("No broker is named.", "Give its url, or put `mqtt:` in the configuration.")
    return Outcomes(settings, configuration.state_dir, node, job)


def _load(config: PathName | None) -> Configuration:
    return load(None if config is None else Path(config))


@dataclass
class Connection:
    _config: PathName | None
    _window: str | None
    _timeout: Duration | None
    _check: bool
    _closing: contextlib.AsyncExitStack = field(default_factory=contextlib.AsyncExitStack)
    _thread: contextlib.ExitStack = field(default_factory=contextlib.ExitStack)

    async def __aenter__(self) -> AsyncDesk:
        configuration = await asyncio.to_thread(_load, self._config)
        session = await self._closing.enter_async_context(open_session(configuration, "api"))
        return AsyncDesk(session, self._closing, self._window, self._timeout, self._check)

    async def __aexit__(self, *_: object) -> None:
        await self._closing.aclose()

    def __enter__(self) -> Desk:
        with contextlib.ExitStack() as stack:
            loop = stack.enter_context(background())
            desk = Desk(loop.wait_for(self.__aenter__), loop)
            stack.callback(loop.wait_for, self.__aexit__)
            self._thread = stack.pop_all()
        return desk

    def __exit__(self, *_: object) -> None:
        self._thread.close()


@dataclass(frozen=True)
class Outcomes:
    _settings: MqttSettings
    _state_dir: Path
    _node: str | None
    _job: str | None

    async def __aiter__(self) -> AsyncIterator[Outcome]:
        from truehand.daemon.mqtt.nodes import follow_nodes

        delivered: deque[str] = deque(maxlen=_IDS_KEPT)  # A broker may deliver a message twice.
        async with contextlib.aclosing(follow_nodes(self._settings, self._state_dir)) as events:
            async for node, event in events:
                wanted = self._node in (None, node) and self._job in (None, event.data.get("job"))
                if event.kind != "outcome" or not wanted or event.id in delivered:
                    continue
                try:
                    outcome = from_json(Outcome, event.data)
                except ValidationError:  # Anyone on the broker can publish.
                    continue
                delivered.append(event.id)
                yield outcome

    def __iter__(self) -> Iterator[Outcome]:
        with background() as loop:
            yield from loop.each_of(aiter(self))
