"""Joins the steps that enter values: fields into a `fill`, and the edit of a cell into one `type`."""

from __future__ import annotations

import math
from collections.abc import Sequence

from truehand.engine.locate.content import read_field
from truehand.engine.locate.describe import found_by
from truehand.engine.locate.fields import find_field
from truehand.policies.values import same_value
from truehand.recorder.drafts import Draft, joined
from truehand.recorder.playback import Playback
from truehand.recorder.targets import Namer

_SHOWS_WITHIN = 1.5


def join_fields(drafts: Sequence[Draft]) -> list[Draft]:
    done: list[Draft] = []
    for draft in drafts:
        last = done[-1] if done else None
        earlier, own = _values(last) if last and last.window.id == draft.window.id else {}, _values(draft)
        if last and earlier and own and not earlier.keys() & own:
            done[-1] = joined([last, draft], {"fill": earlier | own}, sure=True)
        else:
            done.append(draft)
    return done


def _values(draft: Draft) -> dict[str, str]:
    """What it sets, if that is all it does and a label names the field. A step with a note stays apart."""
    keys = draft.keys
    if list(keys) == ["fill"]:
        return dict(keys["fill"])
    plain = list(keys) == ["type", "into"] and all(isinstance(value, str) for value in keys.values())
    return {keys["into"]: keys["type"]} if plain and not draft.notes else {}


async def join_cell_edits(playback: Playback, drafts: Sequence[Draft]) -> list[Draft]:
    """A click on a cell, its new text and Enter, where the recording shows that the cell took the text."""
    done: list[Draft] = []
    for index, draft in enumerate(drafts):
        done.append(draft)
        until = drafts[index + 1].start if drafts[index + 1 :] else math.inf
        if len(done) >= 3 and (edit := await _cell_edit(playback, done[-3:], until)):
            done[-3:] = [edit]
    return done


async def _cell_edit(playback: Playback, drafts: Sequence[Draft], until: float) -> Draft | None:
    click, typing, enter = drafts
    text, timeline = typing.keys.get("type"), playback.timeline
    if not (click.at and click.clicks and isinstance(text, str) and enter.keys == {"press": "enter"}):
        return None
    if "into" in typing.keys or "modifiers" in click.keys or len({each.window.id for each in drafts}) > 1:
        return None
    namer = Namer(playback, timeline.before(click.start), click.window, lambda _: False)
    cell = await namer.cell(click.at, find_field)
    for moment in (
        timeline.between(enter.end, min(until + 0.2, enter.end + _SHOWS_WITHIN))[-2:] if cell else ()
    ):
        view = playback.view(moment, click.scope)
        if cell and (found := await found_by(view, cell.target, find_field)):
            shown = (await read_field(view.look, found)).text
            if shown is not None and same_value(text, shown):
                edit = joined([typing, enter], {"type": text, "into": cell.target}, sure=True)
                edit.start, edit.element = click.start, found
                return edit
    return None
