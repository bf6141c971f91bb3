"""From a timeline to a whole job: steps, expectations, the shortest way to write them, and what to check."""

from __future__ import annotations

import math
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass
from itertools import pairwise
from typing import Any

from truehand.config.writing import Noted
from truehand.engine.guards.redaction import MASK
from truehand.policies.labels import first_word_in
from truehand.recorder.drafts import Draft, Secrets
from truehand.recorder.expectations import CheckFinder
from truehand.recorder.file_choices import join_file_choices
from truehand.recorder.forms import join_cell_edits, join_fields
from truehand.recorder.gestures import gestures
from truehand.recorder.menus import join_menus
from truehand.recorder.playback import Playback
from truehand.recorder.steps import StepWriter

_ACTING = ("click", "double_click", "right_click", "drag", "press", "close", "menu", "choose_file")
_MARKS = ("row", "right_of", "left_of", "near", "text", "contains", "name")
_UNPROVEN = "Nothing that appeared proves this step, so a run will end `unverified`. Add an `expect`."


@dataclass(frozen=True, slots=True)
class Recording:
    job: dict[str, Any]
    pictures: dict[str, bytes]
    """By their paths, which are relative to the configuration."""
    secrets: tuple[str, ...]
    """Names that must be set before it can run."""
    warnings: tuple[str, ...]


async def write_job(playback: Playback, name: str, confirm: Sequence[str] = ()) -> Recording:
    """`confirm` are the words at which a run asks a person first."""
    secrets = Secrets(name)
    writer = StepWriter(playback, secrets)
    drafts = await writer.compose(gestures(playback.timeline.inputs))
    for join in (join_cell_edits, join_file_choices, join_menus):
        with suppress(Exception):  # The single steps do the same work, so the recording is kept.
            drafts = await join(playback, drafts)
    _scroll_to_targets(drafts)
    await _add_expectations(playback, secrets, drafts)
    drafts = _join_presses(drafts)
    for draft in drafts:
        _hide_secrets(draft, secrets)
        if word := first_word_in(draft.label, confirm):
            draft.notes.append(
                f'A run asks a person first, because of "{word}". `approved: true` stops that.'
            )

    drafts = join_fields(drafts)

    scopes = [draft.scope for draft in drafts]
    main = max(scopes, key=scopes.count) if scopes and all(scopes) else None
    steps = [_written(draft, main) for draft in drafts]
    values = [target for draft in drafts for target in _mappings(draft)]
    pictures = {v["image"]: (playback.folder / v["image"]).read_bytes() for v in values if "image" in v}
    notes = [f"Step {number}: {note}" for number, draft in enumerate(drafts, 1) for note in draft.notes]
    return Recording(
        {"window": main, "steps": steps} if main else {"steps": steps},
        pictures,
        tuple(dict.fromkeys(value["secret"] for value in values if "secret" in value)),
        (*filter(None, [playback.timeline.cut_short]), *dict.fromkeys(writer.warnings), *notes),
    )


def _mappings(draft: Draft) -> list[dict[str, Any]]:
    """Its targets and secrets. The keys of a `fill` are the screen's words."""
    values = [value for key, value in draft.keys.items() if key != "fill"]
    values += [item for value in values if isinstance(value, list) for item in value]
    return [value for value in values if isinstance(value, dict)]


def _scroll_to_targets(drafts: list[Draft]) -> None:
    """How far to scroll depends on the window's size, but what it is scrolled to does not."""
    for scroll, following in reversed(list(pairwise(drafts))):
        if scroll.verb != "scroll" or scroll.window.id != following.window.id or following.verb == "menu":
            continue
        keys = following.keys
        if following.verb == "scroll":
            if "until" in keys and keys["scroll"] == scroll.keys["scroll"]:
                drafts.remove(scroll)
            continue
        target = keys.get("into") or keys.get("from") or keys[following.verb]
        if isinstance(target, dict):  # Twins are told apart by their landmark, which is there once.
            marks = (target.get(key) for key in _MARKS)
            sought = next(filter(None, marks), None)
            target = {"contains": sought} if sought and sought == target.get("contains") else sought
        unread = following.element and following.element.source == "accessibility" and following.clicks
        if target and not unread and (following.at or "into" in keys or "from" in keys):
            del scroll.keys["amount"]
            scroll.keys["until"], scroll.sure = target, True


async def _add_expectations(playback: Playback, secrets: Secrets, drafts: Sequence[Draft]) -> None:
    """From the end, since a step that nothing later vouches for must do with weaker evidence."""
    vouched = False
    unproven: Draft | None = None
    for index, draft in reversed(list(enumerate(drafts))):
        later = (each.start for each in drafts[index + 1 :] if each.start > draft.start)
        needed = not vouched and not draft.sure
        # Several steps from one gesture have one result, which is the last one's.
        shares = index + 1 < len(drafts) and drafts[index + 1].start == draft.start
        tabs = draft.keys.get("press") in ("tab", "shift+tab")
        if not shares and not draft.sure and (needed or (draft.verb in _ACTING and not tabs)):
            proof = None
            with suppress(Exception):  # A step without a proof says so, and the recording is kept.
                until = next(later, math.inf)
                proof = await CheckFinder(playback, secrets, drafts[: index + 1], until, needed).proof()
            if proof:
                draft.keys["expect"], draft.keys["timeout"] = (
                    proof.condition,
                    proof.timeout and f"{proof.timeout}s",
                )
                vouched = True
                continue
        vouched |= (
            draft.sure and draft.verb == "choose_file" and "from" not in draft.keys
        )  # It reads the disk.
        if needed and unproven is None:
            unproven = draft
    if unproven:
        unproven.notes.append(_UNPROVEN)


def _join_presses(drafts: Sequence[Draft]) -> list[Draft]:
    joined: list[Draft] = []
    for draft in drafts:
        last = joined[-1] if joined else None
        if (
            last
            and list(last.keys) == ["press"]
            and draft.verb == "press"
            and last.window.id == draft.window.id
        ):
            chords = last.keys["press"]
            chords = chords if isinstance(chords, list) else [chords]
            # An expectation is read as false just before the first key of its step.
            if "expect" not in draft.keys:
                last.keys["press"] = [*chords, draft.keys["press"]]
                last.notes += draft.notes
                continue
        joined.append(draft)
    return joined


def _hide_secrets(draft: Draft, secrets: Secrets) -> None:
    """A password may be typed in the open before the field that shows it to be one."""
    text = draft.keys.get("type")
    if isinstance(text, str) and text in secrets:
        draft.keys["type"] = {"secret": secrets.name_for(text)}
    elif isinstance(text, str) and (hidden := secrets.hidden_in(text, MASK)) != text:
        draft.keys["type"] = hidden
        draft.notes.append(f"This held a password, which {MASK} stands for. Mend it before a run.")


def _written(draft: Draft, main: str | None) -> dict[str, Any]:
    keys = {**draft.keys, "window": draft.scope if draft.scope != main else None}
    step = {key: value for key, value in keys.items() if value is not None}
    return Noted(step, "\n".join(draft.notes)) if draft.notes else step
