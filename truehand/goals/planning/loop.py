"""The loop: agree on a contract, take the model's actions turn by turn, and report each part's status."""

from __future__ import annotations

import asyncio
from dataclasses import replace

from truehand.engine.run.endings import Declined
from truehand.goals.everyday.documents import rows_of
from truehand.goals.models.client import Model
from truehand.goals.models.replies import Plan, Review, Turn
from truehand.goals.observing import Observation, observe
from truehand.goals.planning import coverage, leftovers, saving, unaccounted
from truehand.goals.planning.acting import Actor
from truehand.goals.planning.choosing import Chooser
from truehand.goals.planning.contract import EVENTS, Contract, Part, accept
from truehand.goals.planning.history import History
from truehand.goals.planning.request import Request
from truehand.goals.run import GoalRun
from truehand.goals.verifier.case import Outline
from truehand.model.errors import BadInput
from truehand.model.frame import Pixels
from truehand.model.outcome import Json, Status
from truehand.policies.proof import Verdict

_PLAN_ATTEMPTS, _FRUITLESS_TURNS, _CLAIMS = 4, 5, 2
_TREE_STARTS = 1.0
"""A browser builds its accessibility tree only when it is first asked for it."""
_LONGEST_DOCUMENT = 30_000
_SAY_THE_CHECK = 'Say yourself what proves it, as with --expect "Saved", or `expect` on the step.'
_ACCOUNT = "Give a check for each that is to be entered or chosen, and put the others in `not_values`."
_STATES = {"reached": "reached", "unprovable": "unprovable", "none": "unchecked"}


async def reach_by_model(run: GoalRun, model: Model) -> Verdict:
    await model.open()
    history = History(run.goal)
    chooser = Chooser(run, history)
    await chooser.open()
    seen = await observe(run.context) if run.context.run.desk else None
    if seen and not run.shown and any(i.role in ("", "button") for i in seen.scene.items[:1]):
        await asyncio.sleep(_TREE_STARTS)
        seen = await observe(run.context)
    history.screens.append(seen.scene if seen else Outline())
    actor, contract = await _agree(run, model, history, chooser, seen)
    binding = [part for part in contract.parts if part.binding and part.kind != "none"]
    final = binding[0].in_words() if contract.settled_by_user else None
    final = final if contract.by_clause else " and ".join(part.in_words() for part in binding)
    await run.announce("model", [(part.intent, part.in_words()) for part in _listed(contract)], final)
    if aside := [*contract.set_aside, *(v.text for v in contract.excused if not v.among(contract.set_aside))]:
        run.record["not_values"] = list(dict.fromkeys(aside))
    if run.context.dry_run:
        return Verdict(Status.SKIPPED, f"Would work until {'; '.join(p.in_words() for p in binding)}.")
    work = _Work(run, model, history, contract, actor)
    try:
        return await work.until_proven()
    finally:
        work.report()


async def _agree(
    run: GoalRun, model: Model, history: History, chooser: Chooser, seen: Observation | None
) -> tuple[Actor, Contract]:
    """A plan that a person has been shown is kept, or nothing is done."""
    request, outline = await asyncio.to_thread(Request.of, run.goal, run.cwd), history.screens[0]
    told: Json = {
        "clauses": {str(number): clause for number, clause in enumerate(request.clauses, 1)},
        "values": list(dict.fromkeys(value.text for value in request.values)),
        "current_folder": str(run.cwd),
    }
    if run.step.expect:
        told["final_check_is_given"] = run.step.expect.describe()
    shown = Plan.model_validate(run.shown["proposal"]) if run.shown else None
    titles = [f"{pane.title} {pane.app}" for pane in outline.windows]
    reminded = bool(shown)
    for attempt in range(1 if shown else _PLAN_ATTEMPTS):
        plan = shown or await model.ask(Plan, history.briefing(outline) | told, await _picture(model, seen))
        try:
            unread = [name for name in plan.read_first if name not in history.documents]
            for name in unread:
                history.documents[name] = await _document(run, request, name)
            if unread and not shown:
                told["objection"] = "`documents` now has what you asked for. Give the plan."
                continue
            contract = await asyncio.to_thread(accept, plan, request, titles, run.step.expect)
            # Only once, since the form may turn out to have no room for them, or to have them as labels.
            left = [] if reminded or attempt + 1 == _PLAN_ATTEMPTS else unaccounted.in_plan(contract, history)
            if left and contract.by_clause:
                reminded, told["last_plan"] = True, plan.model_dump(mode="json", exclude_defaults=True)
                raise BadInput(f"These words of the goal are in no check: {'; '.join(left)}. {_ACCOUNT}")
            actor = Actor(run, history, contract, chooser)
            await actor.evidence.arm(seen)
            _require_news(contract)
        except BadInput as error:
            told["objection"] = error.message
            continue
        run.record["proposal"] = plan.model_dump(mode="json") | {"read_first": list(history.documents)}
        return actor, contract
    message = f"{model.name} gave no plan that could be proven. {told['objection']}"
    raise Declined("plan_refused", message, _SAY_THE_CHECK)


def _require_news(contract: Contract) -> None:
    """A check that is true already is kept only where it may go and come back before it counts."""
    checked = [part for part in contract.parts if part.binding and part.kind != "none"]
    true = [part for part in checked if part.watch and part.watch.first and part.watch.first.answer]
    if true and true[0].own:
        message = f"The final check, {true[0].in_words()}, is already true, so it could prove nothing."
        raise Declined("already_true", message, "Expect something new.")
    if idle := [part for part in true if not part.form and len(true) == len(checked)]:
        raise BadInput(f"It is already true that {idle[0].in_words()}, so that could prove nothing.")


async def _document(run: GoalRun, request: Request, name: str) -> list[list[str]]:
    if "\0" in name or not request.gives(path := request.path(name)):
        raise BadInput(f"The goal does not name {name}.")
    await run.permit({"fill": str(path)})
    rows = await asyncio.to_thread(rows_of, path)
    if sum(len(cell) for row in rows for cell in row) > _LONGEST_DOCUMENT:
        raise BadInput(
            f"{name} has more than the {_LONGEST_DOCUMENT:,} characters that a goal can work from."
        )
    return rows


async def _picture(model: Model, seen: Observation | None) -> Pixels | None:
    if not (seen and model.settings.vision):
        return None
    return (await asyncio.to_thread(seen.picture, marked=True)).frame.crop()


def _listed(contract: Contract) -> list[Part]:
    """The final check has a line of its own."""
    steps = [part for part in contract.parts if not part.own and (contract.by_clause or not part.binding)]
    return steps or contract.parts


class _Work:
    def __init__(
        self, run: GoalRun, model: Model, history: History, contract: Contract, actor: Actor
    ) -> None:
        self._run, self._model, self._history = run, model, history
        self._contract, self._actor = contract, actor
        self._passed: list[Part] = []
        """Steps on the way that the model has declared finished."""
        self._reviewed: tuple[int, str | None] = (-1, None)

    async def until_proven(self) -> Verdict:
        run, history, actor = self._run, self._history, self._actor
        await actor.observe()
        fruitless = claims = 0
        spent: dict[Part, int] = {}
        while not (self._ready and await self._objection() is None):
            part = self._current
            run.context.progress(part.intent, self._contract.parts.index(part) + 1, len(self._contract.parts))
            spent[part] = spent.get(part, 0) + 1
            if spent[part] > run.step.max_sub_goal_steps:
                message = f'"{part.intent}" was not reached in {run.step.max_sub_goal_steps} turns.'
                raise Declined("step_limit", message, "Raise `max_sub_goal_steps`.")
            told = self._briefing() | {"sub_goal": part.intent, "milestone": part.in_words()}
            reply = await self._model.ask(Turn, told, await _picture(self._model, actor.seen))
            done = len(history.actions)
            completed = await self._carry_out(reply, part)
            if len(history.actions) > done and not self._ready:
                await actor.come_to_rest()
            progress = any(t.attempt.changed or t.do == "read" for t in history.actions[done:] if t.went_well)
            if reply.cannot.strip() and not (reply.finished or progress):
                return self._not_proven(
                    f"The model gives up: {reply.cannot.strip()[:300]}", "goal_not_reached"
                )
            if reply.finished and completed and not self._passes_on(part):
                await self._await_late_answer()
                if (objection := await self._objection()) is None:
                    break
                claims += 1
                unprovable = all(p.status != "waiting" for p in self._contract.parts if p.binding)
                if claims >= _CLAIMS or (
                    unprovable and any(p.kind == "unprovable" for p in self._contract.parts)
                ):
                    return self._not_proven(
                        f"The model says that it is done, but that is not proven. {objection}"
                    )
                history.note = (
                    f"It is not proven yet. {objection} Mend that if you can; else set `finished` again."
                )
                continue
            fruitless = 0 if progress or part in self._passed else fruitless + 1
            if fruitless >= _FRUITLESS_TURNS:
                advice = "Use a stronger model, or a smaller goal."
                raise Declined("no_progress", f'"{part.intent}" makes no progress. {history.note}', advice)
        return await self._conclude()

    def report(self) -> None:
        for entry, part in zip(self._run.record["plan"], _listed(self._contract), strict=True):
            entry |= {"milestone": part.in_words(), "state": _STATES.get(part.status, "missed")}
            if not (part.binding or part.verdict or self._contract.by_clause):
                entry["state"] = "reached" if self._reviewed[0] >= 0 and not self._gap() else "missed"
            if seen := part.verdict.verification.seen if part.verdict else part.objection:
                entry["seen"] = seen
            if sent := [str(e) for e in part.by.form if e.value.strip()] if part.by and part.by.sends else []:
                entry["sent"] = sent

    async def _carry_out(self, reply: Turn, part: Part) -> bool:
        """Whether all of it was done."""
        history, actor, limit = self._history, self._actor, self._run.step.max_steps
        shown, history.note = actor.outline, ""
        refused = [why for each in reply.corrections if (why := self._contract.correct(each))]
        await actor.observe()
        moves = [[move] for move in reply.actions]
        moves = moves or ([reply.candidates] if reply.candidates and not reply.finished else [])
        if not (moves or reply.finished or reply.corrections):
            history.note = "The reply had no actions."
        for alternatives in moves:
            if len(self._run.record.get("turns", ())) >= limit:
                raise Declined("step_limit", f"The goal used its {limit} steps.", "Raise `max_steps`.")
            intent = self._current.intent if self._contract.by_clause else part.intent
            if not await actor.take(alternatives, intent, shown):
                history.note = " ".join([*refused, history.note])
                return False
        history.note = " ".join([*refused, history.note]).strip()
        return True

    @property
    def _current(self) -> Part:
        parts = [part for part in self._contract.parts if part.kind != "none" and part not in self._passed]
        return next((part for part in parts if part.status in ("waiting", "unprovable")), None) or parts[-1]

    def _passes_on(self, part: Part) -> bool:
        """In a plan of sub-goals, `finished` is said of each one."""
        steps = [each for each in self._contract.parts if not each.binding]
        if self._contract.by_clause or part not in steps[:-1]:
            return False
        self._passed.append(part)
        return True

    @property
    def _ready(self) -> bool:
        """Under the user's own check, the model's other parts are still worked through."""
        parts = [
            p for p in self._contract.parts if p.binding or (self._contract.by_clause and p.kind in EVENTS)
        ]
        return all(part.status in ("reached", "answered", "none") for part in parts)

    async def _await_late_answer(self) -> None:
        last = next(reversed(self._history.inputs), None)
        if last and last.activates and not last.sends:
            await self._actor.evidence.await_answer(last, self._actor.observe)

    def _gap(self) -> str | None:
        for part in (part for part in self._contract.parts if part.binding):
            if part.status == "unprovable":
                return f'Nothing can prove "{part.intent}".'
            if part.status == "waiting":
                return f"It was not seen that {part.in_words()}. {part.objection}".strip()
        return next(coverage.gaps(self._contract, self._history, self._actor.seen), None)

    async def _objection(self) -> str | None:
        """The model's review can withhold a success, and never makes one."""
        history, evidence, contract = self._history, self._actor.evidence, self._contract
        await evidence.recheck(self._actor.seen)
        objection = self._gap()
        if objection is None and self._reviewed[0] != len(history.inputs) + len(history.facts):
            review, left = Review(keep=True), None
            if not contract.settled_by_user:
                history.note, picture = "", await _picture(self._model, self._actor.seen)
                unmatched = coverage.unmatched(contract, history) if contract.by_clause else []
                review = await self._model.ask(Review, self._briefing() | {"unmatched": unmatched}, picture)
                left = leftovers.passed_over(unmatched, review.accounted)
                await evidence.confirm(review.confirmations)
            said = None if review.keep else f"The review found: {review.wrong.strip()[:300] or 'a fault'}"
            said = said or (left and f'"{left}" of the goal is in nothing that was read, nor in the review.')
            self._reviewed = len(history.inputs) + len(history.facts), said
        unconfirmed = any(part.binding and part.status == "answered" for part in contract.parts)
        objection = objection or self._reviewed[1] or self._gap()
        objection = objection or ("No line was quoted as the confirmation." if unconfirmed else None)
        history.note = objection or ""
        return objection

    def _briefing(self) -> Json:
        plan = []
        for part in self._contract.parts:
            told: Json = {"intent": part.intent, "check": part.in_words(), "status": part.status}
            form = part.by.form if part.by and part.kind in EVENTS else []
            extras = {
                "by": part.by and part.by.attempt.action,
                "form_was": [str(entry) for entry in form] if part.by and part.by.sends else None,
                "answered_with": list(part.answers) if part.status == "answered" else None,
                "read": part.verdict and part.verdict.verification.seen,
                "why_not": part.status == "waiting" and part.objection,
            }
            plan.append(told | {key: value for key, value in extras.items() if value})
        return self._history.briefing(self._actor.outline) | {"plan": plan}

    def _not_proven(self, message: str, reason: str = "goal_not_proven") -> Verdict:
        verdict = self._run.stopped(reason, message, f"Look at the screen. {_SAY_THE_CHECK}")
        waiting = any(part.binding and part.status == "waiting" for part in self._contract.parts)
        done = reason == "goal_not_proven" and verdict.status == Status.FAILED and not waiting
        return replace(verdict, status=Status.UNVERIFIED, message=message) if done else verdict

    async def _conclude(self) -> Verdict:
        """Each part has the proof core's verdict. The goal's is the last of them."""
        run, contract = self._run, self._contract
        proven = [(part, part.verdict) for part in contract.parts if part.verdict and part.binding]
        answers = [
            {"question": part.intent, "answer": part.read[0], "window": part.by.window.title}
            for part in contract.parts
            if part.kind == "answer" and part.verdict and part.by and part.by.window
        ]
        if answers:
            run.record |= {"answers": answers, "answer": answers[0]["answer"]}
        await saving.save(run, self._history, contract, self._actor.evidence)
        await self._actor.close_menus()
        told = [f'The answer is "{each["answer"]}", read in "{each["window"]}".' for each in answers]
        seen = "; ".join(dict.fromkeys(v.verification.seen or "" for p, v in proven if p.kind != "answer"))
        already = not answers and all(
            part.state
            and not any(t.attempt.sets and t.attempt.sent for t in self._history.actions)
            and not any(t.label and t.label in part.read for t in self._history.inputs)
            for part, _ in proven
        )
        count = len(self._history.inputs)
        lead = (
            "It was right already" if already else f"Reached the goal in {count} action{'s' * (count != 1)}"
        )
        told += [f"{lead}; {seen}."] if seen else []
        return replace(proven[-1][1], message=" ".join(told), already=already, vouches=False, details={})
