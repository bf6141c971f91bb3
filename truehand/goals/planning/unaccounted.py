"""The goal's words that have no shape to know a value by, held against what a form could have taken.

A model's review cannot vouch for them. One that names an option which was not chosen always withholds a
success. Any other does so while the form has room for it, unless the accepted plan has set it aside.
"""

from __future__ import annotations

import re
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace

from truehand.goals.observing import pane_id_of
from truehand.goals.planning import leftovers, rivals
from truehand.goals.planning.contract import FILES, MESSAGES, STATES, Contract, Part, filled, texts_of
from truehand.goals.planning.history import SETTING, Entry, History, Taken
from truehand.goals.planning.request import Request
from truehand.goals.verifier.rules import pressed_by
from truehand.goals.words import HAN, mentions, quotes, shares, terms, words_of
from truehand.model.text import label_key, plain
from truehand.policies.file_dialogs import is_browse_button
from truehand.policies.values import same_value

_GLOSS = re.compile(r"[(（:：]| [-–—] ")
"""What follows it in "Large (16 inch)" is not said by someone who asks for that option."""


def in_plan(contract: Contract, history: History) -> list[str]:
    """Those that a plan would have to set aside, as far as that can be told before any work."""
    if contract.settled_by_user:
        return []
    if not any(part.kind in MESSAGES for part in contract.parts):
        left = _left(contract, history, done(contract, history))
        values = (
            check.value for check in (*(p.check for p in contract.parts), *(s.check for s in contract.states))
        )
        return [rest for value in dict.fromkeys(values) if (rest := _rest_of(contract.request, value, left))]
    # With nothing to enter, the work is to press something, perhaps in a row.
    roles = ("button",) if any(part.form for part in contract.parts) else ("button", "cell")
    shown = (item.text for item in history.screens[0].items if item.role in roles)
    return _left(
        contract, history, [*first_word(contract.request.prose[0]), *done(contract, history), *shown]
    )


def in_form(
    contract: Contract, history: History, part: Part | None, since: Sequence[Taken], taken: Taken
) -> Iterator[str]:
    """Why the form that `taken` sends may lack something. `since` has the work on that form."""
    first = next((n for n, each in enumerate(since) if each.do in SETTING), len(since))
    pages = {entry.label: entry for each in since[first:] for entry in each.form}
    pages |= {entry.label: entry for entry in taken.form}
    form = list(dict.fromkeys([*taken.form, *pages.values()]))
    said = [*first_word(contract.request.prose[0]), *done(contract, history, taken)]
    yield from other_options(contract.request, form, said)
    # A search box above a table is no room for what a row's button does, or Delete.
    on_rows = taken.effect == "delete" or any(map(rivals.picks_a_record, [*since, taken]))
    answered = contract.by_clause and part and part.kind in MESSAGES
    is_form = any(each.entered for each in since) or (answered and not on_rows)
    left = _left(contract, history, said) if is_form and not contract.settled_by_user else []
    if left and (room := next(_room(contract, history, form, since, taken, left), None)):
        yield f"Nothing in the form has {_listed(left)} of the goal, and {room}."


def in_result(contract: Contract, history: History, reached: Sequence[Part]) -> Iterator[str]:
    """The same for a text that was cut short, a list that proves a part, and a page that was only opened."""
    said = done(contract, history)
    left = _left(contract, history, [*said, *history.typed])
    for text in history.typed:
        if rest := _rest_of(contract.request, text, left):
            yield f'The goal goes on after "{text}" with "{rest}", which is in nothing that was proven.'
    lists = (history.lists.get(part.state.label) for part in reached if part.state)
    yield from other_options(
        contract.request, filter(None, lists), [*first_word(contract.request.prose[0]), *said]
    )
    for part in (part for part in reached if part.binding and part.kind in MESSAGES):
        pressed = part.by and not part.by.sends and pressed_by(part.by.case)
        if not pressed or pressed.role not in ("link", "tab") or contract.request.leads_with(pressed.text):
            continue
        if left := _left(contract, history, said, part.covers):
            yield f'"{pressed.text}" may only show a page, and nothing has {_listed(left)} of the goal.'


def done(contract: Contract, history: History, taken: Taken | None = None) -> list[str]:
    """What the work has had to do with, and what the plan's checks still bind it to."""
    checks = [part.check for part in contract.parts if part.kind in (*STATES, *FILES, "gone")]
    checks += [state.check for state in contract.states]
    texts = [text for check in checks for text in texts_of(filled(check, history.facts))]
    for each in [*history.actions, *filter(None, [taken])]:
        entries = (e for e in each.form if e.value.strip() and e.value != "not ticked")
        texts += [each.label, *rivals.row_of(each), *(text for e in entries for text in (e.label, e.value))]
        texts += [each.case.item.text] if each.do == "read" and each.case.item else []
    return texts


def is_named(request: Request, label: str, said: Sequence[str]) -> bool:
    """Whether the goal has all of its words, and one of them for nothing else."""
    words, asked, known = terms(_GLOSS.split(label)[0]), request.in_words(), ". ".join(said)
    spare = any(not mentions(known, [word]) for word in words)
    return spare and all(mentions(asked, [word]) for word in words) and not request.rules_out(label)


def other_options(request: Request, form: Iterable[Entry], said: Sequence[str]) -> Iterator[str]:
    for entry in form:
        for option in entry.options or ():
            # In "from Small to Large" both are named, but "Large" does not stand for "Extra large".
            settled = is_named(request, entry.value, ()) and not terms(entry.value) < terms(option)
            if not settled and is_named(request, option, said):
                yield f'The goal speaks of "{option}", but "{entry.label}" holds "{entry.value}".'
                break


def first_word(text: str) -> list[str]:
    """Where words are written apart. That of an order is its verb."""
    return [word for word in words_of(text)[:1] if not re.match(f"[{HAN}]", word)]


def _left(contract: Contract, history: History, said: Sequence[str], only: Sequence[int] = ()) -> list[str]:
    """A title or a heading says where the work is, and so does the same word in the goal."""
    start, used = history.screens[0], [each.window for each in history.actions if each.window]
    panes = {*map(pane_id_of, used), *(pane.id for pane in start.windows if pane.focused)}
    places = [f"{window.title} {window.app}" for window in used]
    places += [f"{pane.title} {pane.app}" for pane in start.windows if pane.id in panes]
    places += [item.text for item in start.items if item.role == "heading" and item.window in panes]
    request, aside = contract.request, [*contract.set_aside, *(part.picked_by for part in contract.parts)]
    clauses = set(only or range(len(request.prose))) - set(contract.ticked_clauses(" ".join(said)))
    prose = [request.prose[n] for n in sorted(clauses)]
    for text in sorted((text for text in aside if re.match(f"[{HAN}]", text)), key=len, reverse=True):
        prose = [each.replace(text, "  ") for each in prose]
    return leftovers.unmatched(replace(request, prose=tuple(prose)), [*said, *places, *aside])


def _room(
    contract: Contract,
    history: History,
    form: Sequence[Entry],
    since: Sequence[Taken],
    taken: Taken,
    left: Sequence[str],
) -> Iterator[str]:
    """Each place where a value of the goal may have belonged."""
    goal, entered = contract.request.text, {label_key(label) for each in since for label in each.entered}
    lines = [cell for rows in history.documents.values() for row in rows for cell in row]
    shown = (table for each in history.actions if each.before for table in rivals.tables_in(each.before))
    # Without a tree, a form's own labels and values also look like a table.
    labels = {label_key(entry.label) for entry in form}
    cells = {cell for rows in shown for row in rows if label_key(row[0]) not in labels for cell in row}
    sources, typed = [goal, *history.facts.values(), *lines], history.typed
    for entry in (entry for entry in form if entry.kind in ("field", "text", "added")):
        value, own = entry.value.strip(), label_key(entry.label) in entered or entry.value in typed
        given = shares(goal, value) or any(quotes(s, value) or same_value(s, value) for s in sources)
        given = given or any(same_value(cell, value) for cell in cells)
        if not value:
            yield f'"{entry.label or "a field"}" is empty'
        elif not given and (own or entry.options is not None):
            yield f'"{entry.label}" holds "{value}", which the goal does not give'
        elif own and any(_listed_together(goal, value, stretch) for stretch in left):
            yield f'the goal lists more with "{value}"'
        elif own and _rest_of(contract.request, value, left):
            yield f'"{value}" may be only the beginning of a value'
    pane = pane_id_of(taken.window) if taken.window else None
    for item in (item for item in taken.case.scene.items if item.window == pane):
        if item.caption_of and label_key(item.text) not in entered:
            yield f'nothing was entered in "{item.text}"'
        elif is_browse_button(item.text) and not any(entry.kind == "file" for entry in form):
            yield "no file is attached"


def _rest_of(request: Request, text: str, left: Sequence[str]) -> str | None:
    """The words that directly follow a text in the goal, where no quotes or capitals show its end."""
    if not words_of(text) or any(value.among([text]) for value in request.values):
        return None
    after = (rf"(?<![a-z]){re.escape(plain(text))} ?{re.escape(plain(stretch))}" for stretch in left)
    return next(
        (rest for rest, both in zip(left, after, strict=True) if re.search(both, plain(request.text))), None
    )


def _listed_together(goal: str, value: str, stretch: str) -> bool:
    one, other = (re.escape(plain(text)) for text in (value, stretch))
    return bool(re.search(rf"{one}(?:,|,? and) {other}|{other}(?:,|,? and) {one}", plain(goal)))


def _listed(stretches: Sequence[str]) -> str:
    return ", ".join(f'"{stretch}"' for stretch in stretches)
