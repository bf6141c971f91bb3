"""Input that nothing will check, as far as the text of a job shows it."""

from __future__ import annotations

from collections.abc import Iterator

from truehand.engine.spec.condition import Condition
from truehand.engine.spec.settings import Settings
from truehand.engine.spec.step import Step, Steps

_BLIND = ("click", "double_click", "right_click", "hover", "drag", "scroll", "press", "menu", "command")
"""The steps that read nothing back."""
_ADVICE = "Give it an `expect`, or put a `wait` after it."


def unchecked_input(settings: Settings, name: str) -> Iterator[tuple[Step, str]]:
    """The steps that can only leave the job `unverified`. A job that others call may be checked by them."""
    found: dict[int, tuple[Step, str]] = {}

    def scan(steps: Steps, checked: bool, why: str) -> bool:
        """From the end. Returns whether a check is sure to follow whatever comes before these steps."""
        for step in reversed(steps):
            if step.verb == "job":
                checked = scan(settings.jobs[vars(step)["job"]].steps, checked, why)
            elif step.branches:
                checked = all([scan(branch, checked, why) for branch in step.branches])  # noqa: C419
            elif step.holds_steps:
                body = vars(step).get("steps", ())
                checked |= scan(
                    body, False, "nothing later in its loop checks this, so the first turn ends it"
                )
            elif _proves(step.expect or step.awaited) or step.writes_steps or step.verb == "choose_file":
                checked = True
            elif step.verb in _BLIND and not (checked or vars(step).get("until")):
                found[id(step)] = (step, f"{why} unverified. {_ADVICE}")
        return checked

    if not any(name in job.calls() for job in settings.jobs.values()):
        scan(settings.jobs[name].steps, False, "nothing checks this input, so the job will end")
    return reversed(found.values())


def _proves(condition: Condition | None) -> bool:
    """Variables, changed pixels and a model's opinion never show that an input worked."""
    leaves = condition.leaves() if condition else ()
    return any(not {"test", "changed", "ask"} & set(leaf.keys()) for leaf in leaves)
