"""`menu`: choose a command from a menu bar, a hamburger button or an open context menu."""

from __future__ import annotations

import re
from typing import Annotated, Any

from pydantic import BeforeValidator, Field, WithJsonSchema

from truehand.engine.input.menu import MenuWalk
from truehand.engine.run.context import StepContext
from truehand.engine.spec.step import Step
from truehand.engine.spec.target import Target
from truehand.policies.proof import Verdict


def _items(value: Any) -> Any:
    """It is split before variables are filled in, so a value is always one item."""
    if isinstance(value, str):
        return [item.strip() for item in re.split(r"-?>|[＞→›]", value)]
    return value if isinstance(value, list | tuple) else [value]


class Menu(Step, verb="menu"):
    menu: Annotated[
        tuple[Target, ...],
        Field(min_length=1),
        BeforeValidator(_items),
        WithJsonSchema({"type": ["string", "array", "object"]}),
    ]

    def summary(self) -> str:
        return f"choose {self._name} from the menu"

    @property
    def _name(self) -> str:
        return " > ".join(item.describe() for item in self.menu)

    async def perform(self, context: StepContext) -> Verdict:
        return await MenuWalk(context, self.menu, self._name).run()
