"""Before input, the target is unique, sure, still, enabled and on top."""

import asyncio

import cv2
import pytest

from tests.scripted import ending, from_pixels, on_every_desktop, with_and_without_tree
from tests.scripted.painting import Painting
from tests.scripted.programs import clicked, dialog, overlay
from truehand.model.geometry import Rect
from truehand.model.screen import WindowKind

BOOK = "{click: Book, expect: Booked}"


@pytest.fixture
def edits(ledger):
    """Two rows, each with a name and an Edit button."""
    for name, y in (("Ada", 240), ("Bob", 290)):
        ledger.window.label(name, 300, y + 8)
    return [ledger.window.button("Edit", 400, y) for y in (240, 290)]


@on_every_desktop
def test_several_matches_are_a_refusal_that_lists_them(rig, edits):
    outcome = rig.run("click: Edit")
    assert (ending(outcome), len(outcome.steps[0].candidates), rig.sent) == ("refused ambiguous", 2, [])


@pytest.mark.parametrize(
    "target",
    [
        "{text: edit, right_of: Bob}",
        "{contains: Edi, near: Bob}",
        "{regex: ^Ed, index: 1}",
        "{role: button, name: Edit, index: -1}",
        "{text: Edit, below: Ada}",
        "{text: Edit, region: [400, 325, 200, 60]}",
        "{at: [430, 305], window: Ledger}",
        "{image: edit.png, index: 1}",
    ],
)
def test_a_target_can_be_narrowed(rig, edits, target):
    box = edits[0].rect
    cv2.imwrite(
        str(rig.folder / "edit.png"), Painting(rig.screen).pixels()[box.y : box.bottom, box.x : box.right]
    )
    print(rig.run(f"click: {target}").message)
    assert [edit.clicks for edit in edits] == [0, 1]


def test_a_label_is_clicked_although_its_icon_was_read_as_a_sign(rig):
    button = rig.ledger.window.button("+ Create New", 300, 250, lambda: rig.ledger.status.show("+ Made"))
    rig.ports.nodes = lambda *_, **__: asyncio.sleep(0)
    assert rig.run("{click: Create New, expect: Made, timeout: 1s}").status == "unverified"
    assert button.clicks == 1


@from_pixels
@pytest.mark.parametrize(
    "shown, asked", [("0 files", "files"), ("Not now", "now"), ("不保存", "保存"), ("- Zoom", "Zoom")]
)
def test_a_first_word_is_no_icon(rig, shown, asked):
    rig.ledger.window.button(shown, 300, 250)
    assert (ending(rig.run(f"click: {asked}")), rig.sent) == ("refused not_found", [])


@with_and_without_tree
def test_a_dialog_in_a_window_of_its_own_has_the_role(rig, ledger):
    ledger.book.on_click = lambda: dialog(rig.screen, "Sure?", "Yes", parent=ledger.window)
    assert rig.run("{click: Book, expect: {element: {role: dialog, name: Notice}}}").success
    assert ending(rig.run("wait: {gone: {element: {role: dialog}}}")) != "verified"
    assert rig.run("{click: 'Yes', expect: {gone: {element: {role: dialog}}}}").success


@with_and_without_tree
@pytest.mark.parametrize("opens", [True, False])
def test_a_submenu_that_opened_under_the_pointer_is_not_clicked_shut(rig, ledger, opens):
    def menu(x, y):
        return rig.screen.open(
            "", Rect(x, y, 150, 120), app="Ledger", kind=WindowKind.MENU, parent=ledger.window
        )

    def open_submenu(inside):
        if inside and opens:
            menu(500, 260).button("March", 5, 5)

    recent = menu(350, 250).button("Recent", 5, 10, on_hover=open_submenu)
    outcome = rig.run("{click: Recent, expect: March}")
    assert (outcome.success, outcome.input_sent, recent.clicks) == (opens, True, 0 if opens else 1)


@from_pixels
def test_a_menu_that_the_job_opened_is_searched_first_and_is_not_in_the_way(rig, ledger):
    def open_menu():
        menu = rig.screen.open(
            "", Rect(350, 250, 150, 120), app="Ledger", kind=WindowKind.MENU, parent=ledger.window
        )
        menu.button("+ Book", 5, 5, lambda: ledger.status.show("Added"))

    ledger.window.button("More", 300, 180, open_menu)
    assert ending(rig.run("[{click: More}, {click: Books, window: Ledger}]").steps[-1]) == "refused not_found"
    rig.screen.stack[0].close()
    assert rig.run("[{click: More}, {click: Book, expect: Added}]").success and not ledger.booked


def test_a_label_that_was_under_a_dialog_from_the_start_is_not_gone(rig, ledger):
    cover = dialog(rig.screen, "Sure?", "Yes", parent=ledger.window)
    assert ending(rig.run("wait: {gone: Urgent}")) == "refused expectation_unknown"
    ledger.urgent.hide()
    assert rig.run("wait: {gone: Urgent}").success and cover.is_open


@from_pixels
def test_a_dialog_drawn_inside_a_window_is_not_called_gone(rig, ledger):
    overlay(ledger.window, "Sure?", "Yes")
    assert ending(rig.run("wait: {gone: {element: {role: dialog}}}")) == "refused expectation_unknown"


def test_an_id_stands_for_what_was_listed_or_for_nothing(rig, ledger):
    listed = rig.finish(rig.engine.see()).elements
    step = f"click: {{id: {next(key for key, element in listed.items() if element.text == 'Book')}}}"
    rig.run(step)
    ledger.book.text = "Undo"
    assert (ending(rig.run(step)), ledger.book.clicks) == ("refused stale_element", 1)


def test_a_miss_shows_the_nearest_candidate(rig):
    outcome = rig.run("click: Books")
    assert (ending(outcome), outcome.steps[0].candidates[0].text) == ("refused not_found", "Book")
    assert ending(rig.run("{click: Book, window: Mail}")) == "refused window_not_found"


@on_every_desktop
def test_a_disabled_button_is_waited_for(rig, ledger):
    ledger.book.enabled = False
    assert (ending(rig.run(BOOK)), rig.sent) == ("refused disabled", [])
    rig.later(3, lambda: setattr(ledger.book, "enabled", True))
    assert rig.run(BOOK).success


@with_and_without_tree
@pytest.mark.parametrize("place", [(30, 60), (380, 280)], ids=["over it", "beside it"])
def test_a_modal_dialog_blocks_its_window(rig, ledger, place):
    dialog(rig.screen, "Session expired", "OK", at=place, parent=ledger.window)
    assert (ending(rig.run(BOOK)), rig.sent) == ("refused covered", [])


@with_and_without_tree
def test_a_button_under_an_overlay_is_not_clicked(rig, ledger):
    overlay(ledger.window, "We use cookies", "Accept")
    assert (rig.run(BOOK).status, rig.sent) == ("refused", [])


@with_and_without_tree
@pytest.mark.parametrize("minimised", [False, True])
def test_a_window_behind_another_is_brought_forward(rig, ledger, minimised):
    twin = rig.screen.open("Mail", ledger.window.rect)
    twin.button("Book", 30, 180)
    ledger.window.visible = not minimised
    assert (rig.run(BOOK).status, clicked(twin)) == ("verified", [])


@with_and_without_tree
def test_a_button_that_moves_when_hovered_is_found_again(rig, ledger):
    decoy = ledger.window.button("Wipe", 30, 180, visible=False)

    def dodge(_):
        ledger.book.place, decoy.visible = Rect(200, 180, 64, 30), True

    ledger.book.on_hover = dodge
    assert (rig.run(BOOK).status, decoy.clicks) == ("verified", 0)


def test_a_sliding_button_is_clicked_only_at_rest(rig, ledger):
    for frame in range(30):
        rig.later(frame / 30, lambda: setattr(ledger.book, "place", ledger.book.place.moved(6, 0)))
    assert rig.run(BOOK).success and rig.sent[0].at == ledger.book.rect.center


def test_a_program_that_does_not_respond_gets_no_input(rig, ledger):
    ledger.window.busy = True
    assert [ending(rig.run(step)) for step in (BOOK, "press: enter")] == ["refused busy"] * 2
    assert rig.sent == []


@from_pixels
@pytest.mark.parametrize(
    ("confidence", "step", "clicks"),
    [(0.95, "click: Book", 1), (0.9, "click: Book", 0), (0.9, BOOK, 1), (0.79, BOOK, 0)],
)
def test_confidence_decides_whether_to_act(rig, ledger, confidence, step, clicks):
    ledger.book.confidence = confidence
    outcome = rig.run(step)
    assert (ledger.book.clicks, outcome.reason == "low_confidence") == (clicks, not clicks)


@from_pixels
def test_on_doubt_asks_a_person(rig, ledger):
    ledger.book.confidence = 0.7
    run = rig.start("{click: Book, expect: Booked, on_doubt: ask}")
    rig.wait(10)
    assert rig.sent == [] and rig.engine.approvals.answer(rig.engine.approvals.pending()[0].id, True)
    assert rig.finish(run).success


@pytest.mark.parametrize("panel", [Rect(40, 160, 300, 120), Rect(10, 160, 300, 120)])
def test_parts_of_a_panel_are_not_taken_for_the_button_under_it(rig, ledger, monkeypatch, panel):
    async def cannot_say(*_):
        return None

    monkeypatch.setattr(rig.ports, "on_top", cannot_say)
    ledger.window.add("dialog", "", panel)
    if panel.x < ledger.book.place.x:
        ledger.window.button("Remind me later", 60, 174)
    assert (rig.run("{click: Book, expect: Booked}").status, rig.sent) == ("refused", [])
