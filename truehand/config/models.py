"""The language model that goals may use. With none configured, nothing leaves the machine."""

from __future__ import annotations

from typing import Annotated, Any, Literal

from pydantic import Field, JsonValue, field_validator

from truehand.engine.guards.secrets import Secret
from truehand.engine.spec.base import Duration, Spec, Text


class ModelSettings(Spec):
    name: Text
    provider: Literal["openai", "anthropic"] = "openai"
    url: Annotated[str, Field(pattern=r"^https?://")] | None = None
    """With none, the provider's own service."""
    key: Secret | None = None
    vision: bool = False
    timeout: Duration = 120.0
    """For one reply, with its retries."""
    token_budget: int = Field(default=300_000, ge=1)
    """For one goal."""
    reply_tokens: int = Field(default=32_000, ge=1)
    """For one reply. A model's thinking counts towards it."""
    options: dict[str, JsonValue] = Field(default_factory=dict)
    """More fields for each request, such as `reasoning_effort`. A null leaves out one of Truehand's own."""

    @field_validator("options")
    @classmethod
    def _no_cap(cls, options: dict[str, JsonValue]) -> dict[str, JsonValue]:
        if options.get("max_tokens") or options.get("max_completion_tokens"):
            raise ValueError("a reply's length is set with `reply_tokens`, which keeps to the budget")
        return options

    @field_validator("key", mode="before")
    @classmethod
    def _not_in_the_file(cls, value: Any) -> Any:
        if not isinstance(value, dict | Secret | None):
            raise ValueError("a key is not written here; name it with {secret: NAME}")
        return value
