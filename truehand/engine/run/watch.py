"""One condition, read again and again."""

from __future__ import annotations

import asyncio
from collections.abc import Iterator
from dataclasses import dataclass, field, replace

from truehand.engine.screen.view import View
from truehand.engine.spec.condition import Condition, Reading
from truehand.model.text import label_key
from truehand.policies.scope import Scope


@dataclass(slots=True, eq=False)
class Watch:
    condition: Condition
    scope: Scope
    proving: bool = False
    first: Reading | None = None
    last: Reading | None = None
    since: float = field(default_factory=lambda: asyncio.get_running_loop().time())
    """When the first reading was taken. Other input counts from then."""

    def is_like(self, other: Watch) -> bool:
        return self.condition == other.condition and self.scope.name == other.scope.name

    async def read(self, view: View) -> Reading:
        self.last = await self.condition.read(
            replace(view, scope=self.scope, proving=self.proving), self.last
        )
        self.first = self.first or self.last
        return self.last

    @property
    def fired(self) -> bool:
        """Whether it is true in a way that it was not at first, such as a second error beside an old one."""
        if not (self.first and self.last and self.last.holds):
            return False
        old = {label_key(element.text) for element in self.first.evidence}
        return (
            self.first.answer is not True
            or self.last.was_false
            or any(label_key(element.text) not in old for element in self.last.evidence)
        )

    def sights(self) -> Iterator[Condition]:
        """The parts that wait for something to appear on the screen."""
        pending = [self.condition]
        while pending:
            condition = pending.pop()
            if condition.on_screen:
                yield condition
            elif not condition.negates:
                pending += condition.inner_conditions()
