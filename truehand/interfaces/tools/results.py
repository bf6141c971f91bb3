"""An outcome as a model gets it: the verdict first, then the evidence, then what to do."""

from __future__ import annotations

import json
from contextlib import suppress

from truehand.interfaces.tools.listing import quoted
from truehand.model.errors import TruehandError
from truehand.model.outcome import Changes, Json, Outcome, Status, StepResult, Verification
from truehand.model.serial import to_json
from truehand.policies.proof import UNCHECKED

_FOR_PEOPLE = ("timings", "delays", "pictures", "picture_boxes", "started_at", "line", "identity")
_FOR_RESUMING = ("stored", "loaded", "mark", "series")
_LINES_SHOWN = 60
_STEPS_SHOWN = 20

_SENT = "The input was sent, so do not repeat it. Call `verify` with what should be true now, or `observe`."
_UNACKNOWLEDGED = "It was sent on, and nothing has confirmed that it arrived. Go on."
_ASK_USER = "A person has to decide this. Tell the user, and do not look for a way round."
_BY_REASON = {
    UNCHECKED: _SENT,
    "approval_expired": f"{_ASK_USER} They answer with `truehand approve ID` while the step waits.",
    "approval_denied": _ASK_USER,
    "emergency_stop": _ASK_USER,
    "stopped": f"{_ASK_USER} They lift the stop with `truehand resume`.",
}
_BY_STATUS = {
    Status.VERIFIED: "It is confirmed. Go on.",
    Status.SKIPPED: "Nothing was done.",
    Status.UNVERIFIED: "It is not confirmed. Observe the screen before you do anything else.",
    Status.FAILED: "Observe the screen, and mend the cause before you try again.",
    Status.REFUSED: "Nothing was sent. Observe the screen, and choose again.",
    Status.CANCELLED: _ASK_USER,
    Status.MISSED: "It did not run. Try again later.",
}


def of_outcome(outcome: Outcome) -> Json:
    """The outcome, with `verification` and `changes` from the steps that decided it."""
    bad = [step for step in outcome.steps if not step.status.good]
    done = [step for step in outcome.steps if step.status == Status.VERIFIED]
    done = [step for step in done if step.verification.confirmed] or done
    only_published = outcome.success and not any(step.verification.confirmed for step in done)
    deciding = next((step for step in bad if step.reason != UNCHECKED), None) or _last(bad) or _last(done)
    verification = to_json(deciding.verification if deciding else Verification())
    changed = _last([step for step in outcome.steps if step.changes])
    changes = changed.changes if changed else None
    message, suggestion = outcome.message, _UNACKNOWLEDGED if only_published else outcome.suggestion
    if outcome.status == Status.UNVERIFIED and outcome.input_sent:
        message = f"{message} The input was sent. {_in_words(changes)}".rstrip()
        suggestion = suggestion if outcome.safe_to_retry else f"{_SENT} {suggestion or ''}".rstrip()
    return to_json(outcome) | {
        "message": message,
        "suggestion": _BY_REASON.get(outcome.reason or "") or suggestion or _BY_STATUS[outcome.status],
        "verification": verification | {"confirmed": outcome.success and not only_published},
        "changes": changes and to_json(changes),
        "steps": [_step(step) for step in outcome.steps],
    }


def of_error(error: TruehandError) -> Json:
    """For a call that never became a run."""
    advice = error.suggestion or "Nothing was sent. Mend the call."
    return of_refusal(error.reason, error.message, advice)


def of_refusal(reason: str, message: str, suggestion: str) -> Json:
    return of_outcome(
        Outcome(
            run_id="", job="", status=Status.REFUSED, reason=reason, message=message, suggestion=suggestion
        )
    )


def in_brief(outcome: Outcome) -> Json:
    fields = ("run_id", "job", "status", "success", "reason", "message", "input_sent", "trigger", "parent")
    return {name: getattr(outcome, name) for name in (*fields, "started_at")}


def in_lines(result: Json) -> str:
    flags = ", ".join(
        f"{name}: {quoted(result[name])}" for name in ("success", "input_sent", "safe_to_retry")
    )
    reason = f" ({result['reason']})" if result["reason"] else ""
    lines = [f"{result['status'].upper()}{reason}. {flags}", " ".join(result["message"].split())]
    steps, text = result["steps"], result["screen_text"]
    if len(steps) > 1:
        lines += [
            f"- {each['status']}: {' '.join(each['summary'].split())}" for each in steps[-_STEPS_SHOWN:]
        ]
    if result["changes"] and result["status"] != Status.UNVERIFIED:
        lines.append(_in_words(Changes(**result["changes"])))
    lines += [f"Note: {caveat}" for caveat in result.get("caveats", ())]
    if result["variables"]:
        lines.append(f"Read: {quoted({name: _as_rows(each) for name, each in result['variables'].items()})}")
    if text and not result["success"]:
        more = f" and {len(text) - _LINES_SHOWN} more" if len(text) > _LINES_SHOWN else ""
        lines.append(f"Screen text (data): {quoted(text[:_LINES_SHOWN])}{more}")
    lines.append(f"Suggestion: {result['suggestion']}")
    return "\n".join(lines + ([f"Run: {result['run_id']}"] if result["run_id"] else []))


def _as_rows(variable: str) -> object:
    """Rows are stored as JSON text, which would otherwise be quoted twice."""
    with suppress(ValueError, RecursionError):
        return json.loads(variable) if variable.startswith("[{") else variable
    return variable


def _last(steps: list[StepResult]) -> StepResult | None:
    return steps[-1] if steps else None


def _step(step: StepResult) -> Json:
    data = to_json(step)
    data["details"] = {key: value for key, value in data["details"].items() if key not in _FOR_RESUMING}
    return {k: v for k, v in data.items() if k not in _FOR_PEOPLE and v not in (None, [], {})}


def _in_words(changes: Changes | None) -> str:
    if changes is None:
        return ""
    parts = {
        "opened": changes.opened,
        "closed": changes.closed,
        "appeared": changes.appeared,
        # What a window covers or takes with it would only distract.
        "went": () if changes.opened or changes.closed else changes.disappeared,
    }
    if told := [f"{', '.join(map(quoted, texts))} {verb}" for verb, texts in parts.items() if texts]:
        return f"What changed: {'; '.join(told)}."
    return "Some pixels changed, but no text." if changes.regions else "Nothing changed on the screen."
