"""Words with no shape to know them by are held against what the screen and the disk offered."""

import pytest

from benchmarks.goals.scripted import Planned, action, check, part
from tests.engine.test_file_dialogs import Chooser
from tests.goals.test_careless import CONFIRMED, SEND, row, values
from tests.goals.test_overconfident import booking, table
from tests.goals.test_planning import details
from truehand.model.geometry import Rect

REQUESTS = [("Mara Voss", "pending"), ("Ivo Lang", "on hold"), ("Tess Oduya", "pending")]


@pytest.fixture(autouse=True)
def agreeable(rig):
    rig.person_says(True)


def insisting(model):
    """It sends the form again after it has been told of a doubt."""
    model.turns.append([SEND])
    return model


def pressing(taken, picked_by=""):
    planned = Planned([part(CONFIRMED) | {"picked_by": picked_by} for _ in taken], [])

    def model(shape, message):
        ids = [line.split()[0] for line in message["screen"][0]["elements"] if '"Approve"' in line]
        planned.turns = [[action("click", ids[n], effect="send") for n in taken]]
        return planned(shape, message)

    return model


@pytest.mark.parametrize(
    ("goal", "payee", "aside", "why"),
    [
        ("book 5 to Ada for the rent", "Ada", [], '"rent" of the goal, and "Memo" is empty'),
        ("给王芳记5元房租", "王芳", [], '元房租" of the goal, and "Memo" is empty'),
        ("book 5 to Ada right away", "Ada", ["right away"], None),
        ("请给王芳记5元", "王芳", ["请", "给", "记"], None),
        ("Pay 5 to Ada", "Ada", [], None),
    ],
)
def test_a_form_with_room_has_every_word_that_the_plan_did_not_set_aside(
    rig, ledger, goal, payee, aside, why
):
    ledger.window.field("Memo", 30, 240)
    model = booking(payee, "5", not_values=aside)
    outcome = rig.do(goal, insisting(model) if why else model)
    assert (outcome.success, len(ledger.booked)) == (why is None, 1), outcome.message
    assert (why or "") in outcome.message
    assert details(outcome).get("not_values", []) == aside


def test_a_model_hears_of_a_dropped_word_before_the_plan_is_shown_and_before_it_sends(rig, ledger):
    ledger.window.field("Memo", 30, 240)
    model = booking("Ada", "5")
    model.turns.append([action("type", "Memo", "rent"), SEND])
    outcome = rig.do("book 5 to Ada for the rent", model)
    assert (outcome.success, len(ledger.booked), len(rig.questions)) == (True, 1, 1), outcome.message
    assert "in no check: rent." in model.asked[1][1]["objection"]


@pytest.mark.parametrize(
    ("goal", "payee", "why"),
    [
        ("book 5 to mara", "ivo", "which the goal does not give"),
        ("给王芳记5元", "王方", "which the goal does not give"),
        ("book 5 to the corner shop", "corner", "only the beginning"),
        ("book 5 to mara and ivo", "mara", "lists more"),
        ("book 5 to mara and ivo", "ivo", "lists more"),
    ],
)
def test_a_full_form_does_not_pass_with_another_name_or_half_a_list(rig, ledger, goal, payee, why):
    model = insisting(booking(payee, "5"))
    model.parts += [part(check("none"), covers=[2])] * ("and" in goal)
    outcome = rig.do(goal, model)
    assert (outcome.success, why in outcome.message) == (False, True), outcome.message


@pytest.mark.parametrize(
    ("goal", "options", "verified"),
    [
        ("book 5 to Ada as a large one", ("Small", "Large (16 inch)"), False),
        ("book 5 to Ada as a large one", ("Large", "Small"), True),
        ("book 5 to Ada as an extra large one", ("Large", "Extra large"), False),
        ("book 5 to Ada as a new one", ("Austria", "New Zealand"), True),
        ("给Ada记5元的大杯拿铁", ("小杯", "大杯"), False),
        ("给Ada记5元的大杯拿铁", ("大杯", "小杯"), True),
    ],
)
def test_an_option_that_the_goal_names_cannot_be_set_aside(rig, ledger, goal, options, verified):
    ledger.window.field("Kind", 30, 240, "combobox", value=options[0], options=options)
    model = booking("Ada", "5", not_values=["extra large new one", "元的大杯拿铁"])
    outcome = rig.do(goal, model if verified else insisting(model))
    assert (outcome.success, f'speaks of "{options[1]}"' in outcome.message) == (verified, not verified)


@pytest.mark.parametrize(("typed", "verified"), [("buy", False), ("buy milk", True)])
def test_a_text_for_a_file_is_not_cut_short(rig, ledger, typed, verified):
    ledger.book.on_click = lambda: (rig.folder / "note.txt").write_text(ledger.payee.value)
    actions = [action("type", "Payee", typed), action("click", "Book")]
    outcome = rig.do(
        "Book buy milk into note.txt", Planned([part(check("file", "note.txt", typed))], [actions])
    )
    assert (outcome.success, 'with "milk"' in outcome.message) == (verified, not verified), outcome.message


def test_a_list_that_was_left_alone_has_room_for_a_word_in_other_terms(rig, ledger):
    ledger.window.field("Size", 30, 240, "combobox", value="Small")
    outcome = rig.do("book 5 to Ada as a big one", insisting(booking("Ada", "5")))
    assert (outcome.success, '"Size" holds "Small"' in outcome.message) == (False, True)


def test_a_list_does_not_prove_a_setting_with_another_option(rig, ledger):
    ledger.window.field("Tongue", 30, 240, "combobox", value="English", options=("English", "Deutsch"))
    outcome = rig.do(
        "I want deutsch as my tongue", Planned([part(check("field", "Tongue", "English"))], [[]])
    )
    assert (outcome.success, 'speaks of "Deutsch"' in outcome.message) == (False, True)


@pytest.mark.parametrize(
    ("goal", "taken", "picked_by", "verified"),
    [
        ("Approve the requests", [0], "", False),
        ("Approve the pending requests", [0], "pending", False),
        ("Approve the pending requests", [0, 2], "", True),
        ("Approve each pending request", [0, 2], "", True),
        ("Approve each request", [0], "request", False),
        ("Approve mara plus tess", [0], "mara", False),
        ("Approve the oldest request", [0], "oldest", True),
        ("Approve the request on hold", [1], "", True),
    ],
)
def test_a_row_that_fits_the_goal_as_well_is_not_left_out(rig, ledger, goal, taken, picked_by, verified):
    table(ledger.window, REQUESTS)
    for n, (name, _) in enumerate(REQUESTS):
        ledger.window.button(
            "Approve", 480, 232 + 40 * n, lambda n=name: ledger.status.show(f"{n[:4]} may go")
        )
    outcome = rig.do(goal, pressing(taken, picked_by))
    assert (outcome.success, "fits the row" in outcome.message) == (verified, not verified), outcome.message
    (question,) = rig.questions
    assert ("the row of Tess" in question) == (2 in taken)
    assert not verified or "others may fit next time" in outcome.steps[0].details["not_saved"]


def test_rows_that_reach_the_windows_edge_are_not_known_to_be_all(rig, ledger):
    ledger.status.place = Rect(400, 40, 50, 16)
    for y, name in ((340, "Mara"), (380, "Tess")):
        ledger.window.label(name, 300, y)
        ledger.window.button("Approve", 480, y - 8, lambda n=name: ledger.status.show(f"{n} may go"))
    outcome = rig.do("Approve each request", pressing([0, 1]))
    assert (outcome.success, "may go on below" in outcome.message) == (False, True), outcome.message


@pytest.mark.parametrize(("which", "verified"), [("the payments", False), ("the settled payment", True)])
def test_one_row_that_is_copied_does_not_stand_for_its_table(rig, ledger, which, verified):
    table(ledger.window, [("Ada", "10", "unpaid"), ("Bob", "20", "settled")])
    outcome = rig.do(f"Book {which}", booking("Bob", "20"))
    assert (outcome.success, '"Ada, 10, unpaid"' in outcome.message) == (verified, not verified)


@pytest.mark.parametrize(
    ("which", "attached", "verified"),
    [
        ("the bills in ./Trip", ["taxi"], False),
        ("all bills in ./Trip", ["taxi", "hotel"], True),
        ("the taxi bill in ./Trip", ["taxi"], True),
        ("the taxi plus the hotel bill in ./Trip", ["taxi"], False),
        ("./Trip/taxi.png plus the hotel one", ["taxi"], False),
    ],
)
def test_a_file_that_fits_the_goal_as_well_is_not_left_out(rig, ledger, which, attached, verified):
    def choose():
        chooser, y = Chooser(rig, "Open"), 240 + 30 * upload.clicks
        chooser.accept.on_click = lambda: [chooser.take(), ledger.window.label(chooser.taken[0].name, 30, y)]

    (rig.folder / "Trip").mkdir()
    for name in ("taxi", "hotel"):
        (rig.folder / f"Trip/{name}.png").touch()
    upload = ledger.window.button("Attach", 300, 180, choose)
    parts = [part(CONFIRMED, *values("Ada", "5"), *(check("added", f"{name}.png") for name in attached))]
    actions = [
        *(action("choose_file", "Attach", f"./Trip/{name}.png") for name in attached),
        *row("Ada", "5"),
    ]
    model = Planned(parts, [actions], {"not_values": [which]})
    outcome = rig.do(f"Book 5 to Ada with {which}", model if verified else insisting(model))
    assert (outcome.success, 'fits "hotel.png"' in outcome.message) == (verified, not verified), (
        outcome.message
    )
    assert not verified or "others may fit next time" in outcome.steps[0].details["not_saved"]


@pytest.mark.parametrize("cleared", [False, True])
def test_an_invalid_field_withholds_a_confirmation_whatever_its_words(rig, ledger, cleared):
    def answer():
        for field in (ledger.payee, ledger.amount) if cleared else ():
            field.set("")
        ledger.amount.invalid = True
        ledger.status.show("Thank you" if cleared else "The most you can move is 100")

    ledger.book.on_click = answer
    outcome = rig.do("Book 500 to Ada", booking("Ada", "500"))
    assert (outcome.success, "Amount is invalid" in outcome.message) == (cleared, not cleared), (
        outcome.message
    )


@pytest.mark.parametrize(("verb", "aside", "verified"), [("Cancel", [], False), ("Show", ["Show"], True)])
def test_opening_a_page_does_not_stand_for_acting_on_it(rig, ledger, verb, aside, verified):
    shown = lambda: ledger.status.show("Your plan is active")  # noqa: E731
    ledger.window.add("link", "Subscription", Rect(300, 300, 130, 30), on_click=shown)
    model = Planned([part(check("contains", "Your plan"))], [[action("click", "Subscription")]])
    model.more = {"not_values": aside}
    outcome = rig.do(f"{verb} my subscription", model)
    assert (outcome.success, "only show a page" in outcome.message) == (verified, not verified)
