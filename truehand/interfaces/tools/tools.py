"""Each tool's name, schema and work. What an agent may do is decided in the engine, not here."""

from __future__ import annotations

from collections.abc import Awaitable, Callable, Iterator
from dataclasses import dataclass
from functools import partial
from typing import Any, TypeVar

from pydantic import Field, ValidationError

from truehand.engine.spec.base import Spec, Text, did_you_mean
from truehand.engine.spec.step import STEPS
from truehand.interfaces.session import Session
from truehand.interfaces.tools import listing, results, steps
from truehand.interfaces.tools.decoding import decode_arguments, decode_step
from truehand.interfaces.tools.observe import Observe, Observer
from truehand.interfaces.tools.schemas import CONDITION, DURATION, schema_of
from truehand.model.errors import BadInput, TruehandError
from truehand.model.outcome import Json, Outcome, Status

S = TypeVar("S", bound=Spec)
_DEEPEST = 40
_FORMS = ("fill", "for_each", "data", "let", "rows")
"""Their keys are the user's own, so a field named "id" or "picture" is no target."""


@dataclass(frozen=True, slots=True)
class Reply:
    data: Json
    text: str
    good: bool = True
    png: bytes | None = None


@dataclass(frozen=True, slots=True)
class Tool:
    description: str
    schema: Json
    work: Callable[[Json], Awaitable[Reply]]
    read_only: bool = False


class _Once(Spec):
    idempotency_key: str | None = Field(None, description=steps.KEY["description"])
    dry_run: bool = Field(False, description=steps.DRY_RUN["description"])

    @classmethod
    def longhand(cls, value: Any) -> Any:
        return {"idempotency_key" if name == "key" else name: each for name, each in value.items()}


class _Batch(_Once):
    steps: list[dict[str, Any]] = Field(min_length=1, max_length=500)
    window: Text | None = Field(None, description="The steps' default window.")
    timeout: str | float | None = Field(None, description="The steps' default timeout.")
    strict: bool | None = Field(None, description="A later check proves only the steps that led to it.")


class _RunJob(_Once):
    job: Text
    variables: dict[str, str] = Field(default_factory=dict)
    resume: Text | None = Field(None, description="A run whose verified rows are not done again.")
    from_: int | None = Field(None, alias="from", ge=1, description="The first step to run, from 1.")
    until: int | None = Field(None, ge=1, description="The last step to run.")


class _Runs(Spec):
    run: Text | None = Field(None, description="One run in full: its id, or `last`.")
    job: Text | None = None
    status: Status | None = Field(None, description=f"One of {', '.join(Status)}.")
    limit: int = Field(10, ge=1, le=200)


_VERIFY: Json = {
    "type": "object",
    "properties": {
        "expect": CONDITION,
        "run": {"type": "string", "description": "The action's run id. Default: your last action."},
        "timeout": DURATION,
    },
    "required": ["expect"],
}


class Toolbox:
    def __init__(self, session: Session) -> None:
        self.session, self.observer = session, Observer(session)
        plugged_in = [verb for verb in session.configuration.guards.agents.steps if verb in STEPS.kinds]
        self.tools = {
            "observe": Tool(
                "List the windows, their tables and elements with ids, any popup, and your last result.",
                schema_of(Observe),
                self._observe,
                read_only=True,
            ),
            **{
                verb: Tool(*steps.describe(verb), partial(self._step, verb), verb in ("wait", "read"))
                for verb in (*steps.TOOLS, *plugged_in)
            },
            "batch": Tool(
                'Do steps in a row, such as [{"click": "File"}, {"click": "Save", "expect": "Saved"}], and'
                " stop at the first that goes wrong. A step with no `expect` is proved by a later one's,"
                " and listed in `assumed`. A step has its tool's name as a key, with that tool's first"
                ' argument as its value: {"type": TEXT, "into": TARGET}, {"select": OPTION, "from": TARGET},'
                ' {"choose_file": FILE, "from": TARGET}, {"read": TARGET, "as": NAME}. There are also'
                ' {"for_each": {"table": FILE}, "steps": [...]}, in which "{row.payee}" is a cell,'
                ' {"if": CONDITION, "then": [...]}, {"while": CONDITION, "limit": 50, "steps": [...]} and'
                ' {"let": {NAME: EXPRESSION}}.',
                schema_of(_Batch),
                self._batch,
            ),
            "verify": Tool(
                "Settle an unverified action without sending anything: `expect` must have been false on the"
                " screen from before it, and be true now. Call it before any other action.",
                _VERIFY,
                self._verify,
                read_only=True,
            ),
            "jobs": Tool(
                "List the user's jobs and their variables.", schema_of(Spec), self._jobs, read_only=True
            ),
            "run_job": Tool("Run one of the user's jobs.", schema_of(_RunJob), self._run_job),
            "runs": Tool(
                "List past runs, newest first, or show one.", schema_of(_Runs), self._runs, read_only=True
            ),
        }

    async def call(self, name: str, arguments: Json) -> Reply:
        try:
            if name not in self.tools:
                raise BadInput(f'There is no tool "{name}"; {did_you_mean(name, self.tools)}')
            # Some models fill in every optional argument with null.
            return await self.tools[name].work({k: v for k, v in arguments.items() if v is not None})
        except TruehandError as error:
            return _reply(results.of_error(error))

    async def _observe(self, arguments: Json) -> Reply:
        data = await self.observer.observe(_parse(Observe, arguments))
        png = await self.observer.png(data["picture"]["id"]) if "picture" in data else None
        return Reply(data, listing.in_lines(data), png=png)

    async def _step(self, verb: str, arguments: Json) -> Reply:
        once: Json = {k: arguments.pop(k) for k in ("idempotency_key", "key", "dry_run") if k in arguments}
        return await self._batch({"steps": [steps.to_step(verb, arguments)], **once})

    async def _batch(self, arguments: Json) -> Reply:
        batch = _parse(_Batch, arguments)
        defaults = batch.model_dump(include={"window", "timeout", "strict"}, exclude_none=True)
        key, dry_run = batch.idempotency_key, batch.dry_run
        written = [decode_step(step) for step in batch.steps]
        return await self._aimed(
            written, lambda: self.session.act(written, defaults, key=key, dry_run=dry_run)
        )

    async def _verify(self, arguments: Json) -> Reply:
        run_id = arguments.pop("run", None) or arguments.pop("run_id", None)
        step = steps.to_step("verify", {"expect" if k == "condition" else k: v for k, v in arguments.items()})
        step = decode_step(step)
        return await self._aimed([step], lambda: self.session.verify(step, run_id and str(run_id)))

    async def _aimed(self, written: list[Json], run: Callable[[], Awaitable[Outcome]]) -> Reply:
        """Points on pictures become points on the desktop, in place."""
        mappings = list(_mappings(written, _DEEPEST))
        for target in (each for each in mappings if "picture" in each):
            self._convert(target)
        if any("id" in each for each in mappings) and not await self.observer.ids_hold():
            message = "Truehand has restarted since that element was listed."
            return _reply(results.of_refusal("stale_element", message, "Observe again, and use a new id."))
        return _reply(results.of_outcome(await run()))

    def _convert(self, target: Json) -> None:
        picture = self.observer.picture(target.pop("picture"))
        match target:
            case {"at": [int() | float() as x, int() | float() as y], **rest} if not rest:
                point = picture.to_desktop(x, y)
                target["at"] = [point.x, point.y]
            case _:
                raise BadInput('A point on a picture is written {"at": [x, y], "picture": "p1"}.')

    async def _jobs(self, arguments: Json) -> Reply:
        _parse(Spec, arguments)
        configuration = await self.session.current()
        allowed = configuration.guards.agents.jobs
        jobs = [
            {"name": name, "description": job.description, "variables": job.variables}
            for name, job in configuration.jobs.items()
            if allowed is None or name in allowed
        ]
        return Reply({"jobs": jobs}, "\n".join(map(listing.quoted, jobs)) or "There are no jobs.")

    async def _run_job(self, arguments: Json) -> Reply:
        asked = _parse(_RunJob, {"job" if k in ("target", "name") else k: v for k, v in arguments.items()})
        outcome = await self.session.run_job(
            asked.job,
            asked.variables,
            key=asked.idempotency_key,
            dry_run=asked.dry_run,
            resume=asked.resume,
            first=asked.from_,
            last=asked.until,
        )
        return _reply(results.of_outcome(outcome))

    async def _runs(self, arguments: Json) -> Reply:
        asked = _parse(_Runs, arguments)
        if asked.run:
            result = results.of_outcome(await self.session.outcome(asked.run))
            return Reply(result, results.in_lines(result))
        runs = [
            results.in_brief(each) for each in await self.session.runs(asked.job, asked.status, asked.limit)
        ]
        lines = [f"{r['run_id']} {r['job']} {r['status']} {listing.quoted(r['message'])}" for r in runs]
        return Reply({"runs": runs}, "\n".join(lines) or "There are no runs.")


def _reply(result: Json) -> Reply:
    return Reply(result, results.in_lines(result), Status(result["status"]).good)


def _parse(kind: type[S], arguments: Json) -> S:
    try:
        return kind.model_validate(decode_arguments(kind, arguments))
    except ValidationError as error:
        first = error.errors()[0]
        where = "/".join(map(str, first["loc"]))
        raise BadInput(f"{where}: {first['msg'].removeprefix('Value error, ')}") from None


def _mappings(value: object, depth: int) -> Iterator[Json]:
    if not depth:
        raise BadInput("The steps are nested too deeply.")
    if isinstance(value, dict):
        yield value
        value = [each for key, each in value.items() if key not in _FORMS and "write" not in value]
    for each in value if isinstance(value, list) else ():
        yield from _mappings(each, depth - 1)
