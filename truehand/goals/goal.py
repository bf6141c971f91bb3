"""`goal`: say what is wanted, and have the steps found for it."""

from __future__ import annotations

import asyncio
import importlib
from functools import lru_cache
from typing import Self

from pydantic import Field, model_validator

from truehand.engine.run.context import StepContext
from truehand.engine.spec.base import Text, reject
from truehand.engine.spec.step import Step
from truehand.policies.proof import Verdict

LONGEST_GOAL = 2000


class Goal(Step, verb="goal"):
    """Reach a goal that is stated in English or Chinese."""

    uses_desktop = False
    writes_steps = True

    goal: Text = Field(max_length=LONGEST_GOAL)
    folder: Text | None = None
    max_steps: int = Field(default=100, ge=1, le=10_000)
    max_sub_goal_steps: int = Field(default=20, ge=1, le=1000)
    replay: bool = True

    @model_validator(mode="after")
    def _keeps_its_guards(self) -> Self:
        for key in ("approved", "irreversible", "repeatable", "retries"):
            if key in self.model_fields_set:
                reject(f"`{key}` belongs on a step that is known in advance, as in a goal's saved job", key)
        return self

    @property
    def needs_desktop(self) -> bool:
        """It may. Where there is none, it still finds out whether it can do without."""
        return super().needs_desktop or not _only_files(self.goal)

    def summary(self) -> str:
        return f"goal: {self.goal}"

    async def perform(self, context: StepContext) -> Verdict:
        dispatch = await asyncio.to_thread(importlib.import_module, "truehand.goals.dispatch")
        verdict: Verdict = await dispatch.reach(context, self)
        return verdict


@lru_cache(maxsize=64)
def _only_files(goal: str) -> bool:
    from truehand.goals.everyday import understand

    return understand(goal, None).only_files
