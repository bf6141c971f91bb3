"""One request to each kind of endpoint. The SDKs retry rate limits and lost connections themselves."""

from __future__ import annotations

import json
from dataclasses import dataclass
from types import ModuleType
from typing import Any
from urllib.parse import urlsplit

from truehand.config.models import ModelSettings
from truehand.goals.models.prompts import instructions
from truehand.goals.models.replies import Reply, schema_of
from truehand.model.outcome import Json

HOMES = {"openai": "https://api.openai.com/v1", "anthropic": "https://api.anthropic.com"}
_RETRIES = 4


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
        try:
            return await _openai(client, settings, question, constrained=True)
        except sdk.BadRequestError as error:
            if not any(word in str(error) for word in ("schema", "response_format", "grammar")):
                raise
            return await _openai(client, settings, question, constrained=False)


async def _openai(
    client: Any, settings: ModelSettings, question: Question, *, constrained: bool
) -> tuple[str, int | None]:
    schema = schema_of(question.shape, bounded=bool(settings.url), limits=question.limits)
    system = instructions(question.shape)
    named = {"name": question.shape.__name__, "schema": schema, "strict": True}
    content: Any = question.text
    if question.picture:
        picture = {"type": "image_url", "image_url": {"url": f"data:image/png;base64,{question.picture}"}}
        content = [picture, {"type": "text", "text": question.text}]
    # OpenAI's own newer models refuse both of the older parameters.
    options = (
        {"max_tokens": question.most_tokens, "temperature": 0.7 if question.varied else 0}
        if settings.url
        else {"max_completion_tokens": question.most_tokens}
    )
    reply = await client.chat.completions.create(
        model=settings.name,
        messages=[
            {"role": "system", "content": system if constrained else f"{system}\n{json.dumps(schema)}"},
            {"role": "user", "content": content},
        ],
        response_format={"type": "json_schema", "json_schema": named}
        if constrained
        else {"type": "json_object"},
        **options,
    )
    return reply.choices[0].message.content or "", reply.usage and reply.usage.total_tokens


async def _anthropic(client: Any, settings: ModelSettings, question: Question) -> tuple[str, int | None]:
    source = {"type": "base64", "media_type": "image/png", "data": question.picture}
    pictures = [{"type": "image", "source": source}] if question.picture else []
    reply = await client.messages.create(
        model=settings.name,
        max_tokens=question.most_tokens,
        system=instructions(question.shape),
        messages=[{"role": "user", "content": [*pictures, {"type": "text", "text": question.text}]}],
        output_config={"format": {"type": "json_schema", "schema": schema_of(question.shape, bounded=False)}},
    )
    text = "".join(block.text for block in reply.content if block.type == "text")
    return text, reply.usage and reply.usage.input_tokens + reply.usage.output_tokens
