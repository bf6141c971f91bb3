import pytest

from truehand.policies.values import same_value
from truehand.policies.wording import complains, complaint_among


@pytest.mark.parametrize(
    ("typed", "shown"),
    [
        *(("80", shown) for shown in ("80", "80.00", "$80.00", "80.00 €", "+80")),
        ("1234.5", "1,234.50"),
        ("-7", "-7.0"),
        ("Ada ", "Ada"),
        ("5551234567", "(555) 123-4567"),
        ("20260304", "2026-03-04"),
        ("555-123-4567", "(555) 123-4567"),
        ("2027-03-14", "14.03.2027"),
        ("3/4/2027", "03/04/2027"),
        ("14:30", "2:30 PM"),
    ],
)
def test_a_reformatted_value_is_the_same(typed, shown):
    assert same_value(typed, shown)


@pytest.mark.parametrize(
    ("typed", "shown"),
    [
        *(("12.50", shown) for shown in ("1250", "12,50", "12", "-12.50", "13")),
        *(("1250", shown) for shown in ("12.50", "1/250", "-1250", "(1250)")),
        ("12.345", "12.35"),
        ("007", "7"),
        ("1/12/2027", "11/2/2027"),
        ("555-123-4567", "5551234567"),
        *(("2027-03-04", shown) for shown in ("03/04/2027", "04/03/2027", "2027-04-03")),
        ("2:30", "2:30 PM"),
        ("12", "12 kg"),
        ("$80", "€80"),
        ("5%", "5"),
        ("Ann", "Anna"),
        ("ann", "ANN"),
        ("Ada", ""),
    ],
)
def test_a_changed_value_is_not(typed, shown):
    assert not same_value(typed, shown)


def test_a_unit_that_the_field_already_had_is_no_part_of_the_value():
    assert same_value("12", "12.0 kg", "0.0 kg")
    assert not same_value("12", "12 g", "0 kg") and not same_value("12", "120 kg", "0 kg")
    assert not same_value("12", "12 High Street", "5 High Street")


@pytest.mark.parametrize(
    "text",
    ["Save failed", "Couldn’t connect", "Name is required", "Not saved", "无法保存", "儲存失敗", "Error 5"],
)
def test_complaints(text):
    assert complains(text)


@pytest.mark.parametrize(
    "text", ["Saved", "No errors", "3 sent, 0 failed", "This cannot be undone", "此操作无法撤销"]
)
def test_other_messages(text):
    assert not complains(text)


def test_a_question_complains_only_of_a_fault():
    assert complaint_among(["It has not been saved.", "Close it?"]) is None
    assert complaint_among(["Could not save.", "Try again?"]) == "Could not save."
