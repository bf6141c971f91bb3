"""Secrets and sensitive windows reach no event, outcome, journal row or picture."""

import json
import re

import pytest

from tests.scripted import ending, with_and_without_tree
from tests.scripted.programs import dialog
from truehand.engine.guards.redaction import Redactor
from truehand.model.geometry import Rect

SECRET = "tr0ub4dor-horse"
TYPE = "{type: {secret: pin}, into: Payee}"


@pytest.fixture(autouse=True)
def _secret(monkeypatch):
    monkeypatch.setenv("TRUEHAND_SECRET_PIN", SECRET)


def written(rig) -> str:
    rig.wait(1)
    return repr((rig.events, rig.log.records, rig.log.outcomes)).lower()


def shown(rig, outcome, rect):
    """What the run's last picture has at a place on the desktop."""
    step = outcome.steps[-1]
    name = "after" if "after" in step.pictures else "before"
    box = rect.moved(*(-edge for edge in step.picture_boxes[name][:2]))
    return rig.log.pictures[step.pictures[name]][box.y : box.bottom, box.x : box.right]


@with_and_without_tree
@pytest.mark.parametrize("accepts", [str, str.upper, lambda text: text[:12]], ids=["whole", "recased", "cut"])
def test_a_secret_in_a_plain_field_stays_secret(rig, ledger, accepts):
    ledger.payee.accepts = accepts
    outcome = rig.run(TYPE)
    assert (
        ledger.payee.value == accepts(SECRET) and shown(rig, outcome, ledger.payee.rect.grown(-2)).std() == 0
    )
    for step in (
        "{read: Payee, as: x}",
        "wait: {field: Payee, value: x}",
        "wait: {regex: '(?i)^tr.*'}",
        "click: horse",
    ):
        rig.run(step)
    assert "0ub4d" not in written(rig)


def test_a_secret_typed_at_the_caret_stays_secret(rig, ledger):
    ledger.payee.activate()
    outcome = rig.run("type: {secret: pin}")
    assert outcome.success and shown(rig, outcome, ledger.payee.rect).std() == 0
    assert "0ub4d" not in written(rig)


def test_a_secret_that_the_program_repeats_stays_secret(rig, ledger):
    def complain():
        ledger.status.show(f"Wrong: {SECRET}")
        dialog(rig.screen, f"Bad {SECRET}", "OK", at=(380, 200)).title = SECRET

    ledger.book.on_click = complain
    outcome = rig.run(f"[{TYPE}, {{click: Book, expect: Booked, fail_if: {{contains: wrong}}}}]")
    assert outcome.status == "failed" and shown(rig, outcome, ledger.status.rect).std() == 0
    assert "0ub4d" not in written(rig) + repr(rig.finish(rig.engine.see()).to_json())


def test_a_missing_secret_is_found_out_before_any_input(rig, monkeypatch):
    monkeypatch.setattr("keyring.get_password", lambda *_: None)
    outcome = rig.run("[{click: Book}, {type: {secret: other}, into: Payee}]")
    assert (ending(outcome), rig.sent) == ("refused bad_input", [])


@pytest.mark.parametrize(
    "step",
    [
        "{click: Balance}",
        "{click: {contains: '4711'}}",
        "{click: Book, window: Nowhere}",
        "{click: Nope, window: Ledger}",
        "{wait: {regex: 'Balance.*'}}",
        "{wait: {window: Vault}}",
        "{press: enter}",
    ],
)
def test_a_sensitive_window_is_masked_and_not_touched(rig, step):
    rig.configure("guards: {sensitive: [Vault]}")
    rig.wait(0.3)
    vault = rig.screen.open("Vault of Zurich", Rect(380, 250, 280, 150), "Keys")
    vault.label("Balance 9 Zurich", 20, 20)
    vault.button("Zurich 4711", 20, 60)
    vault.button("Zurich 4711", 20, 100)
    rig.run(f"{{steps: [{step}], timeout: 1s}}")
    assert re.findall(".{,60}zurich", written(rig) + repr(rig.finish(rig.engine.see()).to_json()), re.I) == []
    assert rig.sent == []


def test_a_sensitive_window_is_blacked_out_in_pictures(rig):
    rig.configure("guards: {sensitive: [Vault]}")
    vault = rig.screen.open("Vault", Rect(380, 250, 280, 150))
    vault.label("Balance", 20, 20)
    assert shown(rig, rig.run("{steps: [{wait: Never}]}"), vault.outer).std() == 0


@pytest.mark.parametrize("secret", ['Zq7"hunter2\\éKx91', "the first line\nhunter2-hunter2"])
def test_a_secret_is_masked_as_json_and_line_by_line(secret):
    redactor = Redactor(tuple)
    redactor.learn(secret)
    quoted = [json.dumps(secret), json.dumps(secret, ensure_ascii=False), secret.splitlines()[-1]]
    assert "hunter2" not in "".join(redactor.value(quoted))
