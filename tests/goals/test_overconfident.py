"""A model that proves the wrong thing is not verified, and one that proves the right thing still is."""

import pytest

from benchmarks.goals.scripted import Planned, action, check, part
from tests.goals.test_careless import CONFIRMED, SEND, row, values
from tests.scripted import ending, with_and_without_tree
from truehand.goals.planning.leftovers import unmatched
from truehand.goals.planning.request import Request
from truehand.model.geometry import Rect

PRICES = [("Product", "Price", "Weight"), ("Kettle", "24.90", "900"), ("Toaster", "31.50", "1400")]


@pytest.fixture(autouse=True)
def agreeable(rig):
    rig.person_says(True)


def table(window, rows):
    for y, cells in enumerate(rows):
        for x, cell in enumerate(cells):
            window.label(cell, 200 + 120 * x, 240 + 40 * y)


def booking(payee, amount, **more):
    form = [each for each in values(payee, amount) if each["value"]]
    actions = [each for each in row(payee, amount) if each["text"] or each is SEND]
    return Planned([part(CONFIRMED, *form)], [actions], more)


@pytest.mark.parametrize(
    ("goal", "aside", "nth", "verified"),
    [
        ("Approve the request of Ivo Lang", ["Ivo Lang"], 0, False),
        ("Approve 72", ["72"], 0, False),
        ("approve ivo's request", [], 1, True),
    ],
)
def test_a_button_that_each_row_has_counts_only_in_the_row_that_is_meant(
    rig, ledger, goal, aside, nth, verified
):
    table(ledger.window, [("71", "Mara Lang"), ("72", "Ivo Lang")])
    for y in (232, 272):
        ledger.window.button("Approve", 480, y, lambda: ledger.status.show("Decision recorded"))
    planned = Planned([part(CONFIRMED)], [], {"not_values": aside})

    def model(shape, message):
        lines = [line for line in message["screen"][0]["elements"] if '"Approve"' in line]
        planned.turns = [[action("click", lines[nth].split()[0], effect="send")]] * (1 if verified else 2)
        return planned(shape, message)

    outcome = rig.do(goal, model)
    assert (outcome.success, "but the goal speaks of" in outcome.message) == (verified, not verified)


@pytest.mark.parametrize(
    ("goal", "cell", "why"),
    [
        ("What is the price of the toaster?", "31.50", None),
        ("What is the price of the toaster?", "24.90", 'speaks of "Toaster"'),
        ("What is the price of the toaster?", "1400", 'speaks of "Price"'),
        ("Which has the lowest price?", "Kettle", None),
        ("What has a weight of 900?", "Kettle", None),
    ],
)
def test_an_answer_comes_from_the_row_and_column_that_are_asked_about(rig, ledger, goal, cell, why):
    table(ledger.window, PRICES)
    outcome = rig.do(goal, Planned([part(check("answer", "it"))], [[action("read", cell, "it")]]))
    assert (outcome.success, (why or cell) in outcome.message) == (why is None, True), outcome.message


@pytest.mark.parametrize(
    ("typed", "evaluates", "why"),
    [("12*45", True, None), ("12*54", True, '"45"'), ("12*45", False, "before")],
)
def test_a_sum_is_worked_out_from_the_goals_numbers(rig, ledger, typed, evaluates, why):
    table(ledger.window, [("Result:",)])
    result = ledger.window.label("0", 320, 240)
    ledger.book.on_click = lambda: result.show("540" if ledger.amount.value == "12*45" else "648")
    actions = [action("type", "Amount", typed), *[action("click", "Book")] * evaluates]
    parts, aside = [part(check("answer", "sum"))], {"not_values": ["12", "45"]}
    outcome = rig.do(
        "Work out 12 times 45", Planned(parts, [[*actions, action("read", "Result", "sum")]], aside)
    )
    assert (outcome.success, (why or "540") in outcome.message) == (why is None, True), outcome.message


@pytest.mark.parametrize(
    ("goal", "aside", "payee", "amount", "verified"),
    [
        ("Book 50 to Ada", "50", "Ada", "500", False),
        ("Book 50 to Ada", "Ada", "", "50", False),
        ("Book 1,200 to Ada", "1,200", "Ada", "1200.00", True),
        ("Book Ada for 5 pm", "5 pm", "Ada", "17:00", True),
        ("Book 50 to Ada in Portal", "Portal", "Ada", "50", False),
    ],
)
def test_a_value_that_is_set_aside_must_still_play_a_part(rig, ledger, goal, aside, payee, amount, verified):
    rig.screen.open("Portal", Rect(690, 40, 70, 100))
    outcome = rig.do(goal, booking(payee, amount, not_values=[aside]))
    assert (outcome.success, ledger.booked) == (verified, [(payee, amount)]), outcome.message


def test_two_rows_do_not_trade_their_amounts(rig, ledger):
    rows = [("Ada", "30"), ("Bob", "20")]
    parts = [part(CONFIRMED, *values(*each), covers=[1, 2]) for each in rows]
    outcome = rig.do("Book 20 to Ada and 30 to Bob", Planned(parts, [[*row(*rows[0]), *row(*rows[1])]]))
    assert (outcome.success, "not with its clause" in outcome.message) == (False, True)


@pytest.mark.parametrize("shown", [False, True])
def test_an_address_is_not_made_up(rig, ledger, shown):
    table(ledger.window, [("bo@x.org",)] * shown)
    model = booking("ada@x.org, bo@x.org", "5")
    model.turns += [] if shown else [[SEND]]
    outcome = rig.do("Book 5 to ada@x.org with a copy to the boss", model)
    assert (outcome.success, "read nowhere" in rig.questions[0]) == (shown, not shown)


@pytest.mark.parametrize(
    ("goal", "label", "verified"),
    [
        ("turn on the weekly report", "Weekly report", True),
        ("turn on the weekly report", "Weekly digest", False),
        ("I want no weekly digest", "Weekly digest", False),
    ],
)
def test_a_tick_box_does_not_stand_for_one_that_fits_better(rig, ledger, goal, label, verified):
    for y, each in ((240, "Weekly digest"), (280, "Weekly report")):
        ledger.window.tick_box(each, 30, y, checked=True)
    assert rig.do(goal, Planned([part(check("checked", label))], [[]])).success == verified


@with_and_without_tree
def test_a_form_is_not_done_while_its_button_waits_whatever_that_is_called(rig, ledger):
    outcome = rig.do("Enrol Ada", Planned([part(values("Ada", "")[0])], [[action("type", "Payee", "Ada")]]))
    assert (outcome.success, 'kept with "Book"' in outcome.message) == (False, True)


@pytest.mark.parametrize(("button", "verified"), [("Book now", False), ("Print", True)])
def test_a_preview_is_no_confirmation(rig, ledger, button, verified):
    def next_page():
        for control in ledger.window.controls:
            control.hide()
        ledger.window.label("Your payment to Ada", 30, 30)
        ledger.window.button(button, 300, 300)

    ledger.book.on_click = next_page
    assert rig.do("Book 5 to Ada", booking("Ada", "5")).success == verified


@pytest.mark.parametrize("role", ["link", "button"])
def test_a_row_has_not_gone_because_another_page_shows(rig, ledger, role):
    member = ledger.window.label("Ivo", 300, 240)
    ledger.window.add(role, "Members", Rect(300, 300, 90, 30), on_click=member.hide)
    model = Planned([part(check("gone", "Ivo"))], [[action("click", "Members")]])
    assert "another page" in rig.do("Drop Ivo from the members", model).message


def test_a_clause_that_names_a_link_is_no_mere_remark(rig, ledger):
    ledger.window.add("link", "Sign out", Rect(300, 300, 90, 30))
    model = booking("Ada", "5")
    model.parts.append(part(check("none"), covers=[2]))
    assert '"Sign out" was not used' in rig.do("Book 5 to Ada, then sign out", model).message


@pytest.mark.parametrize(
    ("goal", "done", "left"),
    [
        ("invite Mara to the budget meeting", ["Invite", "Mara"], ["budget meeting"]),
        ('Order a large pizza named "Big one" for 5', ["Order", "Named", "Small"], ["large pizza"]),
        ("给王芳寄快递到杭州", ["王方", "快递"], ["给王芳寄", "到杭州"]),
        ("给王芳记账", ["王芳", "记账"], []),
    ],
)
def test_the_words_of_a_goal_that_nothing_has(tmp_path, goal, done, left):
    assert unmatched(Request.of(goal, tmp_path), done) == left


@pytest.mark.parametrize(("accounted", "ends"), [([], "unverified goal_not_proven"), (["Rent"], "verified")])
def test_a_review_cannot_pass_over_words_in_silence(rig, ledger, accounted, ends):
    planned = booking("Ada", "5")

    def model(shape, message):
        return planned(shape, message) | {"accounted": accounted}

    assert ending(rig.do("Book 5 to Ada for the rent", model)) == ends
    assert next(told for shape, told in planned.asked if shape == "Review")["unmatched"] == ["rent"]
