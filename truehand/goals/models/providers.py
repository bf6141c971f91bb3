"""One request to each kind of endpoint. The SDKs retry rate limits and lost connections themselves."""

from __future__ import annotations

import json
from dataclasses import dataclass, field
from types import ModuleType
from typing import Any, Literal
from urllib.parse import urlsplit

from truehand.config.models import ModelSettings
from truehand.goals.models.prompts import instructions
from truehand.goals.models.replies import Reply, schema_of
from truehand.model.outcome import Json

HOMES = {"openai": "https://api.openai.com/v1", "anthropic": "https://api.anthropic.com"}
_RETRIES = 4
_CAPS = ("max_tokens", "max_completion_tokens")
_NAMED_BY = {
    "max_tokens": ("max_tokens", "maximum context length"),
    "max_completion_tokens": ("max_completion_tokens", "max_tokens", "maximum context length"),
    "temperature": ("temperature",),
    "bounds": ("maxLength", "minItems", "maxItems"),
    "schema": ("schema", "response_format", "grammar"),
}
"""What a request can do without, and the words by which an endpoint objects to each."""


@dataclass(frozen=True, slots=True)
class Question:
    shape: type[Reply]
    text: str
    picture: str | None
    """A PNG in base 64."""
    most_tokens: int
    varied: bool
    """It is one of several samples, which must be free to differ."""
    limits: Json | None = None
    rejected: set[str] = field(default_factory=set)
    """What this endpoint has objected to. It is added to, so that the next question leaves that out too."""


class Unfinished(Exception):
    """The reply was cut off or withheld."""

    def __init__(self, why: Literal["cap", "context", "refused"], cost: int | None, said: str = "") -> None:
        super().__init__(why)
        self.why, self.cost, self.said = why, cost, said


async def complete(
    sdk: ModuleType, settings: ModelSettings, key: str, question: Question
) -> tuple[str, int | None]:
    """The reply's text, and the tokens that it cost if the endpoint says."""
    url = settings.url or HOMES[settings.provider]
    local = urlsplit(url).hostname in ("localhost", "127.0.0.1", "::1")
    is_anthropic = settings.provider == "anthropic"
    async with (sdk.AsyncAnthropic if is_anthropic else sdk.AsyncOpenAI)(
        api_key=key,
        base_url=url,
        timeout=settings.timeout,
        max_retries=_RETRIES,
        # Neither a proxy nor a redirect may take the screen's text elsewhere than was configured.
        http_client=sdk.DefaultAsyncHttpxClient(trust_env=not local, follow_redirects=False),
    ) as client:
        if is_anthropic:
            return await _anthropic(client, settings, question)
        while True:
            request, optional = _chat_request(settings, question)
            try:
                return _chat_reply(await client.chat.completions.create(**request))
            except (sdk.BadRequestError, sdk.UnprocessableEntityError) as error:
                if error.code == "content_filter":
                    raise Unfinished("refused", None) from None
                # Neither a URL nor a model's name tells what a gateway or a reasoning model takes.
                named = [part for part in optional if any(word in str(error) for word in _NAMED_BY[part])]
                if not named:
                    raise
                question.rejected.add(named[0])


def _chat_request(settings: ModelSettings, question: Question) -> tuple[Json, list[str]]:
    """The request, and the parts of it that could be left out."""
    # Some local servers ignore the newer cap, and OpenAI's own newer models refuse the older parameters.
    offered = _NAMED_BY if settings.url else ("max_completion_tokens", "schema")
    parts = [part for part in offered if part not in question.rejected and part not in settings.options]
    if "max_tokens" in parts and "max_completion_tokens" in parts:
        parts.remove("max_completion_tokens")
    schema = schema_of(question.shape, bounded="bounds" in parts, limits=question.limits)
    system = instructions(question.shape)
    form: Json = {"type": "json_object"}
    if "schema" in parts:
        named = {"name": question.shape.__name__, "schema": schema, "strict": True}
        form = {"type": "json_schema", "json_schema": named}
    else:
        system += f"\nReply in JSON, to this schema: {json.dumps(schema)}"
    content: Any = question.text
    if question.picture:
        picture = {"type": "image_url", "image_url": {"url": f"data:image/png;base64,{question.picture}"}}
        content = [picture, {"type": "text", "text": question.text}]
    tuning = dict.fromkeys(_CAPS, question.most_tokens) | {"temperature": 0.7 if question.varied else 0}
    request = {
        "model": settings.name,
        "messages": [{"role": "system", "content": system}, {"role": "user", "content": content}],
        "response_format": form,
        "extra_body": _options(settings),
    }
    return request | {name: value for name, value in tuning.items() if name in parts}, parts


def _chat_reply(reply: Any) -> tuple[str, int | None]:
    choice, cost = reply.choices[0], reply.usage and reply.usage.total_tokens
    if choice.message.refusal or choice.finish_reason == "content_filter":
        raise Unfinished("refused", cost, choice.message.refusal or "")
    if choice.finish_reason == "length":
        raise Unfinished("cap", cost)
    return choice.message.content or "", cost


async def _anthropic(client: Any, settings: ModelSettings, question: Question) -> tuple[str, int | None]:
    source = {"type": "base64", "media_type": "image/png", "data": question.picture}
    pictures = [{"type": "image", "source": source}] if question.picture else []
    form = {"type": "json_schema", "schema": schema_of(question.shape, bounded=False)}
    options = _options(settings)
    reply = await client.messages.create(
        model=settings.name,
        max_tokens=question.most_tokens,
        system=instructions(question.shape),
        messages=[{"role": "user", "content": [*pictures, {"type": "text", "text": question.text}]}],
        output_config=options.pop("output_config", {}) | {"format": form},
        extra_body=options,
    )
    text = "".join(block.text for block in reply.content if block.type == "text")
    cost = reply.usage and reply.usage.input_tokens + reply.usage.output_tokens
    match reply.stop_reason:
        case "refusal":
            raise Unfinished("refused", cost, text)
        case "max_tokens":
            raise Unfinished("cap", cost)
        case "model_context_window_exceeded":
            raise Unfinished("context", cost)
    return text, cost


def _options(settings: ModelSettings) -> Json:
    return {name: value for name, value in settings.options.items() if value is not None}
