"""Fills a form from a document: finds the window, pairs the labels, and accounts for what is left over."""

from __future__ import annotations

import asyncio
import re
from dataclasses import dataclass, field

from truehand.engine.locate.content import read_field
from truehand.engine.locate.fields import find_field
from truehand.engine.locate.states import tick_state
from truehand.engine.run.endings import Declined, NotYet
from truehand.engine.screen.view import View
from truehand.engine.spec.target import Target
from truehand.goals.everyday.documents import Document, read_document
from truehand.goals.models.extraction import extract
from truehand.goals.observing import Observation, observe
from truehand.goals.run import GoalRun
from truehand.goals.words import mentions, quotes, terms
from truehand.model.outcome import Json, Status, StepResult
from truehand.model.screen import Window, WindowKind
from truehand.model.text import plain
from truehand.model.windows import is_browser
from truehand.observers.controls.fusion import is_control
from truehand.policies.scope import KnownWindows, Scope

_MOST_PAGES, _MOST_WINDOWS, _MOST_LABELS = 30, 6, 150
_ANY_BROWSER = re.compile(r"(?i)(?:web )?browser|web ?page|浏览器|网页")
_RENAME = "Give the document the form's own labels, or configure a model."


@dataclass(slots=True)
class Filled:
    result: StepResult = field(default_factory=lambda: StepResult(action="fill", status=Status.SKIPPED))
    """Of its last step."""
    values: dict[str, str] = field(default_factory=dict)
    step: Json = field(default_factory=dict)
    """One step that would do the same again, if there is one."""
    aside: list[str] = field(default_factory=list)
    """The paths of steps that only looked further down."""
    remarks: list[str] = field(default_factory=list)


@dataclass(frozen=True, slots=True)
class _Control:
    labels: tuple[str, ...]
    empty: bool


async def fill_form(run: GoalRun, step: Json) -> Filled:
    path = run.cwd / step["form"]
    await run.permit({"fill": str(path)})
    document = await asyncio.to_thread(read_document, path)
    if not document.pairs:
        await run.need_model(document.why_not_pairs).open()
    window = await _form_window(run, step, document)
    filled, pending, blank = Filled(), dict(document.pairs), list[str]()
    untouched: list[str] = []
    last_page = None
    for _ in range(_MOST_PAGES):
        observation = await observe(run.context)
        page = [(element.text, element.rect) for element in observation.elements_in(window)]
        if page == last_page:
            break
        name, controls = observation.name_of(window), await _controls(run, observation, window)
        controls = [control for control in controls if not set(control.labels) & set(filled.values)]
        values, free = _paired(controls, pending)
        if run.model and free and (pending or not document.pairs or _tells_of(document, free)):
            values |= await _extracted(run, document, free, pending, needed=not (values or filled.values))
        blank += [label for label in free if label not in values and label not in blank]
        untouched += [c.labels[-1] for c in controls if not set(c.labels) & {*values, *untouched}]
        if values:
            filled.result = await run.do({"fill": values, "window": name})
            filled.values |= values
        if not filled.result.status.good and filled.result.reason != "no_expectation":
            return filled
        if (
            last_page is None
            and list(values.items())
            and values == document.pairs
            and path.suffix not in (".docx", ".odt")
        ):
            filled.step = {"fill": str(path)} | ({"window": name} if name else {})
        if not (pending or not document.pairs) or not controls:
            break
        last_page = [(e.text, e.rect) for e in (await observe(run.context)).elements_in(window)]
        filled.aside.append(
            (await run.do({"scroll": "down", "over": _label_in(observation, controls), "window": name})).path
        )
    _account_for(filled, document, pending, blank, untouched)
    return filled


def _account_for(
    filled: Filled, document: Document, pending: dict[str, str], blank: list[str], untouched: list[str]
) -> None:
    """A value with no field does not matter only if no field is left that could have been meant."""
    unplaced, unfilled, left = (
        ", ".join(f'"{label}"' for label in each) for each in (pending, blank, untouched)
    )
    if not filled.values:
        raise Declined("not_found", f"The form has no field for {unplaced or 'this document'}.", _RENAME)
    if pending and untouched:
        message = f"The form has no field {unplaced}, and nothing was put in its {left}."
        raise Declined("form_incomplete", message, _RENAME)
    if _tells_of(document, blank):
        raise Declined(
            "form_incomplete", f"Of {unfilled}, the document speaks, but no value was found.", _RENAME
        )
    filled.remarks += [f"The form has no field for {unplaced}."] if pending else []
    filled.remarks += [f"The document has no value for {unfilled}."] if blank else []


def _tells_of(document: Document, labels: list[str]) -> bool:
    return any(quotes(document.prose, label.rstrip(":：* ")) for label in labels)


def _key(label: str) -> str:
    """Equal for "E-mail *" and "Email (optional)"."""
    return re.sub(r"\((?:optional|required|选填|必填)\)|[\W_]", "", plain(label))


def _paired(controls: list[_Control], pending: dict[str, str]) -> tuple[dict[str, str], list[str]]:
    """The values by the form's labels, taken out of `pending`; and the empty fields that got none."""
    values, free = {}, []
    for control in controls:
        pair = next(((own, key) for own in control.labels for key in pending if _key(key) == _key(own)), None)
        if pair:
            values[pair[0]] = pending.pop(pair[1])
        elif control.empty:
            free.append(control.labels[-1])
    return values, free


async def _extracted(
    run: GoalRun, document: Document, labels: list[str], pending: dict[str, str], *, needed: bool
) -> dict[str, str]:
    found = await extract(run.need_model(""), document.text, labels, needed=needed)
    run.record.setdefault("extracted", []).extend(each.model_dump() for each in found)
    values = {each.label: each.value.strip() for each in found}
    for key in [key for key, value in pending.items() if value in values.values()]:
        del pending[key]
    return values


async def _controls(run: GoalRun, observation: Observation, window: Window) -> list[_Control]:
    look = observation.look
    view = View(run.cwd, look, Scope(only=window.id))
    labels: dict[object, list[str]] = {}
    empty: dict[object, bool] = {}
    for element in [each for each in observation.elements_in(window) if _key(each.text)][:_MOST_LABELS]:
        key: object = element.node.ref if element.node else element.rect
        if await tick_state(look, element, element.node) is not None:
            empty[key] = False
        else:
            try:
                found = await find_field(view, Target(text=element.text))
            except NotYet:
                continue
            key = found.node.ref if found.node else found.rect
            usable = not (found.node and "disabled" in found.node.states)
            empty[key] = usable and (await read_field(look, found)).text == ""
        labels.setdefault(key, []).append(element.text)
    return [_Control(tuple(texts), empty[key]) for key, texts in labels.items()]


def _label_in(observation: Observation, controls: list[_Control]) -> Json | None:
    """A place to scroll over: the wheel changes the value of some controls."""
    labels = {label for control in controls for label in control.labels}
    plain_text = (
        {"id": key}
        for key, element in observation.seen.elements.items()
        if element.text in labels and not (element.node and is_control(element.node))
    )
    return next(plain_text, None)


async def _form_window(run: GoalRun, step: Json, document: Document) -> Window:
    """The one that the goal names, else the one that shows most of the document's labels."""
    observation, hint = await observe(run.context), step.get("hint")
    windows = [
        w for pane in observation.scene.windows if (w := observation.window(pane.id)) and not pane.blocked
    ]
    windows = [window for window in windows if window.kind in (WindowKind.NORMAL, WindowKind.DIALOG)]
    name = step.get("window") or hint
    named = KnownWindows().best(name, windows) if name else []
    if not named and _ANY_BROWSER.fullmatch(name or ""):
        named = [window for window in windows if is_browser(window.app)]
    if step.get("window") and not named and observation.look.snapshot.windows is not None:
        raise Declined("window_not_found", f'No window is named "{step["window"]}".', "Open the form first.")
    windows, wanted = named or windows, set(map(_key, document.pairs))

    async def score(window: Window) -> int:
        shown = {_key(element.text) for element in observation.elements_in(window)} & wanted
        if shown or (document.pairs and not run.model):
            return len(shown) * _MOST_LABELS
        return int(any(control.empty for control in await _controls(run, observation, window)))

    scores = {window: await score(window) for window in windows}
    for window in windows[:_MOST_WINDOWS]:
        if not any(scores.values()) and not window.focused and window.title:  # It may lie under another.
            await run.do({"focus": window.title})
            observation = await observe(run.context)
            scores[window] = await score(window)
    best = [window for window in windows if scores[window] == max(scores.values()) > 0]
    best = [window for window in best if window.focused] or best
    if len(best) != 1:
        if best:
            titles = " and ".join(f'"{window.title}"' for window in best)
            raise Declined("ambiguous", f"The form could be {titles}.", "Name its window in the goal.")
        raise Declined(
            "not_found", "No window shows a form with the document's labels.", f"Open the form. {_RENAME}"
        )
    shown = " ".join([best[0].title, *(element.text for element in observation.elements_in(best[0]))])
    strange = [word for word in terms(hint or "") if not mentions(shown, [word])]
    if hint and not named and ((strange and len(hint.split()) > 1) or _key(hint) in wanted):
        raise Declined(
            "not_found", f'It is not clear which form "{hint}" means.', "Name its window in quotes."
        )
    if best[0].title and not (observation.look.window(best[0].id) or best[0]).focused:
        await run.do({"focus": best[0].title})
    return best[0]
