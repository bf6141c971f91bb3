from datetime import UTC, datetime, timedelta
from pathlib import Path
from types import SimpleNamespace

import pytest

from truehand.config import parse
from truehand.config.service import next_times
from truehand.daemon.scheduler import Scheduler
from truehand.journal.journal import Journal
from truehand.model.errors import BadInput


def configured(schedule: str, more: str = ""):
    job = f"{{schedule: {schedule}, {more} steps: [{{archive: a, to: b}}]}}"
    return parse(f"timezone: Europe/Berlin\njobs: {{job: {job}}}", Path("truehand.yaml"))


@pytest.mark.parametrize(
    ("schedule", "start", "expected"),
    [
        ('"0 9 * * 1-5"', "2027-01-01T10:00", ["01-04T09:00+01", "01-05T09:00+01"]),
        ('"0 9 * * 7"', "2027-01-01T10:00", ["01-03T09:00+01", "01-10T09:00+01"]),
        ('"0 0 13 * fri"', "2027-01-07T10:00", ["01-08T00:00+01", "01-13T00:00+01"]),
        ('"@daily"', "2027-01-01T00:00", ["01-02T00:00+01", "01-03T00:00+01"]),
        ("daily at 02:30", "2027-03-27T12:00", ["03-28T03:00+02", "03-29T02:30+02"]),
        ("daily at 02:30", "2027-10-30T12:00", ["10-31T02:30+02", "11-01T02:30+01"]),
        ("daily at 02:30", "2027-10-31T02:10+01:00", ["11-01T02:30+01", "11-02T02:30+01"]),
        ('"30 * * * *"', "2027-10-31T02:00+02:00", ["10-31T02:30+02", "10-31T02:30+01"]),
        ("{every: 1h}", "2027-03-28T00:30", ["03-28T01:30+01", "03-28T03:30+02"]),
        ("every 10 minutes", "2027-01-01T00:03", ["01-01T00:13+01", "01-01T00:23+01"]),
        ("Weekdays at 5pm", "2027-01-01T18:00", ["01-04T17:00+01", "01-05T17:00+01"]),
        ("every monday and thu at 12:15 am", "2027-01-01T18:00", ["01-04T00:15+01", "01-07T00:15+01"]),
        ('"02:30"', "2027-01-01T18:00", ["01-02T02:30+01", "01-03T02:30+01"]),
    ],
)
def test_next_times(schedule, start, expected):
    configuration = configured(schedule)
    times = next_times(configuration.jobs["job"], configuration.zone, datetime.fromisoformat(start), 2)
    assert [time.isoformat(timespec="minutes")[5:-3] for time in times] == expected


@pytest.mark.parametrize(
    ("schedule", "cause"),
    [
        ('"61 * * * *"', "bad minute"),
        ('"0 0 30 2 *"', "bad day-of-month"),
        ("daily at 25:00", "bad hour"),
        ("sometimes", "not a schedule"),
        ("{every: 0s}", "shortest interval"),
        ("{evry: 1h}", 'did you mean "every"'),
    ],
)
def test_a_bad_schedule_says_why(schedule, cause):
    with pytest.raises(BadInput) as raised:
        configured(schedule)
    assert cause in f"{raised.value.message} {raised.value.suggestion}".lower()


class Household:
    """A scheduler whose clock the test turns."""

    def __init__(self, journal, configuration):
        self.now = datetime(2027, 1, 1, 12, tzinfo=UTC)
        self.journal, self.configuration, self.asked = journal, configuration, []

    def fire(self, *starts, cause):
        self.journal.database.owe(cause)
        self.asked += [refusal.status if refusal else request.trigger for request, refusal in starts]

    async def boot(self):
        live = SimpleNamespace(value=self.configuration)
        self.scheduler = Scheduler(self, self.journal.marks, live, lambda: self.now)
        await self.scheduler.adopt(self.configuration)

    async def after(self, *, switched_off=False, **time):
        self.now += timedelta(**time)
        if switched_off:
            await self.boot()
        self.asked.clear()
        await self.scheduler.start_what_is_due()
        return self.asked


@pytest.mark.parametrize("switched_off", [False, True])
@pytest.mark.parametrize(
    ("catch_up", "expected"),
    [("true", "catch_up"), ("false", "missed"), ("12h", "catch_up"), ("2h", "missed")],
)
async def test_three_lost_nights_are_accounted_for_once(tmp_path, switched_off, catch_up, expected):
    async with Journal(tmp_path) as journal:
        home = Household(journal, configured("daily at 02:30", f"catch_up: {catch_up},"))
        await home.boot()
        assert await home.after(hours=1) == []
        assert await home.after(days=3, hours=-1, switched_off=switched_off) == [expected]
        assert await home.after(seconds=1, switched_off=switched_off) == []
        assert await home.after(hours=13, minutes=30) == ["schedule"]
        assert await home.after(hours=-1) == []  # A clock set back does not repeat it.
        assert await home.after(hours=1) == []


async def test_an_interval_keeps_its_beat_across_a_restart_and_a_new_schedule_owes_nothing(tmp_path):
    async with Journal(tmp_path) as journal:
        home = Household(journal, configured("{every: 10m}"))
        await home.boot()
        assert await home.after(minutes=6, switched_off=True) == []
        assert await home.after(minutes=4) == ["schedule"]
        home.configuration = configured("{every: 5m}")
        assert await home.after(days=1, switched_off=True) == []
