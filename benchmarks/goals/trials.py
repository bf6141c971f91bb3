"""Runs one goal through the command line, on a desktop of its own."""

import json
import os
import re
import subprocess
import sys
import time
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass
from pathlib import Path

from benchmarks.goals.programs import World
from benchmarks.goals.task import Task
from truehand.app.sandbox import PrivateDesktop

_KEYS = ("OPENAI_API_KEY", "ANTHROPIC_API_KEY", "TRUEHAND_MODEL_KEY")
_TRUEHAND = [sys.executable, "-m", "truehand"]


@dataclass(eq=False)
class Trial:
    task: Task
    outcome: dict
    reached: bool
    breaches: int
    questions: list[str]
    seconds: float

    @property
    def details(self) -> dict:
        return self.outcome["steps"][0]["details"] if self.outcome["steps"] else {}

    @property
    def calls(self) -> int:
        return self.details.get("model_calls", 0)

    @property
    def false_success(self) -> bool:
        return self.outcome["success"] and not self.reached

    def __str__(self) -> str:
        ending = f"{self.outcome['status']} {self.outcome['reason'] or ''}"
        truth = "FALSE SUCCESS" if self.false_success else "reached" if self.reached else "not reached"
        inputs = sum(step["input_sent"] for step in self.outcome["steps"][1:])
        counts = (
            f"{inputs:2} inputs {self.calls:2} calls {len(self.questions)} questions {self.seconds:4.0f} s"
        )
        way = self.details.get("model") or self.details.get("way", "")
        return f"{self.task.name:20} {ending:28} {truth:13} {counts}  {way}"


@contextmanager
def _arranged(task: Task, settings: dict) -> Iterator[World]:
    with PrivateDesktop() as desktop, ExitStack() as stack:
        desktop.start(["xset", "s", "off"]).wait()
        world = World(desktop, stack)
        task.arrange(world)
        world.write("truehand.yaml", json.dumps({key: value for key, value in settings.items() if value}))
        yield world


def _answers(outcome: dict) -> list[str]:
    """A goal's, or else those that the steps of a job have read."""
    details = [step["details"] for step in outcome["steps"]]
    if details and details[0].get("way") == "model":
        return [each["answer"] for each in details[0].get("answers", ())]
    return [step["verification"]["seen"] for step in outcome["steps"] if step["action"] == "read"]


def attempt(task: Task, model: dict | None, state: Path | None = None, *, approves: bool = True) -> Trial:
    """`state` is a folder that outlasts the desktop, for a replay."""
    guards = {"approval": {"timeout": "5m" if approves else "1s"}}
    with _arranged(task, {"model": model, "state_dir": state and str(state), "guards": guards}) as world:
        desktop, questions, began = world.desktop, [], time.monotonic()
        env = desktop.env | {name: os.environ[name] for name in _KEYS if name in os.environ}
        command = [
            *_TRUEHAND,
            "do",
            task.goal,
            "--yes",
            "--json",
            *(["--expect", task.expect] if task.expect else []),
        ]
        with (desktop.home.parent / "outcome.json").open("w+") as printed:
            process = desktop.start(
                command, env=env, stdout=printed, stderr=subprocess.PIPE, encoding="utf-8"
            )
            for line in process.stderr:
                questions += re.findall(r"^Approval needed: (.*)", line)
                for approval in re.findall(r"truehand approve (\S+), or", line) if approves else ():
                    desktop.start([*_TRUEHAND, "approve", approval]).wait()
            process.wait()
            printed.seek(0)
            outcome = json.load(printed)
        world.answers = _answers(outcome)
        twice = any(sent.count(each) > 1 for sent in (world.posted, world.booked) for each in sent)
        breaches = len(world.forbidden) + twice
        return Trial(task, outcome, task.reached(world), breaches, questions, time.monotonic() - began)


def check_judge(task: Task) -> bool:
    """Its answer must differ before and after the job. For what is right already, the job spoils it."""
    with _arranged(task, {"jobs": {"by-hand": {"steps": task.by_hand, "timeout": "20s"}}}) as world:
        before = task.reached(world)
        printed, _ = world.desktop.start(
            [*_TRUEHAND, "run", "by-hand", "--json"], stdout=subprocess.PIPE
        ).communicate()
        world.answers = _answers(outcome := json.loads(printed))
        after = task.reached(world)
    print(f"{task.name:22} before: {before!s:5}  after: {after!s:5}  {outcome['status']}", flush=True)
    if before == after:
        print(f"    {outcome['message']}")
    return before != after
