"""Reads a control that was set, until its value has held or has stayed wrong."""

from __future__ import annotations

from collections.abc import Awaitable, Callable

from truehand.engine.input.text import Typed
from truehand.engine.locate.content import Content
from truehand.engine.run.context import StepContext
from truehand.engine.run.hold import ReadBack, hold
from truehand.engine.spec.condition import Reading
from truehand.model.outcome import Verification
from truehand.observers.sight import Look
from truehand.observers.stream import NEXT_PAINT
from truehand.policies import proof
from truehand.policies.proof import Account, Claim, Finding, Verdict

_POLL = 0.05
_MISMATCH_PATIENCE = 1.0

Reader = Callable[[Look], Awaitable[Content]]


async def read_back(
    context: StepContext,
    read: Reader,
    fits: Callable[[str], bool],
    patience: float = _MISMATCH_PATIENCE,
    *,
    held: bool = True,
) -> tuple[Finding, Content]:
    """If not `held`, the first reading that fits will do. That is for a value that is read again later."""

    async def reading(look: Look | None) -> Reading:
        assert look is not None
        content = await read(look)
        answer = None if content.text is None else fits(content.text)
        return Reading(answer, content.method, repr(content.text), memory=content)

    claim = Claim(context.hold if held else 0.0, patience=patience)
    back = ReadBack(reading, poll=_POLL if held else NEXT_PAINT)
    last = await hold(context, claim, back, patience=context.timeout + patience)
    return last.finding, last.reading.memory or Content(None, "ocr")


def already(message: str, content: Content, wanted: str) -> Verdict:
    """For a control that was found in the state that the step would have put it in."""
    read = Verification(method=content.method, confidence=content.confidence)
    return proof.of_state(proof.at_once(content.text == wanted), message, read, already=True)


def typed_verdict(finding: Finding, typed: Typed, content: Content, done: str) -> Verdict:
    if content.text is None:
        return Verdict.sent(
            f"{done}, which is masked" if content.masked else f"{done}, but could not read it back"
        )
    seen = "something else" if typed.secret and not finding.held else typed.quote(content.text)
    read = Verification(False, content.method, content.confidence, typed.quote(), seen)
    advice = "The field may limit or reformat its text. If it loses fast keys, try `pace: human`."
    return proof.of_value(finding, Account(done, read), advice)


def chosen_verdict(finding: Finding, wanted: str, content: Content, done: str) -> Verdict:
    read = Verification(False, content.method, content.confidence, f'"{wanted}"', f'"{content.text}"')
    return proof.of_value(finding, Account(done, read), "The program may have rejected the change.")
