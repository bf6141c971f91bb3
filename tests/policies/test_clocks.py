import pytest

from truehand.policies.clocks import same_but_for_clocks


@pytest.mark.parametrize(
    ("then", "now", "elapsed", "same"),
    [
        ("Now 10:30:58", "Now 10:31:08", 10, True),
        ("23:59:58", "00:00:03", 5, True),
        ("10:30", "10:31", 3, True),
        ("Appointment 10:20", "Appointment 10:21", 3, False),
        ("0:45 left", "0:25 left", 20, True),
        ("Synced 3 s ago", "Synced 13 s ago", 10, True),
        ("Appointment 10:30", "Appointment 10:45", 3, False),
        ("Ada 10:30:00", "Bo 10:30:03", 3, False),
        ("Record 17", "Record 18", 1, False),
        ("17 shares", "18 shares", 1, False),
        ("12.50", "1250", 1, False),
    ],
)
def test_only_a_time_that_moved_with_the_time_is_a_clock(then, now, elapsed, same):
    assert same_but_for_clocks(then, now, elapsed, minute=31) == same
