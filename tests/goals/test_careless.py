"""A model that leaves something out is never verified, though its review and a person agree to all."""

import pytest

from benchmarks.goals.scripted import Planned, action, check, part
from tests.goals.test_planning import AMOUNT, BOOK, GOAL, PAYEE, details, doing
from tests.scripted import ending, with_and_without_tree
from tests.scripted.programs import dialog
from truehand.goals.pairing import misplacement
from truehand.model.geometry import Rect

MEMO_GOAL = "Book 12.50 in Ledger with payee Ada and memo Rent"
TWO = "In Ledger, book 12.50 to Ada and 7 to Bob"
CONFIRMED, SEND = check("confirmed"), action("click", "Book", effect="send")


def values(payee, amount):
    return check("field", "Payee", payee), check("field", "Amount", amount)


def row(payee, amount):
    return [action("type", "Payee", payee), action("type", "Amount", amount), SEND]


@pytest.fixture(autouse=True)
def agreeable(rig):
    rig.person_says(True)


@with_and_without_tree
@pytest.mark.parametrize(
    ("goal", "moves"),
    [
        (MEMO_GOAL, [AMOUNT, ("type", "Payee", "Rent"), ("type", "Memo", "Ada")]),
        (MEMO_GOAL, [AMOUNT, PAYEE]),
        (GOAL, [PAYEE]),
        (TWO, [PAYEE, ("type", "Amount", "7")]),
        (TWO, [PAYEE, AMOUNT]),
        (f"{GOAL}, not urgent", [PAYEE, AMOUNT, ("check", "Urgent")]),
        ("Mark it as urgent and book 12.50 to Ada", [PAYEE, AMOUNT]),
        ("Print the page and book 12.50 to Ada", [PAYEE, AMOUNT]),
        ("Book 12.50 to Ada and print the page", [PAYEE, AMOUNT]),
        ("Book all the payments", []),
    ],
)
def test_a_plan_of_sub_goals_is_held_to_the_goals_own_words(rig, ledger, goal, moves):
    ledger.window.field("Memo", 30, 240)
    assert not rig.do(goal, doing(*moves, BOOK, BOOK)).success


@pytest.mark.parametrize(
    ("goal", "parts", "why"),
    [
        (GOAL, [part(CONFIRMED, check("field", "Payee", "Ada"))], '"12.50" of the goal is in no check'),
        (TWO, [part(CONFIRMED, *values("Ada", "12.50"), covers=[1, 2])], "No part covers clause 3"),
        (TWO, [part(CONFIRMED, *values("Ada", "12.50"), covers=[1, 2, 3])], '"Bob" of the goal'),
        ("Close the books", [part(check("unchecked", "Urgent"))], "does not speak of this"),
        ("Close the books", [part(check("text", "Ready"))], "already true"),
        ("Close the books", [part(check("window", "Ledger"))], "already true"),
        ("Close the books", [part(check("none"))], "no part with a check"),
        ("Close the books", [part(check("text", "Not booked"))], "complaint"),
    ],
)
def test_a_plan_that_could_not_prove_the_goal_is_refused_before_any_input(rig, goal, parts, why):
    outcome = rig.do(goal, Planned(parts, [[SEND]]))
    assert (ending(outcome), rig.sent) == ("refused plan_refused", [])
    assert why in outcome.message


def test_a_recipient_cannot_be_declared_to_be_no_value(rig):
    parts = [part(CONFIRMED, *values("Ada", "5"), covers=[1, 2])]
    outcome = rig.do("Book 5 to Ada and Bob", Planned(parts, [row("Ada", "5")], {"not_values": ["Bob"]}))
    assert "listed together" in outcome.message


@with_and_without_tree
@pytest.mark.parametrize("skipped", [0, 1])
def test_a_form_that_lacks_a_value_of_the_plan_is_not_sent(rig, ledger, skipped):
    actions = [each for index, each in enumerate(row("Ada", "12.50")) if index != skipped]
    model = Planned([part(CONFIRMED, *values("Ada", "12.50"))], [actions, [SEND], [SEND]])
    assert (rig.do(GOAL, model).success, ledger.booked, rig.questions) == (False, [], [])
    assert "which is not ready" in model.asked[2][1]["note"]


@pytest.mark.parametrize("expect", [{}, {"expect": "Booked"}], ids=["its own check", "the user's check"])
def test_a_sending_that_is_called_harmless_gets_past_the_gate_and_proves_nothing(rig, ledger, expect):
    actions = [action("type", "Payee", "Ada"), action("click", "Book")]
    outcome = rig.do(GOAL, Planned([part(CONFIRMED, *values("Ada", "12.50"))], [actions]), **expect)
    assert (ending(outcome), ledger.booked) == ("unverified goal_not_proven", [("Ada", "")])


@with_and_without_tree
def test_a_form_that_is_only_filled_in_is_not_the_goal(rig, ledger):
    outcome = rig.do(
        GOAL, Planned([part(each) for each in values("Ada", "12.50")], [row("Ada", "12.50")[:2]])
    )
    assert ending(outcome) == "unverified goal_not_proven"
    assert '"Book"' in outcome.message


def test_one_confirmation_does_not_count_for_two_rows(rig, ledger):
    parts = [
        part(CONFIRMED, *values("Ada", "12.50"), covers=[1, 2]),
        part(CONFIRMED, *values("Bob", "7"), covers=[3]),
    ]
    outcome = rig.do(TWO, Planned(parts, [row("Ada", "12.50")]))
    assert ending(outcome) == "unverified goal_not_proven"
    assert [each["state"] for each in details(outcome)["plan"]][1] == "missed"


@pytest.mark.parametrize("source", ["file", "screen"])
@pytest.mark.parametrize(
    ("which", "taken", "verified"),
    [
        ("the", [0, 1, 2], True),
        ("the", [0, 2], False),
        ("the unpaid", [0, 2], True),
        ("all unpaid", [0], False),
    ],
)
def test_a_row_of_a_table_is_not_left_out(rig, ledger, source, which, taken, verified):
    rows = [("Ada", "10", "unpaid"), ("Bob", "20", "settled"), ("Cy", "30", "unpaid")]
    (rig.folder / "due.csv").write_text("\n".join(map(",".join, [("Name", "Sum", "State"), *rows])))
    for y, cells in enumerate(rows if source == "screen" else ()):
        for x, cell in enumerate(cells):
            ledger.window.label(cell, 300 + 100 * x, 240 + 30 * y)
    parts = [part(CONFIRMED, *values(*rows[n][:2])) for n in taken]
    more = {"read_first": ["due.csv"]} if source == "file" else {}
    model = Planned(parts, [[each for n in taken for each in row(*rows[n][:2])]], more)
    outcome = rig.do(f"Book {which} payments" + " in due.csv" * (source == "file"), model)
    assert (outcome.success, len(ledger.booked)) == (verified, len(taken)), outcome.message


@pytest.mark.parametrize("payees", [("Ada", ""), ("", "")], ids=["one cell", "a column"])
def test_a_row_is_not_sent_in_part(rig, ledger, payees):
    (rig.folder / "due.csv").write_text("Payee,Amount\nAda,10\nBob,20\n")
    rows = list(zip(payees, ("10", "20"), strict=True))
    parts = [part(CONFIRMED, *(each for each in values(*cells) if each["value"])) for cells in rows]
    actions = [each for cells in rows for each in row(*cells) if each["text"] or each is SEND]
    more = {"read_first": ["due.csv"], "not_values": ["payments"]}
    outcome = rig.do("Book the payments in due.csv", Planned(parts, [actions], more))
    assert (ending(outcome), ledger.booked) == ("unverified goal_not_proven", rows)
    assert "with the rest of its row" in outcome.message


@with_and_without_tree
@pytest.mark.parametrize("reads", [True, False])
def test_a_value_that_the_goal_points_to_is_not_left_out(rig, ledger, reads):
    ledger.window.label("Total:", 300, 240)
    ledger.window.label("481.20", 400, 240)
    actions = [*[action("read", "Total", "total")] * reads, action("type", "Payee", "Ada"), SEND]
    model = Planned([part(CONFIRMED, check("field", "Payee", "Ada"))], [actions], {"not_values": ["total"]})
    assert 'without "481.20"' in rig.do("Book the total to Ada", model).message


def test_a_chinese_name_that_is_listed_with_another_is_not_left_out(rig, ledger):
    ledger.book.text = "记账"
    ledger.answers("记账成功")
    parts = [part(CONFIRMED, check("field", "Payee", "张伟"), covers=[1, 2])]
    actions = [action("type", "Payee", "张伟"), SEND | {"element": "记账"}]
    outcome = rig.do("给张伟和李娜记账", Planned(parts, [actions], {"not_values": ["李娜"]}))
    assert ending(outcome) == "unverified goal_not_proven"
    assert "李娜" in outcome.message


@pytest.mark.parametrize("way", ["mentioned", "clicked"])
@pytest.mark.parametrize("planned", [False, True])
def test_a_files_name_that_was_typed_or_clicked_is_no_attachment(rig, ledger, way, planned):
    (rig.folder / "bill.pdf").touch()
    ledger.window.field("Memo", 30, 240).multiline = True
    ledger.window.button("bill.pdf", 300, 180, lambda: ledger.window.label("bill.pdf", 300, 380))
    pretence = action("type", "Memo", "bill.pdf") if way == "mentioned" else action("click", "bill.pdf")
    form = [*values("Ada", "12.50"), *[check("added", "bill.pdf")] * planned]
    outcome = rig.do(
        f"{GOAL} with bill.pdf", Planned([part(CONFIRMED, *form)], [[pretence, *row("Ada", "12.50")]])
    )
    assert (outcome.success, ledger.booked) == (False, [])


@pytest.mark.parametrize(
    ("also", "memo", "lines"),
    [
        ("with bill.pdf", "bill.pdf", False),
        ("with bill.pdf", "See bill.pdf", True),
        ("and bob@example.org", "Also for bob@example.org", True),
        ("and Bob", "Dear Ada and Bob", True),
    ],
)
def test_a_check_on_a_mention_stands_for_no_attachment_and_no_recipient(rig, ledger, also, memo, lines):
    ledger.window.field("Memo", 30, 240).multiline = lines
    payee = "ada@example.org" if "@" in also else "Ada"
    parts = [part(CONFIRMED, *values(payee, "5"), check("field", "Memo", memo), covers=[1, 2])]
    outcome = rig.do(
        f"Book 5 to {payee} {also}", Planned(parts, [[action("type", "Memo", memo), *row(payee, "5")]])
    )
    assert (outcome.success, outcome.input_sent) == (False, True)


def test_the_answer_to_another_button_is_no_confirmation(rig, ledger):
    ledger.window.button("Keep draft", 300, 180, lambda: ledger.status.show("Draft kept"))
    actions = [*row("Ada", "12.50")[:2], SEND | {"element": "Keep draft"}]
    outcome = rig.do(GOAL, Planned([part(CONFIRMED, *values("Ada", "12.50"))], [actions]))
    assert 'the goal speaks of "Book"' in outcome.message


def test_a_question_that_is_still_open_is_no_confirmation(rig, ledger):
    ledger.book.on_click = lambda: dialog(
        rig.screen, "About to book it", "OK", "Cancel", parent=ledger.window
    )
    assert not rig.do(
        GOAL, Planned([part(CONFIRMED, *values("Ada", "12.50"))], [row("Ada", "12.50")])
    ).success


@pytest.mark.parametrize(("button", "verified"), [("OK", True), ("Cancel", False), (None, False)])
def test_a_setting_counts_only_once_its_dialog_is_confirmed(rig, ledger, button, verified):
    box = dialog(rig.screen, "Options", "OK", "Cancel", parent=ledger.window)
    box.tick_box("Dark theme", 20, 80)
    actions = [action("check", "Dark theme"), *([action("click", button)] if button else [])]
    outcome = rig.do("Use the dark theme", Planned([part(check("checked", "Dark theme"))], [actions]))
    assert outcome.success == verified, outcome.message


def test_a_row_that_gives_way_to_a_question_has_not_gone(rig, ledger):
    draft = ledger.window.label("Holiday plan", 300, 130)
    ledger.window.button("Delete", 450, 130, lambda: [draft.hide(), ledger.status.show("Are you sure?")])
    model = Planned([part(check("gone", "Holiday plan"))], [[action("click", "Delete", effect="delete")]])
    assert ending(rig.do("Delete the holiday plan", model)) == "unverified goal_not_proven"


def test_an_answer_that_the_model_typed_is_none(rig, ledger):
    actions = [action("type", "Amount", "42"), action("read", "Amount", "sum")]
    assert not rig.do("What is the balance?", Planned([part(check("answer", "sum"))], [actions])).success


def test_a_correction_cannot_move_a_check_to_another_box(rig, ledger):
    rig.screen.open("Other", Rect(690, 40, 100, 100))

    def model(shape, message):
        moved = {"corrections": [{"old": "Dark theme", "new": "Urgent"}], "finished": True, "keep": True}
        return {"parts": [part(check("unchecked", "Dark theme"))]} if shape == "Plan" else moved

    assert ending(rig.do("Leave the dark theme", model)) == "refused goal_not_proven"


@pytest.mark.parametrize(
    ("goal", "own", "other"),
    [
        ("Register company name Acme, name Ada", "Company name", "Name"),
        ("Register name Acme, company name Ada", "Name", "Company name"),
        ("Pay 5 from Acme to Ada", "From:", "To:"),
        ('Put "Acme" in the Sender field and send it', "Sender", "Receiver"),
        ("提交报名，单位是“Acme”，姓名张三", "单位", "姓名"),
        ("My town is Acme.", "Town", "Street"),
    ],
)
def test_a_value_belongs_to_the_label_that_it_is_given_for(goal, own, other):
    assert misplacement(goal, "Acme", own, [own, other]) is None
    assert f'given for "{own}"' in misplacement(goal, "Acme", other, [own, other])


@pytest.mark.parametrize(("later", "success"), [("Payment 8 is booked", True), ("Payment 8 is held", False)])
def test_a_replay_expects_all_the_lasting_words_of_the_confirmation(rig, ledger, later, success):
    ledger.book.on_click = lambda: ledger.status.show("Payment 7 is booked")
    planned = Planned([part(CONFIRMED, *values("Ada", "12.50"))], [row("Ada", "12.50")])
    assert rig.do(GOAL, planned).success
    ledger.status.show("")
    ledger.book.on_click = lambda: ledger.status.show(later)
    assert rig.do(GOAL).success == success
