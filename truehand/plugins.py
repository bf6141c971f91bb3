"""What a package needs to add a step or a condition, through `truehand.steps` or `truehand.conditions`."""

from truehand.engine.run.context import StepContext
from truehand.engine.run.endings import Refusal
from truehand.engine.screen.view import View
from truehand.engine.spec.base import Duration, Text
from truehand.engine.spec.condition import Condition, Reading
from truehand.engine.spec.step import Step
from truehand.policies.proof import Verdict

__all__ = ["Condition", "Duration", "Reading", "Refusal", "Step", "StepContext", "Text", "Verdict", "View"]
