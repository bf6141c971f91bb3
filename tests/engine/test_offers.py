"""A refusal offers targets, and each does what it says when it is pasted into the job."""

import json

import pytest

from tests.scripted import ending, with_and_without_tree
from truehand.model.geometry import Rect

NAMES = ("Ada", "Grace", "Linus")


@pytest.fixture
def page(rig):
    rig.ledger.window.close()
    return rig.screen.open("Ledger", Rect(20, 40, 700, 440))


@pytest.fixture
def buttons(page):
    for row, name in enumerate(NAMES):
        page.label(name, 30, 38 + 50 * row)
    return [page.button("Edit", 200, 30 + 50 * row) for row in range(3)]


def offered(rig, step):
    outcome = rig.run(step)
    assert outcome.status == "refused" and not outcome.input_sent
    targets = [each.target for each in outcome.steps[0].candidates if each.target]
    assert all(json.dumps(target, ensure_ascii=False) in outcome.suggestion for target in targets)
    return targets


@with_and_without_tree
def test_each_twin_gets_a_target_that_clicks_it_alone(rig, buttons):
    targets = offered(rig, "{click: Edit}")
    assert targets == [{"text": "Edit", "row": name} for name in NAMES]
    for number, target in enumerate(targets):
        rig.run(json.dumps({"click": target}))
        assert [button.clicks for button in buttons] == [1] * (number + 1) + [0] * (2 - number)


@with_and_without_tree
@pytest.mark.parametrize(
    ("wrong", "right"),
    [
        ("{text: Edti, row: Grace}", {"text": "Edit", "row": "Grace"}),
        ("{text: Edit, row: Grase}", {"text": "Edit", "row": "Grace"}),
        ("{text: Edit, right_of: Linux}", {"text": "Edit", "right_of": "Linus"}),
        ("{text: Edit, below: Linus}", {"text": "Edit", "row": "Ada"}),
        ("Grase", "Grace"),
    ],
)
def test_a_slip_is_mended_and_the_rest_is_kept(rig, buttons, wrong, right):
    assert offered(rig, f"{{click: {wrong}}}")[0] == right


@with_and_without_tree
def test_a_fields_target_is_one_that_into_takes(rig, page):
    page.label("Billing", 30, 20)
    page.label("Shipping", 30, 200)
    fields = [page.field("City", 30, y) for y in (50, 230)]
    for step in ("{type: Bath, into: City}", "{type: Bath, into: Cty}", "{fill: {City: Bath}}"):
        targets = offered(rig, step)
        assert len(targets) == 2
    for target, town in zip(targets, ("Bath", "Leeds"), strict=True):
        assert ending(rig.run(json.dumps({"type": town, "into": target}))) == "verified"
    assert [field.value for field in fields] == ["Bath", "Leeds"]


def test_nothing_is_offered_that_would_not_work(rig, buttons):
    assert offered(rig, "{click: Shut down}") == []
    assert offered(rig, "{type: x, into: Linux}") == []


def test_a_sensitive_window_gives_no_target(rig, buttons):
    rig.configure("guards: {sensitive: [Ledger]}")
    assert "Grace" not in repr(rig.run("{click: Edit}"))
