"""Reading stored JSON. A row that is damaged stands for the worst that it may have said."""

from __future__ import annotations

import json
from dataclasses import replace
from typing import Any

from truehand.model.outcome import Outcome, Status, StepResult
from truehand.model.serial import from_json, to_json

DAMAGED = "record_damaged"
_MESSAGE = "The journal's record of this is damaged, so what happened is not known."
_LOST_OUTCOME = Outcome(
    run_id="",
    job="",
    status=Status.UNVERIFIED,
    reason=DAMAGED,
    message=_MESSAGE,
    input_sent=True,
    safe_to_retry=False,
)
_LOST_STEP = StepResult(
    action="unknown",
    status=Status.UNVERIFIED,
    summary="a step whose record is damaged",
    reason=DAMAGED,
    message=_MESSAGE,
    input_sent=True,
    safe_to_retry=False,
)
_LOST_JSON = json.dumps(to_json(_LOST_OUTCOME)).replace("'", "''")

OUTCOME = f"""
    iif(iif(json_valid(outcome), json_type(outcome, '$.status'), 0) = 'text', outcome, json_set(
        '{_LOST_JSON}', '$.run_id', outcomes.run_id, '$.job', outcomes.job,
        '$.started_at', finished_at, '$.finished_at', finished_at
    ))
"""
"""SQL for the column `outcomes.outcome`, which JSON functions can be given."""


def outcome_from(text: str, run_id: str, job: str, finished_at: str) -> Outcome:
    try:
        return from_json(Outcome, json.loads(text))
    except (ValueError, TypeError):
        return replace(_LOST_OUTCOME, run_id=run_id, job=job, started_at=finished_at, finished_at=finished_at)


def step_from(text: str) -> StepResult:
    try:
        return from_json(StepResult, json.loads(text))
    except (ValueError, TypeError):
        return _LOST_STEP


def value_from(text: str | None) -> Any:
    """For what can be done without: None if it is damaged."""
    try:
        return json.loads(text or "")
    except (ValueError, TypeError):
        return None
