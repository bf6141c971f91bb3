"""The one way to a model: redacted, on a deadline, within a budget, and checked against a shape."""

from __future__ import annotations

import asyncio
import base64
import importlib
import json
import os
import re
from contextlib import suppress
from dataclasses import replace
from types import ModuleType
from typing import TypeVar

from pydantic import ValidationError

from truehand.config import Configuration
from truehand.config.models import ModelSettings
from truehand.engine.guards import secrets
from truehand.engine.guards.redaction import Redactor
from truehand.engine.run.endings import Declined
from truehand.engine.screen.pictures import as_png, fitted
from truehand.engine.spec.base import seconds_text
from truehand.engine.spec.settings import Settings
from truehand.goals.models.providers import HOMES, Question, Unfinished, complete
from truehand.goals.models.replies import Reply
from truehand.model.errors import BadInput
from truehand.model.frame import Pixels
from truehand.model.outcome import Json

R = TypeVar("R", bound=Reply)

HOW_TO_SET = (
    "To set one, add `model: {name: NAME, url: http://127.0.0.1:8080/v1}` to truehand.yaml, or set "
    "TRUEHAND_MODEL and TRUEHAND_MODEL_URL. docs/goals.md has the details."
)
_ATTEMPTS = 3
_CHARACTERS_A_TOKEN, _TOKENS_A_PICTURE = 3, 1500


def model_for(settings: Settings, redactor: Redactor) -> Model | None:
    """The configuration's, else the environment's. Nothing is imported or sent until it is asked."""
    chosen = settings.model if isinstance(settings, Configuration) else None
    if chosen is None and (name := os.environ.get("TRUEHAND_MODEL")):
        given = {
            key: os.environ.get(f"TRUEHAND_MODEL_{key.upper()}") for key in ("url", "provider", "vision")
        }
        try:
            chosen = ModelSettings.model_validate({"name": name} | {k: v for k, v in given.items() if v})
        except ValidationError as error:
            first = error.errors()[0]
            raise BadInput(f"TRUEHAND_MODEL_{str(first['loc'][0]).upper()}: {first['msg']}.") from None
    return Model(chosen, settings, redactor) if chosen else None


class Model:
    def __init__(self, settings: ModelSettings, everything: Settings, redactor: Redactor) -> None:
        self.settings, self.name = settings, settings.name
        self.calls = self.tokens = 0
        self._everything, self._redactor = everything, redactor
        self._opened: tuple[ModuleType, str] | None = None
        self._rejected: set[str] = set()

    async def open(self) -> tuple[ModuleType, str]:
        """Call it before taking the look that the model will be shown, so that secrets are masked in it."""
        if self._opened is None:
            sdk, key, known = await asyncio.to_thread(self._open)
            for secret in known:
                self._redactor.learn(secret)
            self._opened = sdk, key
        return self._opened

    async def ask(
        self,
        shape: type[R],
        message: Json,
        picture: Pixels | None = None,
        *,
        varied: bool = False,
        limits: Json | None = None,
    ) -> R:
        """Raises `Declined` if there is no usable reply.

        A large picture is shrunk. Where the reply has points, pass one from `engine.screen.pictures.take`.
        """
        await self.open()
        png = None if picture is None else await asyncio.to_thread(_encoded, picture)
        mistake: Json = {}
        for _ in range(_ATTEMPTS):
            text = json.dumps(self._redactor.value(message | mistake), ensure_ascii=False)
            most, bounds = self.settings.reply_tokens, self._redactor.value(limits)
            reply = await self._complete(Question(shape, text, png, most, varied, bounds, self._rejected))
            try:
                return shape.model_validate_json(_bare(reply))
            except ValidationError as error:
                first = error.errors()[0]
                why = f"{'.'.join(map(str, first['loc']))} {first['msg']}".strip()
                mistake = {"your_last_reply_was_unusable": why}
        advice = "Use a stronger model, or a server that keeps replies to a JSON schema."
        raise Declined(
            "model_reply_unusable", f"{self.name} gave {_ATTEMPTS} unusable replies: {why}.", advice
        )

    async def _complete(self, question: Question) -> str:
        (sdk, key), settings = await self.open(), self.settings
        estimate = len(question.text) // _CHARACTERS_A_TOKEN + (_TOKENS_A_PICTURE if question.picture else 0)
        left = settings.token_budget - self.tokens - estimate
        if left <= 0:
            raise self._over_budget()
        self.calls += 1
        place = re.sub(r"(?<=//)[^/]*@", "", settings.url or HOMES[settings.provider])
        try:
            async with asyncio.timeout(settings.timeout):
                question = replace(question, most_tokens=min(left, question.most_tokens))
                reply, cost = await complete(sdk, settings, key, question)
        except Unfinished as unfinished:
            self.tokens += unfinished.cost or estimate
            raise self._why_unfinished(unfinished, question.most_tokens) from None
        except (TimeoutError, sdk.APITimeoutError):
            message = f"{self.name} did not answer within {seconds_text(settings.timeout)}."
            raise Declined("model_timeout", message, "Raise `model.timeout`.") from None
        except sdk.APIConnectionError:
            message = f"The model at {place} cannot be reached."
            raise Declined("model_unavailable", message, "Start its server, or mend `model.url`.") from None
        except sdk.APIStatusError as error:
            reason = "model_rate_limited" if error.status_code == 429 else "model_unavailable"
            message = f"{place} answered {error.status_code}: {error.message[:300]}"
            keys = "`model.reply_tokens` and `model.options`" if error.status_code == 400 else "and the key"
            raise Declined(reason, message, f"Check `model.name`, `model.url`, {keys}.") from None
        except (sdk.APIError, AttributeError, LookupError, TypeError, ValueError):
            message = f"What {place} answered is not a reply of the {settings.provider} API."
            raise Declined("model_unavailable", message, "Check `model.url` and `model.provider`.") from None
        reply = reply if isinstance(reply, str) else ""
        self.tokens += (
            cost if isinstance(cost, int) and cost > 0 else estimate + len(reply) // _CHARACTERS_A_TOKEN
        )
        return reply

    def _over_budget(self) -> Declined:
        message = f"The budget of {self.settings.token_budget:,} tokens is used up."
        return Declined("token_budget", message, "Raise `model.token_budget`.")

    def _why_unfinished(self, unfinished: Unfinished, allowed: int) -> Declined:
        """Asking again would cost as much, and end the same way."""
        if unfinished.why == "refused":
            said = f": {json.dumps(unfinished.said[:300], ensure_ascii=False)}" if unfinished.said else "."
            message = f"{self.name} or its provider declined to answer{said}"
            return Declined("model_refused", message, "Word the goal otherwise, or use another model.")
        if unfinished.why == "context":
            message = f"The reply of {self.name} was cut off, because its context window is full."
            return Declined("model_truncated", message, "Use a model with a larger context window.")
        if allowed < self.settings.reply_tokens:
            return self._over_budget()
        return Declined(
            "model_truncated",
            f"The reply of {self.name} was cut off. It was allowed {allowed:,} tokens, thinking included.",
            "Raise `model.reply_tokens` or the server's context size, or ask for less thinking in"
            " `model.options`.",
        )

    def _open(self) -> tuple[ModuleType, str, list[str]]:
        settings, provider = self.settings, self.settings.provider
        try:
            sdk = importlib.import_module(provider)
        except ImportError:
            advice = 'Install the extra: pip install ".[models]" in the project\'s folder.'
            raise Declined("model_unavailable", f"The {provider} package is not installed.", advice) from None
        # A provider's key goes to nobody else unless the configuration says so.
        name = settings.key.secret if settings.key else None if settings.url else f"{provider}-api-key"
        key = secrets.lookup(name) if name else os.environ.get("TRUEHAND_MODEL_KEY", "")
        known = [key, *(value for each, value in os.environ.items() if each.startswith("TRUEHAND_SECRET_"))]
        for each in sorted(secrets.secrets_in(self._everything)):
            with suppress(BadInput):
                known.append(secrets.lookup(each))
        return sdk, key or "none", list(filter(None, known))


def _encoded(picture: Pixels) -> str:
    return base64.b64encode(as_png(fitted(picture))).decode()


def _bare(reply: str) -> str:
    """Without the thinking and the code fence that some servers leave round it."""
    answer = reply.rpartition("</think>")[2].encode(errors="replace").decode()
    return answer[answer.find("{") : answer.rfind("}") + 1]
