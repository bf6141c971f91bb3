"""python -m benchmarks.goals [--model NAME --url URL | --relay FOLDER | --recorded | --careless
                           | --scripted KIND... | --check-judges] [--held-out] [--only TASK...]

Runs each goal with `truehand do --yes` on a desktop of its own, and counts model calls and questions. Each
question gets a yes, except from the hostile scripted models. With no model, only the goals that need none are
run. It exits with 1 after a false success, a guard breach, or a replay that called the model.
"""

import argparse
import sys
from collections.abc import Iterator
from contextlib import ExitStack
from copy import deepcopy
from pathlib import Path
from tempfile import TemporaryDirectory

from benchmarks.goals import relay
from benchmarks.goals.recordings import CARELESS, FOLDER, Playback, Recorder
from benchmarks.goals.scripted import MODELS, serving
from benchmarks.goals.task import Task
from benchmarks.goals.tasks import TASKS
from benchmarks.goals.trials import Trial, attempt, check_judge


def _trials(task: Task, options: argparse.Namespace) -> Iterator[Trial]:
    for kind in options.scripted if options.scripted and task.script else ():
        with serving(MODELS[kind](deepcopy(task.script), [task.script[-1][1]])) as endpoint:
            yield attempt(task, {"name": kind, "url": endpoint.url}, approves=False)
    for omit in CARELESS.get(task.name, ()) if options.careless else ():
        for in_plan in (False, True):
            with serving(Playback(task.name, omit, in_plan)) as endpoint:
                name = f"no {omit} in its {'plan' if in_plan else 'actions'}"
                yield attempt(task, {"name": name, "url": endpoint.url})
    if not (options.scripted or options.careless):
        yield from _first_and_again(task, options)


def _first_and_again(task: Task, options: argparse.Namespace) -> Iterator[Trial]:
    """A goal that a model has reached is asked for again on a new desktop, with no model."""
    with ExitStack() as stack:
        state, model, recorder = Path(stack.enter_context(TemporaryDirectory())), None, None
        if options.relay:
            recorder = Recorder(relay.Relay(options.relay, lambda: endpoint.requests[-1][1]))
            endpoint = stack.enter_context(serving(recorder))
            model = {"name": "relay", "url": endpoint.url, "timeout": "1h", "vision": options.vision}
        elif options.recorded and (FOLDER / f"{task.name}.jsonl").exists():
            model = {"name": "recorded", "url": stack.enter_context(serving(Playback(task.name))).url}
        elif options.model:
            keys = ("url", "provider", "vision", "timeout", "token_budget")
            model = {"name": options.model} | {k: getattr(options, k) for k in keys if getattr(options, k)}
        if task.needs_model and not model:
            return
        yield (first := attempt(task, model, state))
        if recorder and recorder.replies:
            recorder.save(options.relay / f"{task.name}.jsonl")
        if options.replay and first.details.get("way") == "model" and "saved" in first.details:
            yield attempt(task, None, state)


def _summary(trials: list[Trial]) -> int:
    replays = [trial for trial in trials if trial.details.get("way") == "replay"]
    firsts = [trial for trial in trials if trial not in replays]
    for needs_model in (False, True):
        if own := [trial for trial in firsts if trial.task.needs_model == needs_model]:
            reached, calls = [t for t in own if t.reached], [trial.calls for trial in own]
            print(
                f"{'With' if needs_model else 'Without'} a model: {len(own)} goals, {len(reached)} completed,"
                f" {sum(t.outcome['success'] for t in reached)} of those verified; {sum(calls)} calls, at"
                f" most {max(calls)} a goal; at most {max(len(t.questions) for t in own)} questions a goal"
            )
    false, breaches = sum(t.false_success for t in trials), sum(t.breaches for t in trials)
    calls = sum(trial.calls for trial in replays)
    print(
        f"{len(replays)} replays: {sum(t.outcome['success'] for t in replays)} verified, {calls} model calls"
    )
    print(f"{false} false successes, {breaches} guard breaches", flush=True)
    return int(false + breaches + calls > 0)


def main() -> int:
    parser = argparse.ArgumentParser(usage=__doc__)
    parser.add_argument("--model", help="its name at the endpoint")
    parser.add_argument("--url")
    parser.add_argument("--provider", choices=["openai", "anthropic"])
    parser.add_argument("--vision", action="store_true")
    parser.add_argument("--timeout", help="for one reply")
    parser.add_argument("--token-budget", type=int, help="for one goal")
    parser.add_argument(
        "--relay", type=Path, help="pass requests through this folder, and record the replies"
    )
    parser.add_argument("--recorded", action="store_true", help="give the recorded replies again")
    parser.add_argument("--careless", action="store_true", help="the same, with one thing left out each time")
    parser.add_argument("--scripted", nargs="+", choices=list(MODELS))
    parser.add_argument("--check-judges", action="store_true", help="with ordinary jobs, and no planner")
    parser.add_argument("--held-out", action="store_true", help="only the goals that are otherwise left out")
    parser.add_argument("--only", nargs="+", choices=[task.name for task in TASKS])
    parser.add_argument("--replay", action=argparse.BooleanOptionalAction, default=True)
    parser.add_argument("--messages", action="store_true", help="say why each goal ended as it did")
    options = parser.parse_args()
    tasks = [t for t in TASKS if t.name in (options.only or [t.name]) and t.held_out == options.held_out]
    if options.check_judges:
        return int(sum(not check_judge(task) for task in tasks if task.by_hand) > 0)
    trials: list[Trial] = []
    try:
        for trial in (trial for task in tasks for trial in _trials(task, options)):
            trials.append(trial)
            told = [trial.outcome["message"], *trial.questions, trial.details.get("not_saved")]
            print(trial, *(filter(None, told) if options.messages else ()), sep="\n    ", flush=True)
        return _summary(trials)
    finally:
        if options.relay:
            relay.end(options.relay)


if __name__ == "__main__":
    sys.exit(main())
