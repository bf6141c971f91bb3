from datetime import date

import pytest
from hypothesis import example, given
from hypothesis import strategies as st

from truehand.policies import dates
from truehand.policies.slider_keys import Stepper


def entered(value, shown):
    field = dates.parse(shown)
    return " ".join(dates.arranged(dates.parse(value), field, field.orders[0]).segments)


@pytest.mark.parametrize(
    ("value", "shown", "segments"),
    [
        ("2027-03-04", "mm/dd/yyyy", "03 04 2027"),
        ("2027-03-04", "tt . mm . jjjj", "04 03 2027"),
        ("2027-03-04", "25/12/2020", "04 03 2027"),
        ("2027年3月4日", "年 /月/日", "2027 03 04"),
        ("2027-03-04 00:00", "2000年1月1日", "2027 03 04"),
        ("3/4/2027", "01/01/2000", "03 04 2027"),
        ("2027-03-04T00:05", "mm/dd/yyyy, --:--\u202f--", "03 04 2027 12 05 A"),
        ("2:30 pm", "--:--:--", "14 30 00"),
        ("12:30", "上午 9:00", "P 12 30"),
    ],
)
def test_a_value_is_put_in_the_order_of_the_field(value, shown, segments):
    assert entered(value, shown) == segments


@pytest.mark.parametrize(
    ("value", "shown"),
    [
        ("14/03/2027", "mm/dd/yyyy"),
        ("04.03.2027", "mm/dd/yyyy"),
        ("04/03/2027", "yyyy/mm/dd"),
        ("04/03/27", "mm/dd/yyyy"),
        ("2027-02-30", "mm/dd/yyyy"),
        ("1985-03-04", "1/1/00"),
        ("2027-03-04", "mm/dd/yyyy, --:--"),
        ("2027-03-04 10:00", "mm/dd/yyyy"),
        ("10:00:30", "--:--"),
        ("25:00", "--:--"),
    ],
)
def test_a_value_that_would_become_another_is_refused(value, shown):
    with pytest.raises(dates.DateMismatch):
        entered(value, shown)


@given(st.dates(date(2000, 1, 1), date(2049, 12, 31)), st.sampled_from(["01/01/2000", "1.1.01"]))
def test_the_trial_date_fits_one_order_only(day, shown):
    value, field = dates.parse(day.isoformat()), dates.parse(shown)
    assert dates.needs_order(value, field)
    for order in field.orders:
        assert dates.arranged(dates.telling(value, field), field, order).orders == (order,)


@given(st.integers(0, 200), st.integers(0, 200), st.sampled_from([1, -1]), st.sampled_from([10, -10, 0]))
@example(198, 0, -1, -10)
def test_a_slider_is_reached_whichever_way_its_keys_go(value, wanted, small, large):
    moves, stepper = {"right": small, "left": -small, "pageup": large, "pagedown": -large}, Stepper(wanted)
    presses = 0
    while key := stepper.next_key(value):
        value, presses = min(200, max(0, value + moves[key])), presses + 1
    assert value == wanted and presses <= (35 if large else 205)


def test_a_slider_is_left_beside_a_value_that_it_cannot_take():
    value, stepper = 0, Stepper(12)
    while key := stepper.next_key(value):
        value += {"right": 5, "left": -5}[key]
    assert value == 10
