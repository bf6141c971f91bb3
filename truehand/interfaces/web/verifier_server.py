"""`POST /verify`: a trained verifier for other processes."""

from __future__ import annotations

import asyncio
from collections.abc import AsyncIterator, Callable
from contextlib import asynccontextmanager

from pydantic import ValidationError
from starlette.applications import Starlette
from starlette.exceptions import HTTPException
from starlette.requests import ClientDisconnect, Request
from starlette.responses import Response
from starlette.routing import Route
from starlette.types import ASGIApp

from truehand.goals.learned.examples import first_mistake
from truehand.goals.learned.local import LocalClassifier
from truehand.goals.learned.question import NoOpinion, Question, tidied
from truehand.interfaces.web.access import AccessControl, refusal
from truehand.interfaces.web.routes import json_body, json_response
from truehand.interfaces.web.server import host
from truehand.model.errors import TruehandError
from truehand.model.serial import from_json, to_json

_SHAPE = 'POST /verify takes {"sub_goal": TEXT, "state": [TEXT], "action": {"do": VERB, "target": TEXT}}.'


async def serve(classifier: LocalClassifier, port: int, token: str, ready: Callable[[str], None]) -> None:
    async def verify(request: Request) -> Response:
        try:
            question = from_json(Question, await json_body(request))
            return json_response(to_json(await classifier.answer(tidied(question))))
        except ValidationError as error:
            raise HTTPException(400, f"{first_mistake(error)}.") from None
        except ClientDisconnect:
            raise HTTPException(400, "The body was cut short.") from None
        except NoOpinion as error:
            return refusal(422, "no_opinion", error.message, "Go by the rules.")
        except TruehandError as error:
            return refusal(503, "no_answer", error.message, "Go by the rules, or ask again.")

    @asynccontextmanager
    async def application(port: int, closing: asyncio.Event) -> AsyncIterator[ASGIApp]:
        routes = [Route("/verify", verify, methods=["POST"])]
        yield AccessControl(
            Starlette(routes=routes, exception_handlers={HTTPException: _mistake}), token, port, ()
        )

    await host(application, port, ready)


async def _mistake(_: Request, error: Exception) -> Response:
    assert isinstance(error, HTTPException)
    response = refusal(error.status_code, "bad_input", error.detail, _SHAPE)
    response.headers.update(error.headers or {})
    return response
