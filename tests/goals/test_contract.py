"""A model that does its work is not held up: few calls, one question, and each part's status."""

from pathlib import Path

import pytest

from benchmarks.goals.scripted import Planned, action, check, part
from tests.engine.test_file_dialogs import Chooser
from tests.goals.test_careless import CONFIRMED, SEND, TWO, row, values
from tests.goals.test_planning import GOAL, details
from tests.scripted import ending, with_and_without_tree
from tests.scripted.programs import dialog
from truehand.goals.models.prompts import instructions
from truehand.goals.models.replies import Plan, Review, Turn, schema_of
from truehand.goals.planning.request import Request


def booking(*before):
    return Planned([part(CONFIRMED, *values("Ada", "12.50"))], [[*before, *row("Ada", "12.50")]])


@with_and_without_tree
def test_a_form_takes_three_calls_and_one_question_that_shows_its_values(rig, ledger):
    rig.person_says(True)
    outcome = rig.do(GOAL, booking())
    assert (ending(outcome), details(outcome)["model_calls"]) == ("verified", 3)
    (question,) = rig.questions
    assert 'Payee: "Ada"; Amount: "12.50"' in question
    again = rig.do("Book 7 to Bob in Ledger")
    assert (ending(again), ledger.booked[1], len(rig.questions)) == ("verified", ("Bob", "7"), 1)


def test_a_no_sends_nothing(rig, ledger):
    rig.person_says(False)
    assert (ending(rig.do(GOAL, booking())), ledger.booked) == ("failed approval_denied", [])


def test_a_value_that_changes_while_the_person_decides_is_not_sent(rig, ledger):
    rig.later(20, lambda: ledger.amount.set("999"))
    rig.later(30, lambda: rig.person_says(True))
    assert (rig.do(GOAL, booking()).success, ledger.booked) == (False, [])


def test_one_yes_covers_the_rows_that_it_lists(rig, ledger):
    rig.person_says(True)
    parts = [
        part(CONFIRMED, *values("Ada", "12.50"), covers=[1, 2]),
        part(CONFIRMED, *values("Bob", "7"), covers=[3]),
    ]
    outcome = rig.do(TWO, Planned(parts, [[*row("Ada", "12.50"), *row("Bob", "7")]]))
    assert (ending(outcome), len(ledger.booked), len(rig.questions)) == ("verified", 2, 1)
    assert '"Payee" holds "Bob"' in rig.questions[0]
    assert [each["sent"][0] for each in details(outcome)["plan"]] == ['Payee: "Ada"', 'Payee: "Bob"']


def test_one_yes_covers_the_programs_own_question(rig, ledger):
    def ask():
        box = dialog(rig.screen, "Delete it for good?", "Yes", "No", at=(280, 250), parent=ledger.window)
        box.controls[1].on_click = lambda: [box.close(), draft.hide()]

    draft = ledger.window.label("Holiday plan", 300, 130)
    ledger.window.button("Delete", 450, 130, ask)
    rig.person_says(True)
    actions = [action("click", label, effect="delete") for label in ("Delete", "Yes")]
    outcome = rig.do("Get rid of the holiday plan", Planned([part(check("gone", "Holiday plan"))], [actions]))
    assert (ending(outcome), len(rig.questions)) == ("verified", 1), outcome.message


def test_finding_the_way_and_the_clipboard_need_no_permission(rig, ledger):
    ledger.window.button("Compose", 300, 180, lambda: ledger.status.show("New entry"))
    rig.person_says(True)
    keys = [action("press", "Ledger", chord) for chord in ("ctrl+c", "ctrl+v", "f6")]
    assert (ending(rig.do(GOAL, booking(action("click", "Compose"), *keys))), len(rig.questions)) == (
        "verified",
        1,
    )


def test_what_the_goal_does_not_ask_for_is_pointed_out(rig, ledger):
    rig.person_says(False)
    rig.do(GOAL, booking(action("check", "Urgent")))
    assert "The goal does not ask for Urgent: ticked" in rig.questions[0]


@with_and_without_tree
def test_a_setting_that_is_right_already_is_satisfied_and_its_replay_sets_it(rig, ledger):
    ledger.urgent.checked = True
    model = Planned([part(check("checked", "Urgent"))], [[]])
    outcome = rig.do("Make sure that it is urgent", model)
    assert (ending(outcome), outcome.steps[0].already, rig.sent) == ("verified", True, [])
    assert ending(rig.do("Make sure that it is urgent")) == "verified"
    ledger.urgent.checked = False
    assert (ending(rig.do("Make sure that it is urgent")), ledger.urgent.checked) == ("verified", True)


def test_a_question_is_answered_with_what_was_read(rig, ledger):
    ledger.window.label("Balance:", 300, 240)
    ledger.window.label("481.20", 400, 240)
    outcome = rig.do(
        "余额是多少？", Planned([part(check("answer", "sum"))], [[action("read", "Balance", "sum")]])
    )
    assert (ending(outcome), details(outcome)["answer"]) == ("verified", "481.20")
    assert 'The answer is "481.20", read in "Ledger".' in outcome.message


def test_a_value_that_is_read_goes_into_the_form_and_is_read_anew_on_replay(rig, ledger):
    ledger.window.label("Total:", 300, 240)
    total = ledger.window.label("481.20", 400, 240)
    rig.person_says(True)
    actions = [action("read", "Total", "total"), *row("Ada", "{total}")]
    model = Planned([part(CONFIRMED, *values("Ada", "{total}"))], [actions])
    assert ending(rig.do("Book the total to Ada", model)) == "verified"
    total.show("7.00")
    assert ending(rig.do("Book the total to Ada")) == "verified"
    assert ledger.booked == [("Ada", "481.20"), ("Ada", "7.00")]


@pytest.mark.parametrize(
    ("expect", "ends"), [({}, "unverified goal_not_proven"), ({"expect": "Booked"}, "verified")]
)
def test_what_cannot_be_proven_is_done_and_the_users_check_settles_it(rig, ledger, expect, ends):
    rig.person_says(True)
    outcome = rig.do("Book everything", Planned([part(check("unprovable"))], [[SEND]]), **expect)
    assert (ending(outcome), len(ledger.booked), details(outcome)["model_calls"]) == (ends, 1, 2)
    assert details(outcome)["plan"][0]["state"] == "unprovable"


@pytest.mark.parametrize(
    "review",
    [
        {"keep": False, "wrong": "Swapped.", "confirmations": ["Booked"]},
        {"keep": True, "confirmations": ["Paid"]},
    ],
)
def test_the_review_can_withhold_a_success_and_cannot_invent_a_confirmation(rig, ledger, review):
    rig.person_says(True)
    model = booking()
    outcome = rig.do(GOAL, lambda shape, message: review if shape == "Review" else model(shape, message))
    assert (ending(outcome), len(ledger.booked)) == ("unverified goal_not_proven", 1)


def test_a_model_may_give_up(rig):
    replies = {
        "Plan": {"parts": [part(CONFIRMED)]},
        "Turn": {"cannot": "There is no printer.", "actions": None},
    }
    outcome = rig.do("Print the page", lambda shape, _: replies[shape])
    assert ending(outcome) == "refused goal_not_reached"
    assert "no printer" in outcome.message


@pytest.mark.parametrize("shape", [Plan, Turn, Review])
def test_the_prompt_alone_explains_the_reply(shape):
    schema = schema_of(shape, bounded=False)
    for each in (schema, *schema.get("$defs", {}).values()):
        for name, kind in each["properties"].items():
            choices = [c for option in kind.get("anyOf", [kind]) for c in option.get("enum", ())]
            assert [word for word in (f'"{name}"', *choices) if word not in instructions(shape)] == []


@pytest.mark.parametrize(
    ("goal", "clauses", "found"),
    [
        (
            'Email ~/a b.pdf to ada@x.org and Bob Lee, subject "Q3, again"',
            3,
            "~/a b.pdf|Q3, again|ada@x.org|Bob Lee",
        ),
        ("把 ~/文档/报告.pdf 发给ada@x.org，金额12.50元", 2, "~/文档/报告.pdf|ada@x.org|12.50"),
        (
            "Pay INV-1033 by 14/03/2027. Then open https://x.org/a/b",
            2,
            "INV-1033|14/03/2027|https://x.org/a/b",
        ),
        ("合并单元格", 1, ""),
    ],
)
def test_a_goals_clauses_and_values(tmp_path, goal, clauses, found):
    request = Request.of(goal, tmp_path)
    assert (len(request.clauses), {v.text for v in request.values}) == (
        clauses,
        set(filter(None, found.split("|"))),
    )


@with_and_without_tree
def test_a_field_is_listed_as_one(rig, ledger):
    rig.do(GOAL, model := booking())
    assert any('textbox "Payee"' in line for line in model.asked[0][1]["screen"][0]["elements"])


def test_a_model_is_not_advised_to_use_a_jobs_keys(rig, ledger):
    ledger.payee.accepts = lambda text: text[:2]
    rig.do(GOAL, model := booking())
    note = model.asked[2][1]["note"]
    assert ('"Ad"' in note, "`" in note) == (True, False), note


@pytest.mark.parametrize(
    ("name", "elsewhere"), [("~/out.txt", "verified"), ("out.txt", "refused needs_model")]
)
def test_a_saved_goal_follows_the_home_folder_and_keeps_to_its_own(rig, ledger, monkeypatch, name, elsewhere):
    def move_home(folder):
        (home := rig.folder / folder).mkdir()
        for variable in ("HOME", "USERPROFILE"):
            monkeypatch.setenv(variable, str(home))
        ledger.book.on_click = lambda: (home / "out.txt").write_text("booked")
        return home

    first, goal = move_home("first"), f"Book it into {name}"
    model = Planned([part(check("file", str(first / "out.txt")))], [[action("click", "Book")]])
    assert str(first) not in Path(details(rig.do(goal, model, folder="~"))["saved"]).read_text()
    move_home("second")
    assert ending(rig.do(goal, folder=str(rig.folder))) == elsewhere
    (rig.folder / "second/out.txt").unlink(missing_ok=True)
    assert ending(rig.do(goal, folder="~")) == "verified"


def test_an_upload_control_that_shows_its_files_name_is_not_taken_for_the_goals_button(rig, ledger):
    def choose():
        chooser = Chooser(rig, "Open")
        chooser.accept.on_click = lambda: [chooser.take(), upload.show("taxi.png")]

    (rig.folder / "taxi.png").touch()
    upload = ledger.window.button("Receipt", 300, 180, choose)
    rig.person_says(True)
    parts = [part(CONFIRMED, *values("Ada", "5"), check("added", "taxi.png"))]
    actions = [action("choose_file", "Receipt", "taxi.png"), *row("Ada", "5")]
    outcome = rig.do("Pay 5 to Ada for the taxi with taxi.png", Planned(parts, [actions]))
    assert ending(outcome) == "verified", outcome.message
