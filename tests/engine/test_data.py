"""Loops, variables and files, judged by what the ledger booked and what the files hold."""

import asyncio
import csv
import shutil
from contextlib import closing
from dataclasses import replace
from itertools import count
from pathlib import Path

import pytest

from tests.scripted import ending
from tests.scripted.rig import Rig
from truehand.formats.data import read_rows

SAMPLES = Path(__file__).parents[1] / "formats/samples"
BOOK = "{click: Book, expect: Booked, fail_if: Declined, timeout: 1s}"
ENTER = '{type: "{row.payee}", into: Payee}'
STOP = "{wait: {file: go}, timeout: 1s}"


def job(*steps):
    return f"[{', '.join(steps)}]"


def rows(*steps, keys="on_row_failure: continue, results: results.csv"):
    return f"{{for_each: {{table: rows.csv}}, {keys}, steps: {job(*steps)}}}"


def table(rig, payees):
    lines = "".join(f"{payee},{number}\n" for number, payee in enumerate(payees, 1))
    (rig.folder / "rows.csv").write_text(f"payee,amount\n{lines}")


def payees(rig):
    return "".join(payee for payee, _ in rig.ledger.booked)


def column(rig, name, file="results.csv"):
    with (rig.folder / file).open(encoding="utf-8-sig", newline="") as stream:
        return [row[name] for row in csv.DictReader(stream)]


def troubled(rig, declined="", silent=""):
    """Book declines some payees, and books others without a word."""
    ledger = rig.ledger

    def book():
        if ledger.payee.value in declined:
            ledger.status.show("Declined")
        elif ledger.payee.value in silent:
            ledger.booked.append((ledger.payee.value, ""))
        else:
            ledger._book()

    ledger.book.on_click = book


def test_a_sheet_is_entered_with_what_is_worked_out(rig, ledger):
    shutil.copy(SAMPLES / "payments.ods", rig.folder)
    outcome = rig.run(f"""
        for_each: {{table: payments.ods, sheet: April}}
        steps:
          - let: {{gross: "round(number(row.amount) * 1.2, 2)"}}
          - fill: {{Payee: "{{row.payee}}", Amount: "{{gross}}"}}
          - {{if: {{test: "number(gross) > 5"}}, then: [{{check: Urgent}}]}}
          - {BOOK}
    """)
    assert outcome.success and ledger.booked == [("Ada", "6.00")] and ledger.urgent.checked


def test_a_guess_is_in_the_outcome_unless_the_job_says(rig):
    (rig.folder / "rows.csv").write_bytes("ad|x\nIşık|1\n".encode("cp1254"))
    text = '{for_each: {table: rows.csv, delimiter: "|"%s}, steps: [{let: {x: row.ad}}]}'
    guessed, told = rig.run(text % ""), rig.run(text % ", encoding: cp1252")
    assert guessed.variables == {"x": "Işık"} and "cp1254" in guessed.caveats[0]
    assert (told.variables, told.caveats) == ({"x": "Iþýk"}, ())


def test_documents_are_loaded_one_after_another(rig, ledger):
    (folder := rig.folder / "in").mkdir()
    for name, text in {"2.txt": "Payee: A\nAmount: 1", "10.txt": "Payee: B", ".hidden.txt": "x"}.items():
        (folder / name).write_text(text)
    enter = '{fill: {Payee: "{order.payee}", Amount: "{order.Amount}"}}'
    loop = f'{{for_each: {{files: in/*.txt}}, steps: [{{load: "{{file}}", as: order}}, {enter}, {BOOK}]}}'
    first = rig.run(loop)
    assert ledger.booked == [("A", "1")] and "{order.Amount} has no value" in first.message
    (folder / "10.txt").write_text("Payee: B\nAmount: 2")
    (folder / "2.txt").unlink()
    assert rig.run(loop, resume=first.run_id).success and ledger.booked == [("A", "1"), ("B", "2")]


def test_a_document_that_was_archived_is_still_known_to_a_resume(rig):
    (order := rig.folder / "order.txt").write_text("Payee: A")
    text = job("{load: order.txt, as: order}", STOP, '{type: "{order.payee}", into: Payee}', BOOK)
    first = rig.run(text)
    order.rename(rig.folder / "go")
    assert rig.run(text, resume=first.run_id).success and payees(rig) == "A"


def test_rows_in_a_variable(rig):
    table(rig, "AB")
    loop = f"{{for_each: {{rows: found}}, steps: {job(ENTER, BOOK)}}}"
    outcome = rig.run(job("{load: rows.csv, as: found}", loop, '{write: "out/{today}.xlsx", rows: found}'))
    (written,) = (rig.folder / "out").glob("2???-??-??.xlsx")
    assert outcome.success and payees(rig) == "AB"
    assert read_rows(written) == read_rows(rig.folder / "rows.csv")


@pytest.mark.parametrize("check", ["{wait: {test: x == 1}}", "{wait: {not: {test: x == 0}}}"])
def test_a_variable_never_vouches_for_an_input(rig, check):
    outcome = rig.run(job("{let: {x: 0}}", "{click: Book}", "{let: {x: 1}}", check))
    assert ending(outcome) == "unverified no_expectation"


def test_a_false_test_is_not_waited_for(rig):
    began = rig.loop.time()
    outcome = rig.run("{checkpoint: {test: x == 2}, timeout: 1h}", variables={"x": "1"})
    assert (ending(outcome), outcome.message) == (
        "failed expectation_not_met",
        '`x == 2` is false: x is "1".',
    )
    assert rig.loop.time() - began < 3600 and "timeout" not in outcome.suggestion


def test_a_test_that_cannot_be_worked_out_decides_nothing(rig):
    outcome = rig.run(f"{{if: {{test: x > 1}}, then: [{BOOK}], else: [{BOOK}]}}", variables={"x": "n/a"})
    assert (ending(outcome), rig.sent) == (
        "refused condition_unknown",
        [],
    ) and "not a number" in outcome.message


def test_bad_rows_are_passed_over_and_only_the_harmless_are_tried_again(rig, ledger):
    table(rig, "ABCD")
    troubled(rig, declined="B", silent="C")
    tidy = 'on_failure: [{write: tidied.csv, row: {who: "{row.payee}"}}]'
    keys = f"on_row_failure: continue, results: results.csv, {tidy}"
    loop = rows(
        ENTER,
        BOOK,
        "{read: {regex: '(Book)ed'}, as: said}",
        "{let: {sum: sum + number(row.amount)}}",
        keys=keys,
    )
    text = job("{let: {sum: 0}}", loop)
    first = rig.run(text)
    assert (first.status, payees(rig), first.variables["sum"]) == ("unverified", "ACD", "5")
    assert column(rig, "status") == ["verified", "failed", "unverified", "verified"]
    assert column(rig, "said") == ["Book", "", "", "Book"] and "Declined" in column(rig, "reason")[1]
    troubled(rig)
    second = rig.run(text, resume=first.run_id)
    assert (ending(second), payees(rig), second.variables["sum"]) == ("unverified row_in_doubt", "ACDB", "7")
    assert column(rig, "status") == ["verified", "verified", "unverified", "verified"]
    assert column(rig, "said") == ["Book", "Book", "", "Book"]
    assert column(rig, "who", "tidied.csv") == ["B", "C"]
    stopping = job("{let: {sum: 0}}", loop.replace("continue", "stop"))
    assert not rig.run(stopping, resume=first.run_id).success and payees(rig) == "ACDB"
    (rig.folder / "rows.csv").write_text("payee,amount\nA,1\nB,2\nD,4\n")
    assert rig.run(text, resume=first.run_id).status.good and payees(rig) == "ACDB"


@pytest.mark.parametrize(
    ("edited", "steps"),
    [
        ("payee,amount\nA,1\nA,1", [ENTER, BOOK]),
        ("payee,amount,note\nA,1,x\nA,1,y", [ENTER, BOOK]),
        ("payee,amount\nA,1\nA,1", ["{wait: Payee}", ENTER, BOOK]),
    ],
)
def test_a_row_in_doubt_is_known_among_twins_and_after_edits(rig, ledger, edited, steps):
    (rig.folder / "rows.csv").write_text("payee,amount\nA,1\nA,1")
    troubled(rig, silent="A")
    rig.when(lambda: ledger.booked, lambda: troubled(rig))
    first = rig.run(rows(ENTER, BOOK))
    (rig.folder / "rows.csv").write_text(edited)
    assert (
        ending(rig.run(rows(*steps), resume=first.run_id)) == "unverified row_in_doubt"
        and payees(rig) == "AA"
    )


def test_a_click_that_a_time_limit_cut_short_is_in_doubt(rig):
    table(rig, "A")
    troubled(rig, silent="A")
    text = f"{{window: Ledger, max_time: 5s, steps: [{rows(ENTER, BOOK.replace('1s', '9s'))}]}}"
    first = rig.run(text)
    assert ending(first) == "failed time_limit"
    assert (ending(rig.run(text, resume=first.run_id)), payees(rig)) == ("unverified row_in_doubt", "A")


@pytest.mark.parametrize("step", ['{archive: in, to: "{row.town}"}', "{let: {x: \"f'{row.town * 2}'\"}}"])
def test_a_missing_column_is_refused_wherever_it_is_named(rig, step):
    table(rig, "A")
    assert 'no column "town"' in rig.run(rows(ENTER, step)).message and rig.sent == []


def test_a_half_done_row_does_not_go_on_from_another_rows_screen(rig):
    table(rig, "AB")
    (rig.folder / "B").write_text("x")
    first = rig.run(text := rows(ENTER, BOOK, '{wait: {file: "{row.payee}"}, timeout: 1s}'))
    (rig.folder / "A").write_text("x")
    assert ending(rig.run(text, resume=first.run_id)) == "failed row_half_done" and payees(rig) == "AB"


def test_the_next_row_does_not_vouch_for_a_bad_one(rig):
    table(rig, "AB")
    last = f"{{if: {{test: row.payee == 'A'}}, then: [{{click: Book}}], else: [{BOOK}]}}"
    outcome = rig.run(rows(ENTER, last))
    assert (outcome.assumed, column(rig, "status")) == ((), ["unverified", "verified"])


def test_a_bad_rows_late_answer_does_not_prove_the_next(rig, ledger):
    table(rig, "AB")
    ledger.answers()
    rig.when(lambda: ledger.book.clicks == 2, lambda: rig.later(0.7, lambda: ledger.status.show("Booked")))
    rig.run(rows(ENTER, BOOK.replace("1s", "2s")))
    assert column(rig, "status") == ["unverified", "unverified"]


def test_a_loop_stops_if_it_cannot_tidy_up(rig):
    table(rig, "AB")
    troubled(rig, declined="A")
    outcome = rig.run(
        rows(ENTER, BOOK, keys=f"on_row_failure: continue, results: results.csv, on_failure: [{STOP}]")
    )
    assert (ending(outcome), payees(rig)) == ("failed recovery_failed", "")
    assert column(rig, "status") == ["failed", "not_run"]


def test_what_followed_the_loop_is_not_taken_as_done_for_a_row_that_is_tried_again(rig, ledger):
    table(rig, "AB")
    troubled(rig, declined="A")
    save = ledger.window.button("Save", 300, 180, lambda: ledger.status.show("Saved"))
    first = rig.run(text := job(rows(ENTER, BOOK), "{click: Save, expect: Saved}"))
    assert (first.status, save.clicks) == ("failed", 1)
    troubled(rig)
    assert ending(rig.run(text, resume=first.run_id)) == "refused resume_unclear"
    again = text.replace("Saved}", "Saved, repeatable: true}")
    assert rig.run(again, resume=first.run_id).success and (payees(rig), save.clicks) == ("BA", 2)


def test_rows_that_differ_only_through_let_are_told_apart(rig):
    (rig.folder / "rows.csv").write_text("payee,amount\na,1\nb,2")
    (rig.folder / "a").write_text("x")
    wait, enter = '{wait: {file: "{who}"}, timeout: 1s}', '{type: "{who}", into: Payee}'
    first = rig.run(text := rows("{let: {who: row.payee}}", wait, enter, BOOK, keys="as: row"))
    (rig.folder / "rows.csv").write_text("payee,amount,note\nb,2,x\na,1,y")
    (rig.folder / "b").write_text("x")
    assert rig.run(text, resume=first.run_id).success and payees(rig) == "ab"


def test_while_ends_with_its_condition_or_fails_at_its_limit(rig, ledger):
    rig.when(lambda: len(ledger.booked) == 3, lambda: ledger.window.label("Full", 300, 300))
    text = f'{{while: {{not: Full}}, as: n, limit: 2, steps: [{{type: "{{n}}", into: Payee}}, {BOOK}]}}'
    first = rig.run(job(text))
    assert (ending(first), payees(rig)) == ("failed limit_reached", "12")
    assert rig.run(job(text.replace("2", "9")), resume=first.run_id).success and payees(rig) == "123"


def test_a_while_that_ended_stays_ended(rig, ledger):
    more = ledger.window.label("More", 300, 300)
    rig.when(lambda: ledger.booked, more.hide)
    first = rig.run(text := job(f"{{while: More, steps: [{{type: A, into: Payee}}, {BOOK}]}}", STOP))
    more.show("More")
    (rig.folder / "go").write_text("now")
    assert rig.run(text, resume=first.run_id).success and payees(rig) == "A"


@pytest.mark.parametrize(("silent", "ended"), [("", "verified"), ("A", "unverified row_in_doubt")])
def test_a_turn_that_changed_its_own_condition_is_not_dropped(rig, ledger, silent, ended):
    troubled(rig, silent=silent)
    steps = job("{type: A, into: Payee}", BOOK if silent else f"{STOP}, {BOOK}")
    first = rig.run(text := job(f"{{while: Ready, steps: {steps}}}"))
    (rig.folder / "go").write_text("now")
    assert (ending(rig.run(text, resume=first.run_id)), payees(rig)) == (ended, "A")


def killed_everywhere(tmp_path, text, arrange=lambda rig: None):
    """Kill the run before each of its writes to the journal in turn, and give the rig and the run's id."""
    for moment in count():
        (folder := tmp_path / str(moment)).mkdir()
        with closing(Rig(folder)) as rig:
            arrange(rig)
            files = {}

            def die(name, rig=rig, files=files, moment=moment):
                if name == "journal" and len(rig.log.records) == moment:
                    files.setdefault("then", {path: path.read_bytes() for path in rig.folder.iterdir()})
                    raise asyncio.CancelledError

            rig.ports.on_call = die
            outcome = rig.run(text)
            if not files:
                assert moment > 5 and outcome.success
                return
            rig.ports.on_call = lambda name: None
            for path, content in files["then"].items():
                path.write_bytes(content)
            steps = {(each.result.path, each.result.turn): each.result for each in rig.log.records}
            rig.log.outcomes[outcome.run_id] = replace(outcome, steps=tuple(steps.values()), variables={})
            print(f"killed before record {moment}")
            yield rig, outcome.run_id


def test_counting_and_writing_come_out_the_same_after_any_kill(tmp_path):
    body = job("{let: {n: n + 1}}", "{write: log.csv, row: {n: same}}", '{write: log.csv, row: {n: "{n}"}}')
    text = job(
        "{let: {n: 0}}", f"{{while: {{test: n < 2}}, steps: {body}}}", '{write: log.csv, row: {n: "end {n}"}}'
    )
    for rig, run_id in killed_everywhere(tmp_path, text):
        for _ in range(2):
            assert rig.run(text, resume=run_id).status.good
            assert column(rig, "n", "log.csv") == ["same", "1", "same", "2", "end 2"]


def test_no_row_is_booked_twice_and_the_results_are_true_after_any_kill(tmp_path):
    text = job(rows(ENTER, BOOK, '{write: log.csv, row: {who: "{row.payee}"}}'))
    for rig, run_id in killed_everywhere(tmp_path, text, lambda rig: table(rig, "AB")):
        for payee, status in zip("AB", column(rig, "status"), strict=True):
            assert status == "unverified" or (payee in payees(rig)) == (status == "verified")
        outcome = rig.run(text, resume=run_id)
        statuses = column(rig, "status")
        assert payees(rig) == "AB" and outcome.status.good == (statuses == ["verified"] * 2)
        assert outcome.status.good or outcome.reason == "row_in_doubt"
        done = [payee for payee, status in zip("AB", statuses, strict=True) if status == "verified"]
        assert column(rig, "who", "log.csv") == done


def test_input_in_doubt_that_is_sent_again_is_named(rig):
    table(rig, "A")
    troubled(rig, silent="A")
    first = rig.run(text := rows(ENTER, BOOK, keys="as: row"))
    troubled(rig)
    assert 'click "Book" in row 1' in rig.run(text, resume=first.run_id).caveats[0]


def test_a_dry_run_writes_nothing(rig):
    table(rig, "A")
    loop = "{while: {test: 1 == 1}, steps: [{write: log.csv, row: {a: b}}]}"
    assert ending(rig.run(job(rows(ENTER, BOOK), loop), dry_run=True)) == "skipped dry_run"
    assert [path.name for path in rig.folder.glob("*.csv")] == ["rows.csv"]


@pytest.mark.parametrize(
    ("results", "reason"),
    [
        ("rows.csv", "bad_input"),
        ("a.txt", "bad_input"),
        ("../a.csv", "guarded"),
        ("open.xlsx", "file_in_use"),
    ],
)
def test_results_that_cannot_be_written_are_refused_before_any_row(rig, results, reason):
    table(rig, "A")
    (rig.folder / "~$open.xlsx").touch()
    rig.configure("guards: {folders: [.]}")
    assert (ending(rig.run(rows(ENTER, BOOK, keys=f"results: {results}"))), rig.sent) == (
        f"refused {reason}",
        [],
    )


def test_a_part_of_a_job(rig):
    def pay(payee):
        return f'{{type: "{payee}", into: Payee}}', BOOK

    text = job("{let: {who: \"'B'\"}}", *pay("A"), *pay("{who}"), *pay("C"))
    assert "--set who=" in rig.run(text, first=4).suggestion
    assert ending(rig.run(text, first=4, last=9)) == "refused bad_input"
    part = rig.run(text, first=4, last=5, variables={"who": "X"})
    assert (part.success, part.part, payees(rig)) == (True, "steps 4 to 5 of 7", "X")
    assert ending(rig.run(text, resume=part.run_id, variables={"who": "X"})) == "refused resume_unclear"
    assert rig.run(text, resume=part.run_id, first=4, variables={"who": "X"}).success and payees(rig) == "XC"


def test_a_file_that_another_program_is_appending_to_is_not_replaced(rig):
    with (rig.folder / "log.csv").open("a"):
        assert ending(rig.run("{write: log.csv, row: {a: b}}")) == "refused file_in_use"
