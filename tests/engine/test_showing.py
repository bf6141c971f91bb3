"""What the engine gives a trace and the dashboard."""

import base64

import cv2
import numpy as np
import pytest

from tests.scripted import ending, with_and_without_tree
from tests.scripted.programs import UPDATER_RULE, clicked, dialog, updater
from truehand.config.writing import render_inline
from truehand.engine.spec.settings import Settings
from truehand.model.errors import BadInput
from truehand.model.geometry import Rect

BOOK = "{click: Book, expect: Booked}"


def glance(rig, question, *arguments):
    return rig.finish(getattr(rig.finish(rig.engine.glances()), question)(*arguments))


def decoded(seen):
    return cv2.imdecode(np.frombuffer(base64.b64decode(seen["png"]), np.uint8), cv2.IMREAD_COLOR)


def test_delays_have_their_reasons_and_times(rig, ledger):
    rig.configure(UPDATER_RULE)
    ledger.book.hide()
    run = rig.start("{click: Book, expect: Booked, irreversible: true}")
    rig.later(2, lambda: setattr(ledger.book, "visible", True))
    rig.wait(10)
    (question,) = rig.engine.approvals.pending()
    assert Rect(*question.picture_box).encloses(Rect(*question.target_box))
    updater(rig.screen, parent=ledger.window)
    rig.engine.approvals.answer(question.id, True)
    delays = {delay.reason: delay for delay in rig.finish(run).steps[0].delays}
    assert list(delays)[:2] == ["not_found", "approval"] and "popup_rule" in delays
    assert delays["not_found"].duration_ms == pytest.approx(2000, abs=300)
    assert delays["approval"].start_ms + delays["approval"].duration_ms == pytest.approx(10_000, abs=300)
    assert delays["approval"].message.startswith('Approved: Click "Book"')


def test_an_expectation_that_never_came_has_its_near_misses(rig, ledger):
    ledger.answers("Not booked")
    assert [near.text for near in rig.run(BOOK).steps[0].candidates] == ["Not booked"]


@with_and_without_tree
def test_every_twin_gets_a_target_that_clicks_it_alone(rig, ledger):
    twins = [ledger.window.button("Edit", 420, y) for y in (230, 280, 330)]
    ledger.window.label("Apples", 300, 236)
    twins.append(rig.screen.open("Other", Rect(440, 60, 200, 120)).button("Edit", 20, 20))
    seen = glance(rig, "screen", None, True)
    numbers = [each["number"] for each in seen["elements"] if each["text"] == "Edit"]
    for target in [glance(rig, "pick", seen["id"], number, rig.folder)["target"] for number in numbers]:
        rig.run(f"{{steps: [{{click: {render_inline(target)}}}]}}")
    assert [twin.clicks for twin in twins] == [1, 1, 1, 1]


def test_a_still_screen_is_not_sent_again_and_an_old_glance_is_refused(rig, ledger):
    first = glance(rig, "screen", None, True)
    assert "png" not in glance(rig, "screen", first["id"], True)
    assert (decoded(glance(rig, "crop", first["id"], (40, 50, 30, 20))) == decoded(first)[50:70, 40:70]).all()
    rig.wait(500)
    rig.wait(500)
    with pytest.raises(BadInput, match="too old"):
        glance(rig, "crop", first["id"], (40, 50, 30, 20))


def test_a_glance_hides_sensitive_windows(rig, ledger):
    rig.configure("guards: {sensitive: [Ledger]}")
    seen, rect = glance(rig, "screen", None, True), ledger.window.rect
    assert (seen["elements"], len(seen["hidden"])) == ([], 1) and "Ledger" not in str(seen)
    assert np.ptp(decoded(seen)[rect.y : rect.bottom, rect.x : rect.right]) == 0
    assert np.ptp(decoded(glance(rig, "crop", seen["id"], rect.as_tuple()))) == 0


def test_unknown_popups_are_listed_while_they_stay(rig):
    rig.wait(1)
    popup = dialog(rig.screen, "Try premium", "OK")
    rig.wait(2)
    assert [each.text for each in rig.engine.unknown_popups] == [("Try premium", "OK")]
    popup.close()
    rig.wait(2)
    assert rig.engine.unknown_popups == []


def test_neither_an_agent_nor_a_rule_touches_the_dashboard(rig):
    rig.configure(UPDATER_RULE)
    browser = updater(rig.screen)
    browser.title = "Truehand dashboard (1 to approve) - Chromium"
    rig.wait(3)
    install = browser.controls[1].rect.center
    for step in (
        "{click: Install}",
        "{press: enter}",
        "{type: ' '}",
        f"{{click: {{at: [{install.x}, {install.y}]}}}}",
    ):
        rig.run(f"{{steps: [{step}]}}", trigger="http")
    assert ([sent for sent in rig.sent if sent.window is browser], clicked(browser)) == ([], [])


def test_a_dashboard_behind_the_program_is_blacked_out_and_the_program_is_not(rig, ledger):
    browser = rig.screen.open("Truehand dashboard", Rect(0, 20, 768, 492))
    browser.label("Approve", 690, 200)
    assert rig.run(BOOK).success
    assert all(np.ptp(picture[100:300, 20:300]) for picture in rig.log.pictures.values())
    assert np.ptp(decoded(glance(rig, "screen", None, True))[100:400, 685:]) == 0


def test_words_on_the_dashboard_prove_nothing(rig, ledger):
    browser = rig.screen.open("Truehand dashboard", Rect(440, 300, 200, 120), app=ledger.window.app)
    ledger.book.on_click = lambda: browser.label("Booked", 20, 20)
    assert ending(rig.run(f"{{steps: [{BOOK}]}}")) == "unverified expectation_not_met"


def test_a_rule_is_tried_on_its_popup_without_a_click(rig):
    popup = dialog(rig.screen, "Try premium", "OK", "OK")
    rule = {"name": "new", "when": "Try premium", "steps": [{"click": "OK"}]}

    def objection(**change):
        return glance(rig, "rehearse", popup.id, rule | change, Settings())["objection"]

    assert "2 times" in objection()
    popup.controls[-1].show("Later")
    assert (objection(), rig.sent) == (None, [])
    assert "would not recognise" in objection(when="Try basic")
