"""What every condition has. A subclass registers by naming keys: `class Gone(Condition, keys=["gone"])`."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from typing import TYPE_CHECKING, Annotated, Any, ClassVar

from pydantic import PlainValidator, ValidationInfo, WithJsonSchema

from truehand.engine.screen.view import View
from truehand.engine.spec.base import Spec, reject
from truehand.engine.spec.registry import Registry
from truehand.model.screen import Element

CONDITIONS: Registry[Condition] = Registry("condition")


@dataclass(frozen=True, slots=True)
class Reading:
    """A condition's answer at one moment: yes, no, or None for unknown."""

    answer: bool | None
    method: str
    seen: str = ""
    """What was found, as a clause; for an unknown answer, why it is unknown."""
    evidence: tuple[Element, ...] = ()
    confidence: float = 1.0
    doubt: str | None = None
    """Why a yes proves nothing."""
    was_false: bool = False
    """An earlier reading of the same watch said no."""
    memory: Any = None
    """Whatever the condition wants back at its next reading."""

    @property
    def holds(self) -> bool:
        return self.answer is True and self.doubt is None

    @property
    def only_supports(self) -> bool:
        """Changed pixels and a model's opinion are never the new thing that proves an input."""
        return set(self.method.split("+")) <= {"pixels", "model"}

    @property
    def proves(self) -> bool:
        return self.holds and self.was_false


class Condition(Spec):
    on_screen: ClassVar[bool] = True
    negates: ClassVar[bool] = False
    polled: ClassVar[bool] = False
    """Whether the answer can change while the screen does not."""
    replayable: ClassVar[bool] = False
    """Whether a picture and its list of windows decide the answer, so that it can be read late."""

    def __init_subclass__(cls, keys: Sequence[str] = (), **options: Any) -> None:
        super().__init_subclass__(**options)
        for key in keys:
            CONDITIONS.add(key, cls)

    async def check(self, view: View, previous: Reading | None) -> Reading:
        """Answer now. `previous` is this watch's last reading, or None for its first."""
        raise NotImplementedError

    def describe(self) -> str:
        """What is expected, such as `"Saved"` or `the file report.pdf`."""
        raise NotImplementedError

    async def read(self, view: View, previous: Reading | None = None) -> Reading:
        # Its readings are compared with each other, so all must be made in the same way.
        reading = await self.check(replace(view, closely=False), previous)
        was_false = previous is not None and (previous.was_false or previous.answer is False)
        return replace(reading, was_false=was_false and not reading.only_supports)

    @property
    def needs_desktop(self) -> bool:
        return self.on_screen or any(part.needs_desktop for part in self.inner_conditions())

    @property
    def needs_polling(self) -> bool:
        return self.polled or any(part.needs_polling for part in self.inner_conditions())

    def leaves(self) -> list[Condition]:
        return [leaf for part in self.inner_conditions() for leaf in part.leaves()] or [self]

    def inner_conditions(self) -> list[Condition]:
        return [part for part in self.parts() if isinstance(part, Condition)]


def _parse(raw: Any, info: ValidationInfo) -> Condition:
    if isinstance(raw, Condition):
        return raw
    if isinstance(raw, list | tuple):
        reject("several conditions need `all: [...]` or `any: [...]`")
    if not isinstance(raw, Mapping) and raw is not None:
        raw = {"text": raw}
    return CONDITIONS.parse(raw, info)


if TYPE_CHECKING:
    AnyCondition = Annotated[Condition, None]
else:
    AnyCondition = Annotated[
        Any,
        PlainValidator(_parse),
        WithJsonSchema({"type": ["string", "number", "object"], "title": "Condition"}),
    ]
