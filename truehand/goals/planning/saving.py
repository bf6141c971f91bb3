"""A goal's actions as the steps of a job, which proves by itself what the contract did."""

from __future__ import annotations

import re
from collections.abc import Iterator

from truehand.goals import library
from truehand.goals.planning import peers, rivals
from truehand.goals.planning.contract import EVENTS, Contract, Part, State, filled
from truehand.goals.planning.evidence import Evidence
from truehand.goals.planning.history import SETTING, History, Taken, new_items
from truehand.goals.run import GoalRun
from truehand.goals.words import quotes, shares, words_of
from truehand.model.errors import BadInput
from truehand.model.outcome import Json, Status
from truehand.model.screen import WindowKind

_TICKS = ("checked", "unchecked")


async def save(run: GoalRun, history: History, contract: Contract, evidence: Evidence) -> None:
    try:
        steps = list(_steps(history, contract, evidence))
    except BadInput as error:
        run.record["not_saved"] = error.message
        return
    # The steps have whole paths, which the same words would not mean in another folder.
    request, written = contract.request, repr(steps)
    relative = (v.text for v in request.values if v.kind == "file" and not re.match(r"[~/]|\w:", v.text))
    here = any(repr(str(request.path(text)))[1:-1] in written for text in relative)
    await library.keep(run, *library.parametrised(run.goal, steps), here=here)


def _steps(history: History, contract: Contract, evidence: Evidence) -> Iterator[Json]:
    """What was refused is left out. Each event goes with the action that brought it."""
    if history.documents:
        raise BadInput("Its values came from a file, which may have others next time.")
    if chosen := next(_chosen_by_kind(history, contract), None):
        raise BadInput(f'It chose "{chosen}" by what the goal says of it, and others may fit next time.')
    states = [part.state for part in contract.parts if part.state and part.verdict and part.binding]
    states += [state for part in contract.parts if part.verdict for state in part.form]
    in_menus = [state for state in states if state.in_menu and state.first_seen]
    unset = [s for s in states if s not in in_menus and not any(_sets(t, s) for t in history.actions)]
    events = [part for part in contract.parts if part.verdict and part.by and part.kind in EVENTS]
    openings: list[Taken] = []
    yield from _settings(history, [state for state in unset if not state.first_seen])
    for index, taken in enumerate(history.actions):
        if _is_done_by_menu_steps(taken, in_menus, openings):
            continue
        earned = [part for part in events if part.by is taken and (part.binding or taken.sends)]
        unseen = not (taken.attempt.changed or taken.result.status == Status.VERIFIED or taken.do == "press")
        if taken.activates and taken.attempt.sent and (unseen or not taken.went_well) and not earned:
            raise BadInput(f"Nothing shows what {taken.attempt.action} did, so a job could not check it.")
        if taken.went_well:
            step = _lasting(taken, history)
            checks = [_expectation(part, history, evidence) for part in earned]
            checks = [check for n, check in enumerate(checks) if check not in checks[:n]]
            later = history.actions[index + 1 :]
            vouched = any(part.by in later and part.by and part.by.client == taken.client for part in events)
            if checks:
                step["expect"] = {"all": checks} if len(checks) > 1 else checks[0]
            elif taken.result.status != Status.VERIFIED and not vouched:
                step |= _own_check(taken, history, states)
            yield step
        yield from _settings(history, [state for state in unset if state.first_seen == index + 1])
        if here := [state for state in in_menus if state.first_seen == index + 1]:
            first = max((n for n, t in enumerate(history.actions[: index + 1]) if not _in_menu(t)), default=0)
            openings += (opening := history.actions[first : index + 1])
            yield from _menu_steps(here, [_lasting(t, history) | _own_check(t, history, []) for t in opening])


def _chosen_by_kind(history: History, contract: Contract) -> Iterator[str]:
    """Rows and files that the goal describes, as with "overdue", and does not name."""
    request = contract.request
    for pick in peers.picks_of(history):
        targets = (target for target in pick.step.values() if isinstance(target, dict))
        key = next((str(target["row"]) for target in targets if "row" in target), rivals.row_of(pick)[0])
        if request.sweeping or not shares(history.goal, key):
            yield key
    folders = {request.path(value.text) for value in request.values if value.kind == "file"}
    for taken in history.actions:
        path = request.path(str(taken.step["choose_file"])) if "choose_file" in taken.step else None
        if path and path.parent in folders and not quotes(history.goal, path.name):
            yield path.name


def _in_menu(taken: Taken) -> bool:
    return bool(taken.before and any(pane.kind == "menu" for pane in taken.before.scene.windows))


def _is_done_by_menu_steps(taken: Taken, states: list[State], openings: list[Taken]) -> bool:
    again = any(each.attempt.action == taken.attempt.action for each in openings)
    closes = bool(openings) and _in_menu(taken) and taken.step.get("press") == "escape"
    return again or closes or any(state.is_target_of(taken) for state in states)


def _menu_steps(states: list[State], opening: list[Json]) -> Iterator[Json]:
    """A click turns a menu's tick either way and closes the menu, so the job looks before and after."""
    within = {"window": opening[0]["window"]} if "window" in opening[0] else {}
    for state in states:
        label, wanted = state.label, state.check.kind != "unchecked"
        turning = [{"click": label, "expect": {"gone": label}, **within}, *opening]
        yield {"if": {"element": label, "checked": not wanted}, "then": turning, **within}
        yield {"wait": {"element": label, "checked": wanted}, **within}
    yield {"press": ["escape"] * len(opening), "expect": {"gone": states[-1].label}, **within}


def _lasting(taken: Taken, history: History) -> Json:
    step, text = dict(taken.step), taken.step.get("type", "")
    item = taken.case.item or taken.case.focused
    if item and "masked" in item.states and text:
        raise BadInput("It types a password.")
    rest = text
    for name, value in history.facts.items():
        if value and value in text and not quotes(history.goal, value):
            step["type"], rest = step["type"].replace(value, f"{{{name}}}"), rest.replace(value, "\n")
    given = all(quotes(history.goal, piece) for piece in re.split(r"[\s,;，；、*+=]", rest) if piece)
    if not (step and taken.lasting and given):
        raise BadInput(f"There is no lasting way to say {taken.attempt.action}.")
    return step


def _expectation(part: Part, history: History, evidence: Evidence) -> Json:
    if part.kind == "confirmed":
        # Its numbers and the form's values will differ next time.
        values = [re.escape(text) for text in history.typed]
        pieces = re.split("|".join([*values, r"\S*\d\S*"]), line := next(iter(part.answers)))
        fixed = [piece.strip(" .,:;#，。：") for piece in pieces if words_of(piece)]
        if not fixed:
            raise BadInput(f'The confirmation, "{line}", would be different next time.')
        if len(fixed) == 1:
            return {"text": line} if len(pieces) == 1 else {"contains": fixed[0]}
        # One stretch alone, such as "Ticket" of "Ticket 312 is resolved", would not tell how it ended.
        return {"regex": ".+".join(r"\s*".join(map(re.escape, words.split())) for words in fixed)}
    written = evidence.written(part)
    if (
        part.kind == "file"
        and part.check.value
        and re.search(r"\.(?:txt|md|csv|json|html?)$", written["file"])
    ):
        return written | {"contains": part.check.value}
    return written


def _own_check(taken: Taken, history: History, states: list[State]) -> Json:
    """For an input that no later check vouches for: what it was seen to open, close or bring up."""
    before, after = taken.before, taken.after
    if not (before and after):
        return {}
    toggles = any(s.check.kind in _TICKS and s.is_target_of(taken) for s in states)
    if toggles and taken.do not in SETTING:
        raise BadInput(f"{taken.attempt.action} would turn it the other way next time.")
    named = [w for w in after.seen.windows if w.title and w.kind != WindowKind.MENU]
    if opened := [window for window in named if not before.look.window(window.id)]:
        return {key: {"window": opened[0].title} for key in ("expect", "skip_if")}
    if (
        taken.window
        and taken.window.title
        and not after.look.window(taken.window.id)
        and taken.window.kind != WindowKind.MENU
    ):
        return {"expect": {"gone": {"window": taken.window.title}}}
    known = {item.text for item in before.scene.items}
    menus = {pane.id for pane in after.scene.windows if pane.kind == "menu"}
    new = [*new_items(before.scene, after.scene), *(i for i in after.scene.items if i.window in menus)]
    later = history.actions[history.actions.index(taken) + 1 :]
    wanted = [each.case.item.text for each in later if each.case.item]
    labels = [
        i.text for i in new if i.text not in known and words_of(i.text) and not re.search(r"\d", i.text)
    ]
    if labels:
        return {"expect": next((label for label in wanted if label in labels), labels[0])}
    closed = {pane.id for pane in before.scene.windows if pane.kind == "menu"} - menus
    left = {item.text for item in after.scene.items}
    gone = [
        i.text for i in before.scene.items if i.window in closed and i.text not in left and words_of(i.text)
    ]
    if gone:
        return {"expect": {"gone": gone[0]}}
    raise BadInput(f"Nothing lasting would check {taken.attempt.action} next time.")


def _sets(taken: Taken, state: State) -> bool:
    check = state.check
    if check.kind in ("added", "field_has") or not check.target:
        return True
    return taken.went_well and (state.is_target_of(taken) or check.value in taken.entered.values())


def _settings(history: History, states: list[State]) -> Iterator[Json]:
    """What was right already must be set by the job, in case it is not next time."""
    for state in states:
        check = filled(state.check, history.facts)
        shown = next(iter(state.last.evidence), None) if state.last else None
        label = state.label
        if check.kind in _TICKS:
            step: Json = {"check": label, "to": check.kind == "checked"}
        else:
            step = {"select": label} if check.kind == "selected" else {"fill": {label: check.value}}
        seen = history.actions[state.first_seen - 1].after if state.first_seen else None
        name = seen.name_of(shown.window) if seen and shown and shown.window else None
        name = name or (shown.window.title if shown and shown.window and not state.first_seen else None)
        yield step | ({"window": name} if name else {})
