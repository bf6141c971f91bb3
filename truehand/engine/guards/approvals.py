"""Questions that wait for a person. No answer means no."""

from __future__ import annotations

import asyncio
import secrets
from collections.abc import Callable
from dataclasses import dataclass, field, replace
from datetime import UTC, datetime, timedelta
from typing import Literal

from truehand.engine.guards.shown import Moment
from truehand.model.geometry import Rect
from truehand.model.outcome import BoxJson
from truehand.model.payloads import ApprovalData
from truehand.model.records import RunRequest
from truehand.model.screen import Window

Answer = Literal["approved", "denied", "expired"]


@dataclass(slots=True, eq=False)
class Yes:
    """An approval, and what the person had before them."""

    question: str
    seen: Moment
    window: Window | None = None
    target: Rect | None = None
    """Where the target was last found."""
    sent: float | None = None
    """When its step had last sent input. Any later input has used the yes."""
    timeout: float | None = None
    of_another_step: bool = False


@dataclass(slots=True)
class Consents:
    """The yeses of one run that have yet to be acted on."""

    ahead: Yes | None = None
    """That of an `approve` step, until the next input."""
    outdated: int = 0
    waits: int = 0
    _step: object = None
    _given: list[Yes] = field(default_factory=list)

    def give_ahead(self, yes: Yes) -> None:
        self.ahead = yes

    def of(self, step: object) -> list[Yes]:
        if step is not self._step:
            self._step, self._given, self.outdated, self.waits = step, [], 0, 0
        return self._given


class Approvals:
    def __init__(self, announce: Callable[[ApprovalData], None]) -> None:
        self._announce = announce
        self._waiting: dict[str, tuple[ApprovalData, asyncio.Future[Answer]]] = {}

    def pending(self) -> list[ApprovalData]:
        return [question for question, answer in self._waiting.values() if not answer.done()]

    def answer(self, approval_id: str, approved: bool) -> bool:
        """False if no such question is waiting."""
        _, answer = self._waiting.get(approval_id, (None, None))
        if answer is None or answer.done():
            return False
        answer.set_result("approved" if approved else "denied")
        return True

    async def ask(
        self,
        request: RunRequest,
        effect: str,
        timeout: float,
        picture: str | None,
        picture_box: BoxJson | None = None,
        target_box: BoxJson | None = None,
    ) -> Answer:
        expires = (datetime.now(UTC) + timedelta(seconds=timeout)).isoformat(timespec="milliseconds")
        question = ApprovalData(
            secrets.token_hex(4),
            "waiting",
            request.run_id,
            request.job,
            effect,
            expires,
            picture,
            picture_box,
            target_box,
        )
        answer: asyncio.Future[Answer] = asyncio.get_running_loop().create_future()
        self._waiting[question.id] = (question, answer)
        self._announce(question)
        ended = replace(question, state="withdrawn")
        try:
            await asyncio.wait([answer], timeout=timeout)
            state: Answer = answer.result() if answer.done() else "expired"
            ended = replace(question, state=state)
        finally:
            del self._waiting[question.id]
            self._announce(ended)
        return state
