"""From a film to a whole job: steps, expectations, the shortest way to write them, and what to check."""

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
from truehand.recorder.composing import Composer
from truehand.recorder.drafts import Draft, Secrets
from truehand.recorder.expecting import Prover
from truehand.recorder.gestures import gestures
from truehand.recorder.recall import Recall

_ACTING = ("click", "double_click", "right_click", "drag", "press", "close")
_UNPROVEN = "Nothing that appeared proves this step, so a run will end `unverified`. Add an `expect`."


@dataclass(frozen=True, slots=True)
class Recording:
    job: dict[str, Any]
    pictures: dict[str, bytes]
    """By their paths, which are relative to the configuration."""
    secrets: tuple[str, ...]
    """Names that must be set before it can run."""
    warnings: tuple[str, ...]


async def finish(recall: Recall, name: str, confirm: Sequence[str] = ()) -> Recording:
    """`confirm` are the words at which a run asks a person first."""
    secrets = Secrets(name)
    composer = Composer(recall, secrets)
    drafts = await composer.compose(gestures(recall.film.inputs))
    _scroll_to_targets(drafts)
    await _add_expectations(recall, secrets, drafts)
    drafts = _join_presses(drafts)
    for draft in drafts:
        _hide_secrets(draft, secrets)
        label = draft.element.text if draft.element and draft.verb in ("click", "double_click") else ""
        if word := first_word_in(label, confirm):
            draft.notes.append(
                f'A run asks a person first, because of "{word}". `approved: true` stops that.'
            )

    scopes = [draft.scope for draft in drafts]
    main = max(scopes, key=scopes.count) if scopes and all(scopes) else None
    steps = [_written(draft, main) for draft in drafts]
    values = [value for draft in drafts for value in draft.keys.values() if isinstance(value, dict)]
    pictures = {v["image"]: (recall.folder / v["image"]).read_bytes() for v in values if "image" in v}
    notes = [f"Step {number}: {note}" for number, draft in enumerate(drafts, 1) for note in draft.notes]
    return Recording(
        {"window": main, "steps": steps} if main else {"steps": steps},
        pictures,
        tuple(dict.fromkeys(value["secret"] for value in values if "secret" in value)),
        (*filter(None, [recall.film.cut_short]), *dict.fromkeys(composer.warnings), *notes),
    )


def _scroll_to_targets(drafts: list[Draft]) -> None:
    """How far to scroll depends on the window's size, but what it is scrolled to does not."""
    for scroll, following in reversed(list(pairwise(drafts))):
        if scroll.verb != "scroll" or scroll.window.id != following.window.id:
            continue
        keys = following.keys
        if following.verb == "scroll":
            if "until" in keys and keys["scroll"] == scroll.keys["scroll"]:
                drafts.remove(scroll)
            continue
        target = keys.get("into") or keys.get("from") or keys[following.verb]
        if isinstance(target, dict):  # Twins are told apart by their landmark, which is there once.
            marks = (target.get(key) for key in ("right_of", "left_of", "near", "text", "contains", "name"))
            sought = next(filter(None, marks), None)
            target = {"contains": sought} if sought and sought == target.get("contains") else sought
        unread = following.element and following.element.source == "accessibility" and following.clicks
        if target and not unread and (following.at or "into" in keys or "from" in keys):
            del scroll.keys["amount"]
            scroll.keys["until"], scroll.sure = target, True


async def _add_expectations(recall: Recall, secrets: Secrets, drafts: Sequence[Draft]) -> None:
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
            typed = [
                text
                for each in drafts[: index + 1]
                if isinstance(text := each.keys.get("type") or each.keys.get("select"), str)
            ]
            proof = None
            with suppress(Exception):  # A step without a proof says so, and the recording is kept.
                proof = await Prover(recall, secrets, draft, next(later, math.inf), typed, needed).proof()
            if proof:
                draft.keys["expect"], draft.keys["timeout"] = (
                    proof.condition,
                    proof.timeout and f"{proof.timeout}s",
                )
                vouched = True
                continue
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
