"""Input that nothing will check, as far as the text of a job shows it."""

from __future__ import annotations

from collections.abc import Iterator, Sequence

from truehand.engine.spec.condition import Condition
from truehand.engine.spec.settings import Settings
from truehand.engine.spec.step import Step, Steps
from truehand.policies.file_dialogs import mode_named

_BLIND = ("click", "double_click", "right_click", "hover", "drag", "scroll", "press", "menu", "command")
"""The steps that read nothing back."""
_ADVICE = "Give it an `expect`, or put a `wait` after it."


def unchecked_input(settings: Settings, name: str) -> Iterator[tuple[Step, str]]:
    """The steps that can only leave the job `unverified`. A job that others call may be checked by them."""
    found: dict[int, tuple[Step, str]] = {}

    def scan(steps: Steps, checked: bool, why: str) -> bool:
        """From the end. Returns whether a check is sure to follow whatever comes before these steps."""
        for index, step in reversed(list(enumerate(steps))):
            may_save = step.verb == "choose_file" and not _only_opens(step, steps[:index])
            if step.verb == "job":
                checked = scan(settings.jobs[vars(step)["job"]].steps, checked, why)
            elif step.branches:
                checked = all([scan(branch, checked, why) for branch in step.branches])  # noqa: C419
            elif step.holds_steps:
                body = vars(step).get("steps", ())
                checked |= scan(
                    body, False, "nothing later in its loop checks this, so the first turn ends it"
                )
            elif _proves(step.expect or step.awaited) or step.writes_steps or may_save:
                checked = True
            elif step.verb in (*_BLIND, "choose_file") and not (checked or _sees_its_result(step)):
                found[id(step)] = (step, f"{why} unverified. {_ADVICE}")
        return checked

    if not any(name in job.calls() for job in settings.jobs.values()):
        scan(settings.jobs[name].steps, False, "nothing checks this input, so the job will end")
    return reversed(found.values())


def _sees_its_result(step: Step) -> bool:
    return bool(vars(step).get("until") or vars(step).get("from_"))


def _only_opens(choice: Step, earlier: Sequence[Step]) -> bool:
    """By its `mode`, or else by the name of the command that shows the dialog."""
    own, last = vars(choice), vars(earlier[-1]) if earlier else {}
    commands = [own["from_"]] if own["from_"] else last.get("menu") or [last.get("click")]
    labels = [command.label for command in commands if command and command.label]
    return (own["mode"] or mode_named(labels)) == "open"


def _proves(condition: Condition | None) -> bool:
    """Variables, changed pixels and a model's opinion never show that an input worked."""
    leaves = condition.leaves() if condition else ()
    return any(not {"test", "changed", "ask"} & set(leaf.keys()) for leaf in leaves)
