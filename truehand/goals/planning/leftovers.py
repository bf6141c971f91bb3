"""What the goal has and the work has not, and the reverse, where no check of the plan would notice."""

from __future__ import annotations

import re
from collections.abc import Iterable, Iterator, Sequence
from itertools import groupby

from truehand.goals.observing import pane_id_of
from truehand.goals.planning.contract import Contract, Part
from truehand.goals.planning.history import History, Taken
from truehand.goals.planning.request import ADDRESS, Request, Value
from truehand.goals.verifier.case import Outline
from truehand.goals.words import HAN, mentions, quotes, terms, words_of
from truehand.model.text import plain


def unmatched(request: Request, done: Sequence[str]) -> list[str]:
    """The stretches of the goal's prose that are in none of these texts. A value may hide among them."""
    said = plain(". ".join(done))

    def is_left(token: re.Match[str]) -> bool:
        if not re.match(f"[{HAN}]", token[0]):
            return bool(words_of(token[0])) and not mentions(said, words_of(token[0]))
        pairs = (token.string[max(at, 0) : at + 2] for at in (token.start() - 1, token.start()))
        return not any(re.fullmatch(f"[{HAN}]{{2}}", pair) and pair in said for pair in pairs)

    stretches: list[str] = []
    for prose in request.prose:
        for left, group in groupby(re.finditer(rf"[{HAN}]|[^\W{HAN}]+|\s\s", prose), is_left):
            tokens = list(group)
            stretches += [prose[tokens[0].start() : tokens[-1].end()]] if left else []
    return [stretch for stretch in dict.fromkeys(stretches) if words_of(stretch)]


def passed_over(stretches: Iterable[str], accounted: Sequence[str]) -> str | None:
    """The first that a review says nothing of."""
    said = terms(". ".join(accounted))
    return next((stretch for stretch in stretches if not terms(stretch) <= said), None)


def made_up_addresses(history: History, typed: Iterable[str]) -> Iterator[str]:
    """Prose may be composed and a number worked out, but an address can only be copied."""
    cells = (cell for rows in history.documents.values() for row in rows for cell in row)
    given = [history.goal, *history.facts.values(), *cells]
    for address in (address for text in typed for address in re.findall(ADDRESS, text)):
        shown: list[str] = []
        for taken in history.actions:
            items = taken.before.scene.items if taken.before else ()
            shown += [text for item in items for text in (item.text, item.value or "")]
            if any(address in value for value in taken.entered.values()):
                break
        if plain(address) not in re.findall(ADDRESS, plain(" ".join([*given, *shown]))):
            yield address


def idle_values(
    contract: Contract, history: History, values: Iterable[Value], reached: Sequence[Part]
) -> Iterator[str]:
    """A name or number that the plan has set aside must say where to look, or be written another way."""
    sent = [part.by for part in reached if part.by and part.by.sends]
    own = [text for text in history.typed if not quotes(history.goal, text)]
    keys = "".join(t.label or t.case.action.text for t in history.inputs if t.do in ("click", "press"))
    places = _places(contract, history, own)
    there = [text for screen in history.screens for text in _texts_in(screen, places)]
    numbers = {number for text in history.typed for number in _numbers(text)}
    has_room = any(e.kind == "field" and not e.value.strip() for taken in sent for e in taken.form)
    for value in values:
        if value.among([*history.typed, keys, *there, *(text for part in reached for text in part.read)]):
            continue
        unused = [pane.title for pane in history.screens[0].windows if value.among([pane.title])]
        if unused and places:
            yield f'The goal speaks of "{value.text}", and nothing was done in "{unused[0]}".'
        elif value.kind == "number":
            counts = value.text == str(len(sent))
            if (history.typed or has_room) and not (counts or _numbers(value.text) <= numbers):
                yield f'"{value.text}" of the goal has played no part.'
        elif value.kind == "quotation" or (has_room and not own):
            yield f'"{value.text}" of the goal has played no part.'


def is_stale(answer: str, taken: Taken, history: History) -> bool:
    """Whether it showed before the last input there, which only typed something that shows nowhere else."""
    last = next((t for t in reversed(history.inputs) if t.client == taken.client), None)
    if not (last and last.do == "type" and last.before and taken.before and taken.window):
        return False
    pane = {pane_id_of(taken.window)}
    echoes = sum(quotes(text, last.case.action.text) for text in _texts_in(taken.before.scene, pane))
    return answer in _texts_in(last.before.scene, pane) and echoes < 2


def _places(contract: Contract, history: History, own: Sequence[str]) -> set[str]:
    """The windows that were worked in, read from or copied from."""
    windows = [t.window for t in history.actions if t.window and t.do != "focus"]
    windows += [e.window for s in contract.states if s.last for e in s.last.evidence if e.window]
    clients = {window.client for window in windows if window.parent or window.kind != "normal"}
    looks = (taken.before.seen.windows for taken in history.actions if taken.before)
    # A dialog or a menu stands for its program's main window.
    windows += [window for each in looks for window in each if window.client in clients]
    items = (item for screen in history.screens for item in screen.items)
    sources = {i.window for i in items if any(quotes(i.value or i.text, text) for text in own)}
    return sources | set(map(pane_id_of, windows))


def _texts_in(screen: Outline, panes: set[str]) -> list[str]:
    items = (item for item in screen.items if item.window in panes)
    titles = (f"{pane.title} {pane.app}" for pane in screen.windows if pane.id in panes)
    return [*titles, *(text for item in items for text in (item.text, item.value or ""))]


def _numbers(text: str) -> set[float]:
    """A date has three, and 17:00 also has the 5 of a twelve-hour clock."""
    figures = re.findall(r"(?<![\d.])\d+\.\d+(?![.\d])|\d+", re.sub(r",(?=\d{3}\b)", "", text))
    hours = re.findall(r"(\d+):\d\d", text)
    return {*map(float, figures), *(float((int(hour) - 1) % 12 + 1) for hour in hours)}
