"""Topics, and the shape of a command and its reply."""

from __future__ import annotations

from dataclasses import dataclass
from typing import Annotated, Any, Literal, Self
from urllib.parse import quote

from pydantic import AwareDatetime, Field, model_validator

from truehand.config.service import POOLS
from truehand.engine.spec.base import Spec
from truehand.model.events import Event

ROOT = "truehand"
_LONGEST_SUBJECT = 180  # Mosquitto hangs up on a topic of 200 levels.


def node_topic(node: str, name: str) -> str:
    return f"{ROOT}/{node}/{name}"


def pool_topic(pool: str, name: str) -> str:
    return f"{ROOT}/{POOLS}/{pool}/{name}"


def event_topic(node: str, event: Event) -> str:
    if not event.subject or event.kind not in ("action", "outcome", "progress", "message"):
        return node_topic(node, event.kind)
    special = "+#%" if event.kind == "message" else "+#%/"
    subject = "".join(
        quote(each, "", errors="replace") if each in special or not each.isprintable() else each
        for each in event.subject[:_LONGEST_SUBJECT]
    )
    return node_topic(node, f"{event.kind}/{subject}")


class Command(Spec):
    """It has exactly one of `run`, `cancel`, `stop` and `resume`."""

    id: Annotated[str, Field(min_length=1, max_length=200)]
    run: str | None = None
    set: dict[str, str] = Field(default_factory=dict)
    dry_run: bool = False
    cancel: str | None = None
    stop: bool = False
    resume: bool = False
    time: AwareDatetime | None = None
    expires_at: AwareDatetime | None = None

    @classmethod
    def longhand(cls, value: Any) -> Any:
        """A command may also come as the `data` of a CloudEvent."""
        if isinstance(value, dict) and "specversion" in value and isinstance(value.get("data"), dict):
            return {**{key: value[key] for key in ("id", "time") if key in value}, **value["data"]}
        return value

    @model_validator(mode="after")
    def _one_verb(self) -> Self:
        if sum(map(bool, (self.run, self.cancel, self.stop, self.resume))) != 1:
            raise ValueError("a command has exactly one of run, cancel, stop and resume")
        return self


@dataclass(frozen=True, slots=True)
class ReplyData:
    id: str | None
    """The command's."""
    state: Literal["accepted", "duplicate", "rejected"]
    message: str
    reason: str | None = None
    run_id: str | None = None
    """Of the outcome to wait for."""
