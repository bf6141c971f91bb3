"""The part of the configuration that the engine obeys."""

from __future__ import annotations

import re
from collections.abc import Iterator
from pathlib import Path
from typing import Annotated, Any, Literal, Self
from zoneinfo import ZoneInfo, available_timezones

from pydantic import AfterValidator, Field, PrivateAttr, ValidationInfo, field_validator, model_validator

from truehand.engine.conditions.window import WindowOpen
from truehand.engine.guards.secrets import secrets_in
from truehand.engine.spec.base import (
    Arguments,
    Duration,
    OneOrMany,
    Spec,
    Text,
    base_dir,
    did_you_mean,
    reject,
)
from truehand.engine.spec.condition import AnyCondition
from truehand.engine.spec.step import Step, Steps
from truehand.engine.spec.target import Region
from truehand.model.keys import key_name
from truehand.policies.guards import parse_hours

DESTRUCTIVE_WORDS = (
    *("delete", "remove", "erase", "pay", "transfer", "publish", "删除", "清空", "支付", "转账", "发布"),
    *("刪除", "轉帳", "轉賬", "發布", "發佈"),
)
_DEEPEST_CALL = 100


def _name(name: str) -> str:
    if not re.fullmatch(r"[a-z0-9][a-z0-9_-]{0,63}", name):
        raise ValueError(f'"{name}" cannot be a name: use up to 64 lower-case letters, digits, "-" and "_"')
    return name


def _hours(span: str) -> str:
    parse_hours(span)
    return span


Name = Annotated[str, AfterValidator(_name)]


class Stability(Spec):
    frames: int = Field(default=3, ge=1, le=100)
    duration: Duration = 0.1
    ignore: tuple[Region, ...] = ()
    text: bool = False


class Ocr(Spec):
    languages: OneOrMany[Text] = ("en", "zh-Hans")
    engine: Literal["auto", "ppocr", "tesseract"] = "auto"


class Approval(Spec):
    timeout: Duration = 60.0
    webhook: Annotated[str, Field(pattern=r"^https?://")] | None = None


class EmergencyStop(Spec):
    key: Annotated[str, AfterValidator(key_name)] = "f9"
    presses: int = Field(default=5, ge=1, le=20)
    within: Duration = 3.0
    corner: bool = True


class Agents(Spec):
    """What may be asked through MCP and HTTP."""

    commands: OneOrMany[Arguments] = ()
    launches: OneOrMany[Arguments] = ()
    secrets: OneOrMany[Text] = ()
    steps: OneOrMany[Text] = ()
    folders: OneOrMany[Text] | None = None
    jobs: OneOrMany[Text] | None = None


class Guards(Spec):
    """None allows everything."""

    folders: OneOrMany[Text] | None = None
    windows: OneOrMany[Text] | None = None
    regions: tuple[Region, ...] | None = None
    hours: OneOrMany[Annotated[str, AfterValidator(_hours)]] | None = None
    sensitive: OneOrMany[Text] = ()
    confirm: OneOrMany[Text] = DESTRUCTIVE_WORDS
    max_steps: int = Field(default=100_000, ge=1)
    max_time: Duration | None = None
    person_idle: Duration = 2.0
    dismiss_unknown: bool = False
    approval: Approval = Field(default_factory=Approval)
    stop: EmergencyStop = Field(default_factory=EmergencyStop)
    agents: Agents = Field(default_factory=Agents)


class Job(Spec):
    """`window`, `timeout`, `hold`, `pace` and `on_doubt` are the defaults of its steps."""

    steps: Steps = Field(min_length=1)
    description: str | None = None
    window: Text | None = None
    variables: dict[str, str] = Field(default_factory=dict)
    timeout: Duration | None = None
    hold: Duration | None = None
    pace: Literal["fast", "human"] | None = None
    on_doubt: Literal["refuse", "ask"] | None = None
    strict: bool = False
    max_time: Duration | None = None
    on_failure: Steps = ()

    _calls_desktop: bool = PrivateAttr(default=False)

    @property
    def needs_desktop(self) -> bool:
        return self._calls_desktop or any(step.needs_desktop for step in (*self.steps, *self.on_failure))

    def walk(self) -> Iterator[Step]:
        for step in (*self.steps, *self.on_failure):
            yield from step.walk()

    def calls(self) -> list[str]:
        """The jobs that its `job` steps name."""
        return [vars(step)["job"] for step in self.walk() if step.verb == "job"]


class PopupRule(Spec):
    name: Name
    when: AnyCondition
    steps: Steps = Field(min_length=1)
    window: Text | None = None
    timeout: Duration = 3.0
    limit: int = Field(default=10, ge=1, le=10_000)
    per: Duration = 10.0

    @model_validator(mode="after")
    def _is_seen(self) -> Self:
        if not self.when.needs_desktop:
            reject("a popup is recognised by something on the screen: a label, an image or a window", "when")
        return self

    @property
    def needs_window_list(self) -> bool:
        pending = [self.when]
        for condition in pending:
            pending += condition.inner_conditions()
        return any(isinstance(condition, WindowOpen) for condition in pending)


class Settings(Spec):
    timezone: str | None = None
    stability: Stability = Field(default_factory=Stability)
    ocr: Ocr = Field(default_factory=Ocr)
    guards: Guards = Field(default_factory=Guards)
    variables: dict[str, str] = Field(default_factory=dict)
    popups: tuple[PopupRule, ...] = ()
    jobs: dict[Name, Job] = Field(default_factory=dict)

    _base_dir: Path = PrivateAttr(default_factory=Path.cwd)

    @property
    def base_dir(self) -> Path:
        return self._base_dir

    @property
    def own_paths(self) -> list[Path]:
        """Truehand's own files and folders, which no agent may touch."""
        return []

    @property
    def secret_names(self) -> set[str]:
        return secrets_in(self) | set(self.guards.agents.secrets)

    @property
    def notes(self) -> list[str]:
        """What had to be guessed in reading the configuration."""
        return []

    @property
    def remote(self) -> bool:
        """Whether the desktop is another computer's."""
        return False

    @property
    def zone(self) -> ZoneInfo:
        from tzlocal import get_localzone

        return ZoneInfo(self.timezone) if self.timezone else get_localzone()

    @field_validator("timezone")
    @classmethod
    def _known_zone(cls, name: Any) -> Any:
        try:
            return name and ZoneInfo(name).key
        except (KeyError, ValueError, OSError):
            hint = did_you_mean(name, available_timezones())
            hint = hint if hint.endswith("?") else "write one like Europe/Berlin or Asia/Shanghai"
            raise ValueError(f'unknown time zone "{name}"; {hint}') from None

    @model_validator(mode="after")
    def _link(self, info: ValidationInfo) -> Self:
        self._base_dir = base_dir(info)
        names = [rule.name for rule in self.popups]
        for index, name in enumerate(names):
            if name in names[:index]:
                reject(f'two popup rules are named "{name}"', "popups", index, "name")
        linked: dict[str, int] = {}
        for name in self.jobs:
            self._follow_calls((name,), linked)
        return self

    def _follow_calls(self, chain: tuple[str, ...], linked: dict[str, int]) -> None:
        """`linked` says, for each job that is done with, how many jobs deep it goes."""
        job = self.jobs[chain[-1]]
        for name in job.calls():
            if name not in self.jobs:
                reject(
                    f'there is no job "{name}"; {did_you_mean(name, self.jobs)}', "jobs", chain[-1], "steps"
                )
            if name in chain:
                reject(
                    f"jobs call each other in a circle: {' → '.join((*chain, name))}",
                    "jobs",
                    chain[-1],
                    "steps",
                )
            if len(chain) + linked.get(name, 1) > _DEEPEST_CALL:
                reject(
                    f"jobs call each other more than {_DEEPEST_CALL} deep, from {chain[0]} on; "
                    "let one job call the others in turn, or chain them with `after` triggers",
                    "jobs",
                    chain[0],
                    "steps",
                )
            if name not in linked:
                self._follow_calls((*chain, name), linked)
            job._calls_desktop |= self.jobs[name].needs_desktop
        linked[chain[-1]] = 1 + max((linked[name] for name in job.calls()), default=0)
