"""A resumed run after edits, judged by what the ledger booked."""

import json

import pytest

from tests.scripted import ending
from truehand.model.serial import to_json

BOOK = "{click: Book, expect: Booked}"
STOP = "{wait: {file: go}, timeout: 1s}"
ENTER = '{fill: {Payee: "{row.payee}", Amount: "{row.amount}"}}'
UNCLEAR = "refused resume_unclear"


def pay(payee, book=BOOK):
    return f'{{type: "{payee}", into: Payee}}, {book}'


def job(*steps):
    return f"[{', '.join(steps)}]"


def rows(*steps):
    return f"{{for_each: {{csv: rows.csv}}, steps: {job(*steps)}}}"


def payees(rig):
    return "".join(payee for payee, _ in rig.ledger.booked)


def resume(rig, earlier, text, **request):
    (rig.folder / "go").write_text("now")
    rig.sent.clear()
    outcome = rig.run(text, resume=earlier.run_id, **request)
    assert outcome.reason != "resume_unclear" or rig.sent == []
    return outcome


@pytest.mark.parametrize(
    ("edited", "booked"),
    [
        (job(pay("A"), STOP, pay("B")), "AB"),
        (job(pay("X"), pay("A"), STOP, pay("B")), "AXB"),
        (job(pay("B"), pay("A")), "AB"),
        (job(pay("B")), "AB"),
        (job(pay("A"), pay("A")), "AA"),
        (
            job(
                pay("A", "{click: Book, expect: Done, name: Pay, timeout: 9s, hold: 1s, pace: human}"),
                pay("B"),
            ),
            "AB",
        ),
        (job("{job: pay, set: {who: A}}", "{job: pay, set: {who: B}}"), "AB"),
        (job(f"{{if: {{file: go}}, then: {job(pay('A'), pay('B'))}}}"), "AB"),
        (job(pay("Z"), STOP, pay("B")), None),
        (job(pay("A", "{press: enter, expect: Booked}"), STOP, pay("B")), None),
        (job(f"{{for_each: [A, B], steps: {job(pay('{item}'))}}}"), None),
    ],
)
def test_steps_are_known_by_what_they_do(rig, edited, booked):
    rig.configure(f"jobs: {{pay: {{steps: {job(pay('{who}'))}}}}}")
    outcome = resume(rig, rig.run(job(pay("A"), STOP, pay("B"))), edited)
    assert (outcome.success, payees(rig)) == (bool(booked), booked or "A")
    assert booked or (ending(outcome), outcome.safe_to_retry) == (UNCLEAR, False)


def test_a_form_that_was_not_submitted_is_entered_again(rig, ledger):
    text = job("{type: A, into: Payee}", STOP, BOOK)
    first = rig.run(text)
    ledger.payee.set("")
    assert resume(rig, first, text).success and payees(rig) == "A"


def test_other_variables_are_refused(rig):
    text = job(pay("{who}"), STOP, pay("B"))
    first = rig.run(text, variables={"who": "A"})
    assert ending(resume(rig, first, text, variables={"who": "Z"})) == UNCLEAR
    assert resume(rig, first, text, variables={"who": "A"}).success and payees(rig) == "AB"


def test_a_submitted_file_that_changed_is_refused(rig):
    text, form = job("{fill: form.txt}", BOOK, STOP, pay("B")), rig.folder / "form.txt"
    form.write_text("Payee: A\n")
    first = rig.run(text)
    form.write_text("Payee: Z\n")
    assert ending(resume(rig, first, text)) == UNCLEAR
    form.write_text("Payee: A\n")
    assert resume(rig, first, text).success and payees(rig) == "AB"


def test_a_submitted_value_that_now_reads_differently_is_refused(rig, ledger):
    label = ledger.window.label("Next A", 300, 300)
    text = job("{read: {regex: 'Next (.)'}, as: who}", pay("{who}"), STOP, pay("B"))
    first = rig.run(text)
    label.show("Next Z")
    assert ending(resume(rig, first, text)) == UNCLEAR
    label.show("Next A")
    assert resume(rig, first, text).success and payees(rig) == "AB"


def test_a_branch_that_was_begun_is_finished(rig):
    text = job(f"{{if: Ready, then: {job(pay('A'), STOP, pay('B'))}, else: {job(pay('Z'))}}}")
    assert resume(rig, rig.run(text), text).success and payees(rig) == "AB"


def test_recovery_runs_again_after_each_failure(rig):
    text = f"{{wait: Never, timeout: 1s, on_failure: {job(pay('R'))}}}"
    resume(rig, rig.run(text), text)
    assert payees(rig) == "RR"


@pytest.mark.parametrize(
    ("table", "enter", "booked"),
    [
        ("payee,amount\nC,3\nB,2\nA,1", ENTER, "ACB"),
        ("payee,amount,note\nA,1,a\nB,2,b\nC,3,c", ENTER, "ABC"),
        ("who,amount\nA,1\nB,2\nC,3", ENTER.replace("row.payee", "row.who"), "ABC"),
        ("payee,amount\nB,x\nC,3", ENTER, "ABC"),
        ("payee,amount\nA,1.00\nB,2\nC,3", ENTER, None),
        ("payee,amount,note\nA,1,a\nB,2,b", ENTER.replace("{row.payee}", "{row.payee}{row.note}"), None),
        ("payee,amount\nA,1\nB,2", ENTER.replace("{row.amount}", "9"), None),
    ],
)
def test_rows_after_the_file_changed(rig, ledger, table, enter, booked):
    (rig.folder / "rows.csv").write_text("payee,amount\nA,1\nB,x\nC,3")
    ledger.amount.accepts = lambda text: text.strip("x")
    first = rig.run(rows(ENTER, BOOK))
    ledger.amount.accepts = lambda text: text
    (rig.folder / "rows.csv").write_text(table)
    outcome = resume(rig, first, rows(enter, BOOK))
    assert (outcome.success, payees(rig)) == (bool(booked), booked or "A")


def test_a_row_that_stopped_after_its_payment_is_not_paid_again(rig):
    (rig.folder / "rows.csv").write_text("payee,amount\nA,1\nB,2")
    text = rows(ENTER, BOOK, STOP)
    assert resume(rig, rig.run(text), text).success and payees(rig) == "AB"


@pytest.mark.parametrize(("mark", "booked"), [("approved", "AXBX"), ("repeatable", "AAXBX")])
def test_a_half_done_row_waits_for_the_job_to_say_what_may_be_repeated(rig, mark, booked):
    (rig.folder / "rows.csv").write_text("payee,amount\nA,1\nB,2")
    first = rig.run(text := rows(ENTER, BOOK, STOP, pay("X")))
    assert ending(resume(rig, first, text)) == UNCLEAR
    marked = rows(ENTER, BOOK.replace("}", f", {mark}: true}}"), STOP, pay("X"))
    assert resume(rig, first, marked).success and payees(rig) == booked


def test_a_row_opens_its_form_again(rig, ledger):
    (rig.folder / "rows.csv").write_text("payee,amount\nA,1")
    new = ledger.window.button("New", 300, 180, lambda: ledger.status.show("Opened"))
    first = rig.run(text := rows("{click: New, expect: Opened}", ENTER, STOP, BOOK))
    ledger.status.hide()
    assert resume(rig, first, text).success and (new.clicks, payees(rig)) == (2, "A")


def test_nested_loops_may_be_sorted(rig):
    def nested(outer):
        inner = job('{wait: {file: "{a}{b}"}, timeout: 1s}', pay("{a}{b}"))
        return f"{{for_each: {outer}, as: a, steps: [{{for_each: [1, 2], as: b, steps: {inner}}}]}}"

    for name in ("A1", "A2", "B1"):
        (rig.folder / name).write_text("x")
    first = rig.run(nested("[A, B]"))
    (rig.folder / "B2").write_text("x")
    assert resume(rig, first, nested("[B, A]")).success and payees(rig) == "A1A2B1B2"


def test_a_new_loop_over_the_same_rows_is_not_taken_for_the_old_one(rig):
    old, new = (f"{{for_each: [A], steps: {job(pay(text))}}}" for text in ("{item}", "x{item}"))
    assert resume(rig, rig.run(job(old, STOP)), job(new, old, STOP)).success and payees(rig) == "AxA"


def test_two_resumes_at_once_do_the_work_once(rig):
    first = rig.run(text := job(pay("A"), STOP, pay("B")))
    (rig.folder / "go").write_text("now")
    runs = [rig.start(text, resume=first.run_id) for _ in range(2)]
    assert [rig.finish(run).success for run in runs] == [True, False] and payees(rig) == "AB"


def test_a_resume_that_sent_nothing_is_not_safe_to_start_afresh(rig):
    first = rig.run(text := job(pay("A"), STOP, pay("B")))
    second = rig.run(text, resume=first.run_id)
    assert (second.input_sent, second.safe_to_retry) == (False, False) and "--resume" in second.suggestion


def test_no_identity_depends_on_a_secrets_value(rig, monkeypatch):
    def identities(secret):
        monkeypatch.setenv("TRUEHAND_SECRET_PIN", secret)
        text = job(
            "{type: {secret: pin}, into: Amount}", f"{{for_each: [{secret}], steps: {job(pay('{item}'))}}}"
        )
        return json.dumps([to_json(step.identity) for step in rig.run(text).steps])

    assert identities("a1") == identities("b2")
