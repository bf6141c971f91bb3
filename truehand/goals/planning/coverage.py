"""Whether what was proven is the whole goal. The model writes the checks, so it could leave a part out."""

from __future__ import annotations

import re
from collections.abc import Iterator, Sequence

from truehand.goals.models.replies import Check
from truehand.goals.observing import Observation, pane_id_of
from truehand.goals.pairing import misplacement
from truehand.goals.planning import leftovers, peers, rivals, unaccounted
from truehand.goals.planning.contract import (
    EVENTS,
    FILES,
    MESSAGES,
    Contract,
    Part,
    filled,
    is_listed_with,
    texts_of,
)
from truehand.goals.planning.history import SETTING, History, Taken
from truehand.goals.planning.request import Value, says_all
from truehand.goals.planning.rows import Rows
from truehand.goals.verifier.rules import backs_out, pressed_by
from truehand.goals.words import HAN, names, quotes, words_of
from truehand.model.screen import Window, WindowKind
from truehand.model.text import label_key
from truehand.model.windows import is_browser
from truehand.observers.controls.fusion import TICK_ROLES
from truehand.policies.file_dialogs import is_browse_button
from truehand.policies.labels import first_word_in

_SUBMITTING = (
    "submit",
    "send",
    "save",
    "ok",
    "apply",
    "yes",
    "confirm",
    "提交",
    "发送",
    "保存",
    "确定",
    "确认",
    "应用",
    "是",
)
_ONLY_ENTERING = re.compile(r"(?i)^\W*(?:in [^,]+, *)?(?:fill|type|enter)\b|^[^，。]*(?:填|输入)")
_LISTING = re.compile(rf"([{HAN}]{{1,8}})[和与、](?=([{HAN}]{{1,8}}))")
"""These join only nouns, so where one side is a value the other is too, though no capital shows it."""


def submits(label: str) -> bool:
    return label_key(label) in _SUBMITTING


def buttons_in(seen: Observation, window: Window) -> list[str]:
    own = (item for item in seen.scene.items if item.window == pane_id_of(window))
    return [
        item.text for item in own if item.role == "button" and item.text and "disabled" not in item.states
    ]


def owed(contract: Contract, history: History, part: Part | None, taken: Taken) -> list[Value]:
    """The goal's values that this sending lacks, and that nothing else in the contract provides for."""
    others = [p for p in contract.parts if p is not part and (p.binding or p.by or p.form)]
    planned = [filled(c, history.facts) for p in others for c in (p.check, *(s.check for s in p.form))]
    own = [part.check, *(state.check for state in part.form if state.holds)] if part else []
    here = [*(filled(check, history.facts) for check in own), Check(kind="text", target=taken.label)]
    sent = [p.by for p in contract.parts if p.by and p.by not in taken.chain]
    rows_to_come = sum(p.kind in MESSAGES and not p.binding for p in contract.waiting(EVENTS)) > 1
    lacking: list[Value] = []
    for clause in range(len(contract.request.clauses)):
        values = [v for v in contract.values if v.clause == clause and not _is_context(v, history, taken)]
        values = [value for value in values if not _is_checked(value, planned, contract)]
        absent = [
            value for value in values if not (_was_sent(value, taken) or _is_checked(value, here, contract))
        ]
        done = any(all(_was_sent(value, each) for value in absent) for each in sent)
        later = len(absent) == len(values) and (rows_to_come or _has_turn_later(contract, part, clause))
        lacking += [] if done or later else absent
    return lacking


def gaps(contract: Contract, history: History, seen: Observation | None) -> Iterator[str]:
    """Why the goal is not proven, although each of its checks is."""
    reached = [part for part in contract.parts if part.status in ("reached", "answered")]
    sendings = [part.by for part in reached if part.by and part.kind in EVENTS]
    if not contract.settled_by_user or any(each.sends and each.form for each in sendings):
        yield from _unused_values(contract, history, reached)
    rows = Rows(contract, history)
    yield from rows.left_out([*(_texts(each) for each in sendings), *(part.read for part in reached)])
    if contract.settled_by_user:
        return
    yield from filter(None, (rivals.other_box(contract, part, history) for part in reached if part.binding))
    yield from unaccounted.in_result(contract, history, reached)
    yield from peers.rows_left_out(contract, history) if sendings else ()
    proven = [text for part in reached for text in _about(part)]
    yield from rows.not_carried(sendings, proven)
    done = [*proven, *(each.label for each in history.inputs if each.attempt.changed and each.went_well)]
    yield from _unused_clauses(contract, history, reached, done)
    yield from _half_lists(
        contract.request.text, [*done, *history.ever_shown.intersection(history.typed)], history
    )
    for clause in contract.request.sweeping:
        listed = sum(v.clause >= clause for v in contract.values) > 1 and len(reached) > 1
        exhausted = rows.exhausted or peers.went_through_all(contract, history, clause)
        if not (exhausted or any(map(says_all, done)) or (listed and not rows.used)):
            yield f'Nothing shows that "{contract.request.clauses[clause]}" was done for all of them.'
    yield from _unfinished(contract, history, reached, seen)


def unmatched(contract: Contract, history: History) -> list[str]:
    """The goal's words that nothing proven has. A program's own answer may echo anything, and is left out."""
    proven = [text for part in contract.parts for text in _about(part) if text not in part.answers]
    rows = [text for taken in history.inputs for text in rivals.row_of(taken)]
    return leftovers.unmatched(contract.request, [*proven, *rows])


def _has_turn_later(contract: Contract, part: Part | None, clause: int) -> bool:
    elsewhere = any(clause in p.covers for p in contract.waiting((*EVENTS, "answer")) if p is not part)
    return elsewhere or any(clause in p.covers and p.kind == "unprovable" for p in contract.parts)


def _texts(taken: Taken) -> list[str]:
    return [e.label if e.kind == "tick" else e.value for e in taken.form if e.value != "not ticked"]


def _about(part: Part) -> list[str]:
    """The labels and values that a proven part had to do with."""
    form = [e for e in part.by.form if e.value.strip() and e.value != "not ticked"] if part.by else []
    chain = part.by.chain if part.by else []
    titles = [f"{each.window.title} {each.window.app}" for each in chain if each.window]
    return [
        *part.read,
        *(text for e in form for text in (e.label, e.value)),
        *(t.label for t in chain),
        *titles,
    ]


def _is_checked(value: Value, checks: Sequence[Check], contract: Contract) -> bool:
    """A check on a message's text or subject says nothing of an attachment or a recipient."""
    texts: list[str] = []
    for check in checks:
        if check.kind in FILES:
            texts += [*contract.request.path(check.target).parts, check.value]
        elif check.kind in ("added", "gone", "window", "closed") or value.kind not in ("file", "address"):
            texts += texts_of(check)
        elif check.kind in ("field", "field_has"):
            only_addresses = all("@" in word for word in check.value.split())
            fits = (
                only_addresses
                if value.kind == "address"
                else _is_for_file(check.target, check.value, contract.request.text)
            )
            texts += [check.value] if fits else []
    return value.among(texts)


def _is_for_file(label: str, text: str, goal: str) -> bool:
    """A path; or a name, in a field that the goal gives it for."""
    is_path = bool(re.match(r"~|/|[A-Za-z]:[/\\]", text))
    return is_path or (len(text.split()) == 1 and misplacement(goal, text, "", [label]) is not None)


def _was_sent(value: Value, taken: Taken) -> bool:
    """A file that the message only mentions is not attached, and an address in its text is no recipient."""
    form = taken.form
    if value.kind == "file":
        fields = (e for e in form if e.kind == "field" and _is_for_file(e.label, e.value, taken.case.goal))
        return value.among(e.value for e in (*fields, *(e for e in form if e.kind == "file")))
    if value.kind == "address" and any("@" in e.value for e in form if e.kind in ("field", "added")):
        return value.among(entry.value for entry in form if entry.kind != "text")
    return value.among([*_texts(taken), *(entry.label for entry in form if entry.value.strip())])


def _is_context(value: Value, history: History, taken: Taken | None = None) -> bool:
    """Whether it names a program, a command or a source that the work has gone through."""
    actions = [*history.actions, *([taken] if taken else [])]
    if value.kind == "file":
        cells = [
            c for name, rows in history.documents.items() if value.among([name]) for row in rows for c in row
        ]
        drawn_on = any(
            quotes(cell, text) for text in history.typed for cell in cells if text not in history.goal
        )
        handled = (t.case.action.text for t in actions if t.do in ("files", "fill") and t.went_well)
        # A window in which something was only looked at or clicked says nothing of its file.
        worked = (t for t in actions if t.do in (*SETTING, "read", "menu", "press", "drag") or t.sends)
        windows = [t.window for t in worked if t.window and t.window.kind == WindowKind.NORMAL]
        # A message's subject becomes its title.
        echoing = {t.window.id for t in actions if t.window and value.among(t.entered.values())}
        titles = (window.title for window in windows if window.id not in echoing)
        attached = {entry.value for t in actions for entry in t.form if entry.kind == "file"}
        folders = (folder.name for folder, files in history.folders.items() if attached.intersection(files))
        return drawn_on or value.among([*handled, *titles, *folders])
    if value.kind == "address":
        return False
    at_start = history.screens[0].windows if history.screens else ()
    used = {pane_id_of(t.window) for t in actions if t.window}
    texts = [f"{pane.title} {pane.app}" for pane in at_start if pane.id in used or pane.id == "screen"]
    texts += [t.window.app for t in actions if t.window]
    texts += [t.window.title for t in actions if t.window and (t.do in ("read", *SETTING) or t.sends)]
    texts += [t.case.action.text for t in actions if t.do in ("launch", "menu", "press") and t.went_well]
    texts += [label for t in actions for label in t.entered]
    texts += [p.text for t in actions if (p := pressed_by(t.case)) and p.role in ("menu", "menuitem", "tab")]
    return value.among(texts)


def _unused_values(contract: Contract, history: History, reached: Sequence[Part]) -> Iterator[str]:
    """The values of one clause must have been sent together, or a row could have another's amount."""
    request = contract.request
    standing = [
        p
        for p in reached
        if p.state or p.kind in (*FILES, "gone") or (p.binding and p.kind in ("window", "closed"))
    ]
    lasting = [filled(part.check, history.facts) for part in standing]
    read = [text for part in standing for text in part.read]
    sources: list[str] = []
    for part in (part for part in reached if part.kind == "answer" and part.by):
        assert part.by and part.by.before and part.by.window
        keys = "".join(t.label or t.case.action.text for t in history.inputs if t.do in ("click", "press"))
        shown = (element.text for element in part.by.before.elements_in(part.by.window))
        sources += [*history.typed, keys, *shown, part.by.window.title]
    events = [part for part in reached if part.by and part.kind in EVENTS]
    if any(part.by and part.by.sends for part in events):  # A file or an address was then meant to go along.
        read, sources = [*read, *sources], []
    sources += [text for part in standing if part.kind == "file" for text in part.read]

    def is_settled(value: Value) -> bool:
        elsewhere = value.among([*sources, *(read if value.kind not in ("file", "address") else ())])
        return elsewhere or _is_checked(value, lasting, contract) or _is_context(value, history)

    def absent(values: Sequence[Value], part: Part) -> list[Value]:
        assert part.by
        said = [Check(kind="text", target=text) for text in (*part.read, *(t.label for t in part.by.chain))]
        checks = [*(filled(state.check, history.facts) for state in part.form), *said]
        return [v for v in values if not (_was_sent(v, part.by) or _is_checked(v, checks, contract))]

    for part in events:
        boxes = [e.value for e in part.by.form if e.kind in ("field", "added")] if part.by else []
        entered = [value for value in contract.values if value.among(boxes)]
        mentioned = (v for v in contract.values if part.by and v not in entered and _was_sent(v, part.by))
        for value in (v for v in mentioned if v.kind == "name" and is_listed_with(v, entered, request)):
            yield f'"{value.text}" is only mentioned in the text, and not entered like the others.'
    for clause in range(len(request.clauses)):
        values = [v for v in contract.values if v.clause == clause and not is_settled(v)]
        if left := min((absent(values, part) for part in events), key=len, default=values):
            # "Book 5 to Ada" is one row, but "from Ada to Bob" may be one value each for two programs.
            forms = [{e.label for e in p.by.form} for p in events if p.by and absent(values, p) != values]
            apart = contract.by_clause and all(forms.count(form) == 1 for form in forms if form)
            if not (apart and all(any(not absent([v], p) for p in events) for v in values)):
                yield f'"{left[0].text}" of the goal is in nothing that was proven, or not with its clause.'
    excused = [value for value in contract.excused if not _is_context(value, history)]
    yield from leftovers.idle_values(contract, history, excused, reached)


def _unused_clauses(
    contract: Contract, history: History, reached: Sequence[Part], done: Sequence[str]
) -> Iterator[str]:
    """A clause needs a part of its own, or a word in common with what was done."""
    request, said = contract.request, ". ".join(done)
    roles = ("button", "link", *TICK_ROLES)
    controls = [i for s in history.screens for i in s.items if i.role in roles and i.text]
    verbs = {"menu", "launch", "read", "press", "files", "choose_file", "fill"}
    said += " ".join(
        f" {t.do} {t.case.action.text}" for t in history.actions if t.do in verbs and t.went_well
    )
    # "Save it" has no word in common with ctrl+s, so each action that no clause names may stand for one.
    unnamed = [p for p in reached if p.binding and p.by and p.kind in EVENTS]
    unnamed = [p for p in unnamed if p.by and not any(names(request.in_words(), t.label) for t in p.by.chain)]
    begins = min((clause for part in reached for clause in part.covers), default=0)
    for index in contract.bare_clauses(said):
        clause, prose = request.clauses[index], request.prose[index]
        remark = any(part.kind == "none" and index in part.covers for part in contract.parts)
        if (remark and index < begins) or request.rules_out(words_of(prose)[-1]):
            continue
        unused = next(
            (c.text for c in controls if names(prose, c.text) and not request.rules_out(c.text)), None
        )
        spare = None if remark else next((p for p in unnamed if not p.covers or index in p.covers), None)
        if spare and (not unused or spare.kind in FILES):
            unnamed.remove(spare)
        elif unused:
            yield f'The goal says "{clause}", and "{unused}" was not used.'
        elif not remark:
            yield f'Nothing shows that "{clause}" was done.'


def _half_lists(goal: str, done: Sequence[str], history: History) -> Iterator[str]:
    values, said = [text for text in history.typed if len(text) > 1], " ".join(done)
    for found in _LISTING.finditer(goal):
        left, right = found[1], found[2]
        if any(map(left.endswith, values)) and right[:2] not in said:
            yield f'The goal goes on with "{right}", which is in nothing that was proven.'
        elif any(map(right.startswith, values)) and left[-2:] not in said:
            yield f'The goal also has "{left}", which is in nothing that was proven.'


def _unfinished(
    contract: Contract, history: History, reached: Sequence[Part], seen: Observation | None
) -> Iterator[str]:
    """Checks that hold on the way to the goal say nothing of its end."""
    request, inputs = contract.request, history.inputs
    asked, answered = (
        request.in_words(),
        [t for p in reached if p.by and p.kind in EVENTS for t in p.by.chain],
    )
    results = [part for part in reached if part.binding and part.kind in (*MESSAGES, *FILES, "gone")]
    if seen and seen.choosing_file and not any(part.kind == "window" for part in reached):
        yield "A file dialog is still open."
    confirm = inputs[0].case.confirm if inputs else ()
    word = None if results else first_word_in(" ".join(request.prose), confirm)
    if word and not (request.rules_out(word) or any(quotes(t, word) for part in reached for t in part.read)):
        yield f'The goal says "{word}", and no check shows that.'
    for window in {t.window.id: t.window for t in inputs if t.window}.values():
        own = [taken for taken in inputs if taken.window and taken.window.id == window.id]
        last_set = next((t for t in reversed(own) if _sets(t)), None)
        since = inputs[inputs.index(last_set) :] if last_set else []
        if sent := [taken for taken in own if taken.sends]:
            kept = sent[-1] in answered or (submits(sent[-1].label) and _closes(sent[-1], window))
            if not (kept or any(t in answered for t in inputs[inputs.index(sent[-1]) :])):
                yield f"Nothing shows what came of {sent[-1].attempt.action}."
                continue
        if not (last_set and last_set.after) or last_set.after.is_file_dialog(window):
            continue
        applied = any(t in answered or (_may_apply(t, asked) and _closes(t, window)) for t in since)
        queried = any(part.kind == "answer" for part in reached)
        button = None if applied or queried else _button_to_apply(last_set.after, window, contract, last_set)
        if button and not _read_again(contract, history, window, since):
            yield f'What was set in "{window.title}" is not proven to have been kept with "{button}".'
    for window in seen.seen.windows if seen and not results else ():
        new = window.kind == WindowKind.DIALOG and not history.screens[0].pane(pane_id_of(window))
        named = [b for b in buttons_in(seen, window) if names(asked, b)] if new and seen else []
        if named and not request.rules_out(named[0]):
            yield f'"{window.title}" is still open, with its "{named[0]}" button.'


def _sets(taken: Taken) -> bool:
    pressed = pressed_by(taken.case)
    return taken.do in SETTING or bool(pressed and pressed.role in TICK_ROLES)


def _may_apply(taken: Taken, asked: str) -> bool:
    return (submits(taken.label) or names(asked, taken.label)) and not taken.complaint


def _closes(taken: Taken, window: Window) -> bool:
    return bool(taken.after and not taken.after.look.window(window.id) and not taken.complaint)


def _read_again(contract: Contract, history: History, window: Window, since: Sequence[Taken]) -> bool:
    """A setting that shows right in its dialog after that was closed and opened again has been kept."""
    states = [part.state for part in contract.parts if part.state and part.binding]
    return any(_closes(taken, window) for taken in since) and bool(states) and all(s.showing for s in states)


def _button_to_apply(seen: Observation, window: Window, contract: Contract, last_set: Taken) -> str | None:
    request = contract.request
    asked, is_form = request.in_words(), window.kind == WindowKind.DIALOG or is_browser(window.app)
    own = [item for item in seen.scene.items if item.window == pane_id_of(window)]
    fields = {label_key(state.check.target) for state in contract.states}
    # Whatever it is called, the button after a line of text is what takes that text.
    lines = [
        n
        for n, item in enumerate(own)
        if last_set.do == "type" and item.text in last_set.entered and item.role in ("", "textbox")
        if "multiline" not in item.states
    ]
    following = next((item for n in lines for item in own[n:] if item.role == "button" and item.text), None)
    for item in own:
        label = item.text
        could_be = item.role == "button" or (not item.role and len(words_of(label)) == 1)
        if (
            not could_be
            or label_key(label) in fields
            or request.rules_out(label)
            or quotes(window.title, label)
        ):
            continue
        generic = (submits(label) or "default" in item.states) and (
            is_form or label_key(label) not in ("save", "保存")
        )
        generic = generic or (item is following and not (backs_out(label) or is_browse_button(label)))
        if (
            generic and not _ONLY_ENTERING.search(asked) and label_key(label) not in ("close", "关闭")
        ) or request.leads_with(label):
            return label
    return None
