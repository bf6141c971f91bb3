"""When a job is due: cron as crontab reads it, a time of day in words, or an interval."""

from __future__ import annotations

import re
from collections.abc import Mapping
from datetime import UTC, datetime, timedelta, tzinfo
from typing import Any, Self

from cronsim import CronSim, CronSimError
from pydantic import field_validator, model_validator

from truehand.engine.spec.base import Duration, Spec, parse_duration

_SHORTEST_INTERVAL = 0.1
_NICKNAMES = {
    "hourly": "0 * * * *",
    "daily": "0 0 * * *",
    "midnight": "0 0 * * *",
    "weekly": "0 0 * * 0",
    "monthly": "0 0 1 * *",
    "yearly": "0 0 1 1 *",
    "annually": "0 0 1 1 *",
}
_WEEK = ("sunday", "monday", "tuesday", "wednesday", "thursday", "friday", "saturday")
_DAYS = {
    **dict.fromkeys(("daily", "day", "nightly", "night"), "*"),
    **dict.fromkeys(("weekday", "weekdays"), "1-5"),
    **dict.fromkeys(("weekend", "weekends"), "0,6"),
    **{name: str(number) for number, day in enumerate(_WEEK) for name in (day, f"{day}s", day[:3])},
}
_IN_WORDS = re.compile(
    r"(?:every )?(?:(?P<days>[a-z][a-z, ]*?) )??(?:at )?"
    r"(?P<hour>\d{1,2})(?::(?P<minute>\d\d)|(?= ?[ap]m)) ?(?P<half>[ap]m)?"
)
_EXAMPLES = 'write one like "30 2 * * *", "@daily", "daily at 02:30" or {every: 10m}'


class Schedule(Spec):
    cron: str | None = None
    """Whatever was written, as a cron expression."""
    every: Duration | None = None

    @classmethod
    def longhand(cls, value: Any) -> Any:
        if isinstance(value, Mapping | Schedule):
            return value
        text = " ".join(str(value).lower().split())
        try:
            return {"every": parse_duration(re.fullmatch(r"@?every (.+)", text)[1])}  # type: ignore[index]
        except (TypeError, ValueError):
            return {"cron": _as_cron(text)}

    @field_validator("cron")
    @classmethod
    def _readable(cls, text: str | None) -> str | None:
        return None if text is None else _as_cron(" ".join(text.lower().split()))

    @model_validator(mode="after")
    def _one_kind(self) -> Self:
        if (self.cron is None) == (self.every is None):
            raise ValueError(f"a schedule has either `cron` or `every`; {_EXAMPLES}")
        if self.every is not None and self.every < _SHORTEST_INTERVAL:
            raise ValueError("the shortest interval is 100ms")
        return self

    def after(self, moment: datetime, zone: tzinfo, since: datetime | None = None) -> datetime | None:
        """The first time due after `moment`, in UTC. An interval counts from `since`, or else `moment`."""
        # In UTC, because Python compares two times of one zone by their clock faces.
        moment = moment.astimezone(UTC)
        if self.every is not None:
            step = timedelta(seconds=self.every)
            return moment + step - (moment - (since or moment)) % step
        assert self.cron
        times = (time.astimezone(UTC) for time in CronSim(self.cron, moment.astimezone(zone)))
        return next((time for time in times if time > moment), None)


def _as_cron(text: str) -> str:
    cron = _NICKNAMES.get(text.removeprefix("@")) or _from_words(text) or text
    if len(cron.split()) not in (5, 6):
        raise ValueError(f'"{text}" is not a schedule; {_EXAMPLES}')
    try:
        next(CronSim(cron, datetime.now(UTC)))
    except CronSimError as error:
        raise ValueError(f'"{text}" is not a schedule ({str(error).lower()}); {_EXAMPLES}') from None
    except StopIteration:
        raise ValueError(f'"{text}" never comes round') from None
    return cron


def _from_words(text: str) -> str | None:
    found = _IN_WORDS.fullmatch(text)
    if not found:
        return None
    days = [_DAYS.get(word, "") for word in re.findall("[a-z]+", found["days"] or "daily") if word != "and"]
    hour = int(found["hour"])
    if not days or not all(days) or (found["half"] and not 1 <= hour <= 12):
        return None
    if found["half"]:
        hour = hour % 12 + (12 if found["half"] == "pm" else 0)
    return f"{int(found['minute'] or 0)} {hour} * * {','.join(days)}"
