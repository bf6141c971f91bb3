"""Desktops with no window list, and desktops that are another computer's."""

import pytest

from tests.scripted import ending, without_window_list
from tests.scripted.programs import UPDATER_RULE, clicked, dialog, updater
from truehand.config import Configuration
from truehand.engine.spec.settings import Settings
from truehand.model.errors import BadInput

BOOK = "{click: Book, expect: Booked}"
WHITE = (255, 255, 255)


@without_window_list
def test_the_outcome_says_what_could_not_be_checked(rig):
    rig.configure("popups: [{name: blind, when: {window: Updater}, steps: [{click: Later}]}]")
    outcome = rig.run(BOOK)
    assert outcome.success and "no window list" in outcome.caveats[0] and '"blind"' in outcome.caveats[1]


def test_a_whole_desktop_has_no_caveats(rig):
    assert rig.run(BOOK).caveats == ()


@without_window_list
def test_a_closed_program_or_a_cover_is_not_a_label_gone(rig, ledger):
    ledger.status.place = ledger.status.place.moved(40, -260)
    ledger.book.on_click = lambda: dialog(rig.screen, "Please wait", paper=WHITE)
    assert ending(rig.run("{click: Book, expect: {gone: Ready}}")) == "unverified expectation_unknown"
    rig.screen.stack[0].close()
    ledger.book.on_click = ledger.window.close
    assert rig.run("{click: Book, expect: {gone: Ready}}").status == "unverified"


@without_window_list
def test_words_that_a_dialog_uncovers_prove_nothing(rig, ledger):
    ledger.window.label("Booked", 200, 150)
    dialog(rig.screen, "Try again?", "Retry", paper=WHITE)
    assert ending(rig.run("{click: Retry, expect: Booked}")) == "unverified expectation_not_proven"


@without_window_list
@pytest.mark.parametrize("known", [True, False])
def test_typing_stops_for_a_dialog(rig, ledger, known):
    rig.configure(UPDATER_RULE if known else "")
    popups = []
    rig.when(
        lambda: ledger.payee.value == "Ad",
        lambda: popups.append(updater(rig.screen, at=(300, 200), paper=WHITE)),
    )
    outcome = rig.run("{type: Ada Byron, into: Payee}")
    assert (outcome.success, ledger.payee.value) == (True, "Ada Byron")
    assert clicked(popups[0]) == ["Remind me"] * known


@without_window_list
def test_sensitive_windows_cannot_be_told_so_nothing_is_shown_or_sent(rig):
    rig.configure("guards: {sensitive: [Vault]}")
    outcome = rig.run(BOOK)
    assert (ending(outcome), outcome.screen_text, rig.sent) == ("refused window_not_allowed", (), [])
    with pytest.raises(BadInput, match="cannot hide"):
        rig.finish(rig.engine.see())


@pytest.mark.parametrize(
    "step",
    [
        "{launch: mousepad}",
        "{command: [touch, made]}",
        "{wait: {process: python}}",
        "{click: Book, expect: {any: [Booked, {file: made}]}}",
        "{click: Book, skip_if: {not: {command: ['false']}}}",
    ],
)
def test_this_machine_is_not_taken_for_the_remote_one(rig, monkeypatch, step):
    monkeypatch.setattr(Settings, "remote", Configuration(desktop="vnc://vm").remote)
    assert (ending(rig.run(f"[{BOOK}, {step}]")), rig.sent) == ("refused remote_desktop", [])


def test_this_machine_may_be_meant(rig, ledger, monkeypatch, tmp_path):
    monkeypatch.setattr(Settings, "remote", True)
    ledger.book.on_click = lambda: (tmp_path / "shared").write_text("booked")
    assert rig.run("{click: Book, expect: {file: shared, local: true}}").success
