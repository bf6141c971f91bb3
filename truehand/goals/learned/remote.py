"""A verifier behind `POST /verify`."""

from __future__ import annotations

import asyncio
import json
import time
from contextlib import suppress
from urllib.parse import urlsplit

from truehand.goals.learned.question import DEADLINE, NoOpinion, question_of
from truehand.goals.learned.tokens import TOKEN_VARIABLE, token_to_send
from truehand.goals.verifier.case import Case, Opinion
from truehand.model.errors import BadInput, TruehandError
from truehand.model.serial import to_json
from truehand.platforms.hosts.http import Unreachable, post

_REST = 60.0
"""Seconds for which a server that was too slow is not asked, or each candidate would wait for it."""


class RemoteClassifier:
    """It uses no proxy and follows no redirect, so the screen's text goes only where it was told to."""

    def __init__(self, url: str, deadline: float = DEADLINE) -> None:
        try:
            self._url = parts = urlsplit(url)
            sound = parts.scheme in ("http", "https") and parts.hostname and parts.port != 0
        except ValueError:
            sound = False
        if not sound or "@" in parts.netloc or parts.query:
            raise BadInput(
                "`verifier` is not a plain http or https URL.",
                f"Write it like http://127.0.0.1:8739, and put any token in {TOKEN_VARIABLE}.",
            )
        self._deadline, self._resting_until = deadline, 0.0

    async def __call__(self, case: Case) -> Opinion:
        where = self._url.netloc
        slow = TruehandError(f"The server at {where} took longer than {self._deadline:g} s.")
        if time.monotonic() < self._resting_until:
            raise TruehandError(f"{slow.message} It is not asked again for {_REST:g} s.")
        try:
            async with asyncio.timeout(self._deadline):
                status, body = await self._post(json.dumps(to_json(question_of(case))).encode())
        except TimeoutError:
            self._resting_until = time.monotonic() + _REST
            raise slow from None
        except (Unreachable, OSError) as cause:
            raise TruehandError(f"The server at {where} cannot be reached: {cause}.") from None
        if status == 422:
            raise NoOpinion(f"It was trained on too few `{case.action.do}` actions.")
        if status == 401:
            raise TruehandError(f"The server at {where} wants another token in {TOKEN_VARIABLE}.")
        # The reply is never quoted: a rating's reason goes to the planning model.
        if status != 200:
            raise TruehandError(f"The server at {where} answered with status {status}.")
        with suppress(ValueError, TypeError, LookupError, RecursionError):
            reply = json.loads(body)
            scores = reply["feasible"], reply["reasonable"]
            if all(0 <= score <= 1 for score in scores):
                return Opinion(*map(float, scores))
        raise TruehandError(f"The server at {where} did not answer with two scores from 0 to 1.")

    async def _post(self, body: bytes) -> tuple[int, bytes]:
        url, token = self._url, await asyncio.to_thread(token_to_send, self._url.hostname)
        headers = {"Content-Type": "application/json"} | (
            {"Authorization": f"Bearer {token}"} if token else {}
        )
        path = url.path.rstrip("/").removesuffix("/verify") + "/verify"
        return await post(f"{url.scheme}://{url.netloc}{path}", body, headers, by_proxy=False)
