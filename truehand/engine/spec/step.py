"""What every step has. A subclass registers itself by naming its verb: `class Click(Step, verb="click")`."""

from __future__ import annotations

from collections.abc import Iterator
from typing import TYPE_CHECKING, Annotated, Any, ClassVar, Literal, Self

from pydantic import Field, PlainValidator, PrivateAttr, ValidationInfo, WithJsonSchema, model_validator

from truehand.engine.spec.base import Duration, Spec, Text, reject
from truehand.engine.spec.condition import AnyCondition, Condition
from truehand.engine.spec.registry import Registry
from truehand.policies.proof import Verdict

STEPS: Registry[Step] = Registry("step")


def _parse(raw: Any, info: ValidationInfo) -> Step:
    if isinstance(raw, Step):
        return raw
    step = STEPS.parse(raw, info)
    step._line = getattr(raw, "line", None)
    return step


if TYPE_CHECKING:
    AnyStep = Annotated["Step", None]
else:
    AnyStep = Annotated[Any, PlainValidator(_parse), WithJsonSchema({"type": "object", "title": "Step"})]
Steps = tuple[AnyStep, ...]


class Step(Spec):
    verb: ClassVar[str]
    uses_desktop: ClassVar[bool] = True
    sends_input: ClassVar[bool] = True
    checks_itself: ClassVar[bool] = False
    holds_steps: ClassVar[bool] = False
    writes_steps: ClassVar[bool] = False
    """It decides on steps as it runs, and judges them and its own `expect` itself."""
    default_timeout: ClassVar[float | None] = None
    redone_on_resume: ClassVar[bool] = False
    computes: ClassVar[bool] = False
    """What it stores follows from variables and files, and not from the screen."""
    settles_doubt: ClassVar[bool] = False
    """A resumed run can find out whether it happened, and so never does it twice."""
    sees_tooltips: ClassVar[bool] = False
    verbatim: ClassVar[frozenset[str]] = frozenset({"on_failure"})

    name: str | None = None
    window: Text | None = None
    timeout: Duration | None = None
    hold: Duration | None = None
    expect: AnyCondition | None = None
    fail_if: AnyCondition | None = None
    skip_if: AnyCondition | None = None
    on_failure: Steps = ()
    retries: int = Field(default=0, ge=0, le=100)
    repeatable: bool = False
    irreversible: bool = False
    approved: bool = False
    on_doubt: Literal["refuse", "ask"] | None = None
    pace: Literal["fast", "human"] | None = None

    _line: int | None = PrivateAttr(default=None)

    def __init_subclass__(cls, verb: str | None = None, **options: Any) -> None:
        super().__init_subclass__(**options)
        if verb is not None:
            cls.verb = verb
        if "verb" in vars(cls):
            STEPS.add(cls.verb, cls)

    @model_validator(mode="after")
    def _consistent(self) -> Self:
        if self.repeatable and self.irreversible:
            reject("a step cannot be both repeatable and irreversible", "repeatable")
        if self.holds_steps:
            for key in (
                "expect",
                "fail_if",
                "retries",
                "repeatable",
                "irreversible",
                "approved",
                "hold",
                "pace",
            ):
                if key in self.model_fields_set:
                    reject(
                        f"`{key}` belongs on the steps that `{self.verb}` runs, or on a step after it", key
                    )
        return self

    async def perform(self, context: Any) -> Verdict | None:
        """Do the work, with a `StepContext`. A step that only runs other steps returns None."""
        raise NotImplementedError

    def summary(self) -> str:
        """The step in a few words, such as `click "Save"`."""
        return self.verb

    @property
    def line(self) -> int | None:
        return self._line

    @property
    def converges(self) -> bool:
        """Whether doing it twice leaves the world as doing it once does."""
        return False

    @property
    def awaited(self) -> Condition | None:
        """The condition with which this step can vouch for unchecked input before it."""
        return None

    @property
    def data_file(self) -> str | None:
        """The file that it takes its values from."""
        return None

    @property
    def stores(self) -> tuple[str, ...]:
        """The variables that it sets."""
        name = None if self.holds_steps else vars(self).get("as_")
        return (name,) if name else ()

    @property
    def recovery(self) -> Steps:
        """What runs once it has ended badly."""
        return self.on_failure

    @property
    def branches(self) -> tuple[Steps, ...]:
        """The lists of steps that may run in this one's place, in the same loop turn."""
        return ()

    @property
    def needs_desktop(self) -> bool:
        return self.uses_desktop or any(
            part.needs_desktop for part in self.parts() if isinstance(part, Step | Condition)
        )

    def walk(self) -> Iterator[Step]:
        """This step and every step inside it."""
        yield self
        for part in self.parts():
            if isinstance(part, Step):
                yield from part.walk()
