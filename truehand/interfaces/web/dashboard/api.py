"""What the pages can ask. Each method is a path under /api, and its parameters are the arguments."""

from __future__ import annotations

import asyncio
from typing import Annotated

from pydantic import Field

from truehand.config.service import ServiceJob
from truehand.config.writing import add_popup, render_popup
from truehand.engine.guards.redaction import MASK
from truehand.engine.run.repeats import at_stake
from truehand.engine.spec.base import did_you_mean, seconds_text
from truehand.interfaces.client import connect
from truehand.interfaces.web.dashboard import snippets
from truehand.interfaces.web.dashboard.state import DashboardState
from truehand.interfaces.web.traces import trace_of
from truehand.model.errors import BadInput
from truehand.model.outcome import Json, Status
from truehand.model.payloads import PopupData
from truehand.model.records import Caution, RunRequest
from truehand.model.serial import to_json

_TRIGGER = "dashboard"
_PAGE = 100
_SLOTS = 48

Number = Annotated[int, Field(ge=0, le=2**53)]
Box = tuple[Number, Number, Number, Number]


class Queries:
    """These change nothing."""

    def __init__(self, state: DashboardState) -> None:
        self._state = state

    async def now(self, after: Number = 0, wait: bool = False, watching: bool = False) -> Json:
        if watching:
            self._state.still_watching()
        return await self._state.now(after, wait=wait)

    async def overview(self, hours: Annotated[int, Field(ge=1, le=24 * 366)] = 24) -> Json:
        configuration, summaries = self._state.live.value, self._state.summaries
        records = await summaries.jobs([*configuration.jobs, *(rule.name for rule in configuration.popups)])
        return {
            **await summaries.period(hours, _SLOTS),
            "jobs": [
                await self._runnable(name, job) | records[name] for name, job in configuration.jobs.items()
            ],
            "rules": [
                {"name": rule.name, "when": rule.when.describe(), **records[rule.name]}
                for rule in configuration.popups
            ],
        }

    async def runs(self, job: str = "", status: str = "", before: Number = 0) -> Json:
        statuses, known = [each for each in status.split(",") if each], [each.value for each in Status]
        for unknown in set(statuses) - set(known):
            raise BadInput(f'There is no status "{unknown}"; {did_you_mean(unknown, known)}')
        return await self._state.summaries.page(job, statuses, before, _PAGE)

    async def trace(self, run: str) -> Json:
        trace = await trace_of(self._state.journal, run)
        name, is_rule = trace["run"]["job"], trace["run"]["trigger"] == "popup"
        known = name in self._state.live.value.jobs and not is_rule
        job = self._state.live.value.jobs[name] if known else None
        return trace | {"job": job and await self._runnable(name, job, trace["run"]["run_id"])}

    async def nodes(self) -> Json:
        return await self._state.nodes.listing(self._state.live.value)

    async def screen(self, known: str = "", read: bool = False) -> Json:
        return await self._state.glance("screen", known=known, read=read)

    async def pick(self, glance: str, number: Number) -> Json:
        picked = await self._state.glance("pick", glance_id=glance, number=number)
        return snippets.pasteable(picked["target"], picked.get("window"))

    async def popup(self, window: int) -> Json:
        return snippets.read_popup(await self._state.glance("window", window_id=window))

    async def _runnable(self, name: str, job: ServiceJob, again: str | None = None) -> Json:
        repeat = await at_stake(self._state.journal, name, Caution(again=again))
        doubtful = repeat and to_json(repeat.run) | {
            "resumable": repeat.unfinished,
            "started_with": await self._state.journal.history.variables(repeat.run.run_id),
        }
        return _job(name, job, str(self._state.live.value.zone)) | {"doubtful": doubtful}


class Commands:
    def __init__(self, state: DashboardState) -> None:
        self._state = state

    async def run(
        self,
        job: str,
        dry_run: bool = False,
        variables: dict[str, str] | None = None,
        resume: str | None = None,
        again: str | None = None,
        despite: str | None = None,
        like: str | None = None,
    ) -> Json:
        """It starts with the variables of the run that it resumes, is `like`, or repeats."""
        await self._state.live.refresh()
        if job not in (jobs := self._state.live.value.jobs):
            raise BadInput(f'There is no job "{job}"; {did_you_mean(job, jobs)}')
        given = await self._state.journal.history.variables(resume or like or again or "") | (variables or {})
        for name in (name for name, value in given.items() if MASK in value):
            raise BadInput(f"The variable {name} held a secret, which was not kept.", "Enter it again.")
        if "file" in _job(job, jobs[job], "")["needs"] and not given.get("file"):
            raise BadInput("This job is started by a new file.", "Enter that file's path as `file`.")
        request = RunRequest(
            job=job,
            trigger=_TRIGGER,
            dry_run=dry_run,
            variables=given,
            resume=resume,
            caution=Caution(again=again, despite=despite),
        )
        self._state.start(request)
        return {"run_id": request.run_id}

    async def undo(self, run: str, dry_run: bool = False) -> Json:
        run_id = (await self._state.journal.history.find(run)).run_id
        request = RunRequest(job="undo", trigger=_TRIGGER, dry_run=dry_run, parent=run_id)
        self._state.start(request, {"steps": [{"undo": run_id}]})
        return {"run_id": request.run_id}

    async def cancel(self, run: str) -> Json:
        if not (ended := await self._state.client.cancel(run)):
            raise BadInput("That run has ended already.")
        return {"cancelled": ended}

    async def clear(self, job: str) -> Json:
        async with connect(self._state.live.value, lasting=True) as client:
            return {"cleared": await client.clear(job)}

    async def stop(self) -> Json:
        await self._state.client.stop("the dashboard")
        return {"stopped": True}

    async def resume(self) -> Json:
        await self._state.client.resume()
        return {"stopped": False}

    async def answer(self, approval: str, approved: bool) -> Json:
        if not await self._state.client.answer(approval, approved):
            raise BadInput("That request is no longer waiting; it may have expired.")
        return {"approved": approved}

    async def template(self, glance: str, box: Box, name: str, anyway: bool = False) -> Json:
        cut = await self._state.glance("crop", glance_id=glance, box=box)
        if cut.get("plain") and not anyway:
            return {"doubt": "This picture has only one colour, so it fits wherever that colour is."}
        if (twins := cut.get("twins")) and not anyway:
            return {"doubt": f"This picture is on the screen {twins + 1} times, so a click would be refused."}
        return await asyncio.to_thread(snippets.save_template, self._state.live.value, name, cut["png"])

    async def rule(self, window: int, when: str, click: str, save: bool = False) -> Json:
        """Without `save`, it only shows what would be written."""
        state = self._state
        await state.live.refresh()
        popup, picture = await self._unknown_popup(window), await state.glance("window", window_id=window)
        lines = [each["text"] for each in picture["elements"]]
        rule = snippets.rule_for(state.live.value, popup, lines, when, click)
        rehearsal = await state.glance("rehearse", window_id=window, written=rule)
        if objection := rehearsal["objection"]:
            raise BadInput(objection, "Try another of its lines, or a part of one.")
        written = (
            await asyncio.to_thread(add_popup, snippets.own_file(state.live.value), rule) if save else None
        )
        return {
            "name": rule["name"],
            "yaml": render_popup(rule),
            "line": written and written.line,
            "warnings": rehearsal.get("warnings", []),
        }

    async def _unknown_popup(self, window: int) -> PopupData:
        for status in await self._state.client.statuses():
            for popup in status.unknown_popups:
                if popup.window and popup.window.id == window:
                    return popup
        raise BadInput("That popup is no longer showing.")


def _uses_file(job: ServiceJob) -> bool:
    return "file" not in job.variables and any("file" in step.placeholders() for step in job.walk())


def _job(name: str, job: ServiceJob, zone: str) -> Json:
    schedule = job.schedule
    starts = [schedule.cron or f"every {seconds_text(schedule.every or 0)}"] if schedule else []
    for trigger in job.triggers:
        if trigger.screen:
            starts.append(f"when {trigger.screen.describe()} shows")
        else:
            starts.append(
                f"on a new file in {trigger.file.name}" if trigger.file else f"after {trigger.after}"
            )
    return {
        "name": name,
        "description": job.description,
        "starts": starts,
        "zone": zone if schedule and schedule.cron else None,
        "variables": job.variables,
        "needs": ["file"] if any(trigger.file for trigger in job.triggers) and _uses_file(job) else [],
    }
