"""What the engine decides for the doors: an agent's limits, `verify`, and fruitless repeats."""

import os
from contextlib import closing
from pathlib import Path

import pytest

from tests.scripted import ending, on_every_desktop
from tests.scripted.rig import Rig
from truehand.engine.spec.settings import Job
from truehand.formats.yaml import parse_yaml
from truehand.model.geometry import Rect
from truehand.model.records import RunRequest
from truehand.policies.agent_access import allows_program

DESKTOPS = {"tree": {}, "pixels": {"tree": False}, "bare": {"windows": False, "selection": False}}


@pytest.fixture
def rig(request, tmp_path):
    with closing(Rig(tmp_path, **DESKTOPS[getattr(request, "param", "tree")])) as opened:
        opened.configure()
        yield opened


def ask(rig, steps: str, trigger="mcp", **request):
    job = Job.model_validate({"steps": parse_yaml(f"[{steps}]", "test")}, context={"base_dir": rig.folder})
    return rig.finish(rig.engine.run(RunRequest(job="adhoc", trigger=trigger, **request), job))


def verify(rig, action, condition: str):
    return ending(ask(rig, f"{{verify: {condition}, timeout: 2s}}", parent=action.run_id))


FORBIDDEN = [
    "{click: Book, approved: true}",
    "{command: [touch, made]}",
    "{launch: [touch, made]}",
    "{click: Book, expect: {any: [Booked, {not: {command: [touch, made]}}]}}",
    "{click: Book, skip_if: {command: [touch, made]}}",
    "{type: {secret: HOME}, into: Payee}",
    "{fill: {Payee: {secret: HOME}}}",
    "{fill: ~/.netrc}",
    "{fill: link}",
    "{wait: {file: '/pro*/self/environ', contains: a}}",
    "{wait: {file: truehand.yaml}}",
    "{for_each: {csv: ~/.netrc}, steps: [{click: Book}]}",
    "{for_each: {table: link}, steps: [{click: Book}]}",
    "{for_each: {files: ~/.ssh/*}, steps: [{click: Book}]}",
    "{for_each: [a], results: ~/.config/a.csv, steps: [{click: Book}]}",
    "{load: link, as: a}",
    "{write: beside-the-configuration.csv, row: {a: b}}",
    "{write: ~/.config/a.json, row: {a: b}}",
    "{click: {image: ~/.netrc}}",
    "{archive: ~/.ssh, to: out}",
    "{archive: .., to: out, recursive: true}",
    "{get_clipboard: a}",
    "{wait: {clipboard: a}}",
    "{job: main}",
    "{publish: lights/off}",
]
NESTINGS = [
    "%s",
    "{click: Book, on_failure: [%s]}",
    "{click: Book}, {if: Absent, then: [{wait: Ready}], else: [{for_each: [a], steps: [%s]}]}",
]


@pytest.fixture
def private(rig):
    (netrc := Path.home() / ".netrc").write_text("Payee: hunter2\n")
    (rig.folder / "link").symlink_to(netrc)


@pytest.mark.usefixtures("private")
@pytest.mark.parametrize("trigger", ["mcp", "http"])
def test_what_is_not_allowed_is_refused_before_any_input_wherever_it_stands(rig, trigger):
    for steps in (nesting % step for step in FORBIDDEN for nesting in NESTINGS):
        assert ending(ask(rig, steps, trigger)) == "refused not_allowed", steps
    assert not rig.sent and not (rig.folder / "made").exists()


@pytest.mark.usefixtures("private")
@pytest.mark.parametrize(
    "steps",
    [
        "{for_each: [touch], steps: [{command: ['{item}', made]}]}",
        "{for_each: [touch], steps: [{click: Book}, {wait: {command: ['{item}', made]}}]}",
        "{for_each: [.netrc], steps: [{fill: '~/{item}'}]}",
    ],
)
def test_variables_are_no_way_round(rig, steps):
    assert ending(ask(rig, steps)) == "refused not_allowed"
    assert not rig.sent and not (rig.folder / "made").exists()


def test_what_the_configuration_allows_is_done_and_python_needs_no_leave(rig, monkeypatch):
    monkeypatch.setenv("TRUEHAND_SECRET_PIN", "4711")
    (rig.folder / "forms").mkdir()
    for path in ("forms/a.txt", "b.txt"):
        (rig.folder / path).write_text("Payee: Northwind\n")
    rig.configure("guards: {agents: {secrets: pin, folders: forms, steps: publish}}")
    assert (
        ending(ask(rig, "{fill: forms/a.txt}, {type: {secret: pin}, into: Amount}, {publish: a}"))
        == "verified"
    )
    assert (rig.ledger.payee.value, rig.ledger.amount.value) == ("Northwind", "4711")
    assert ending(ask(rig, "{fill: forms/../b.txt}")) == "refused not_allowed"
    assert (
        ending(ask(rig, "{fill: b.txt}, {click: Book, expect: Booked, approved: true}", "api")) == "verified"
    )


def test_a_configured_job_is_the_users_own_until_an_agents_variable_steers_it(rig):
    (rig.folder / ".own.txt").write_text("Payee: Northwind\n")
    job = "{steps: [{fill: '{form}'}, {type: '{sum}', into: Amount}], variables: {form: .own.txt, sum: 1}}"
    rig.configure("guards: {agents: {folders: forms}}")
    assert ending(rig.run(job, trigger="mcp", variables={"sum": "2"})) == "verified"
    assert ending(rig.run(job, trigger="mcp", variables={"form": "other.txt"})) == "refused not_allowed"
    rig.configure("guards: {agents: {jobs: []}}")
    assert ending(rig.run(job, trigger="mcp")) == "refused not_allowed"


@pytest.mark.parametrize(
    ("words", "allowed"),
    [
        ("editor", True),
        ("editor notes/a.txt", True),
        ("viewer a.pdf", True),
        ("./editor", False),
        ("editor notes/../.ssh/id", False),
        ("editor notes/a.txt b", False),
        ("viewer --exec=sh", False),
        ("viewer", False),
    ],
)
def test_programs_are_allowed_word_for_word(words, allowed):
    assert allows_program([["editor"], ["editor", "notes/*"], ["viewer", "*"]], words.split()) == allowed


@on_every_desktop
def test_verify_settles_an_action_against_the_screen_from_before_it(rig):
    action = ask(rig, "{click: Book}")
    rig.wait(3)
    assert verify(rig, action, "Payee") == "unverified already_true"
    assert verify(rig, action, "Printed") == "unverified expectation_not_met"
    assert verify(rig, action, "{changed: true}") == "unverified expectation_not_proven"
    assert verify(rig, action, "{process: sh}") == "unverified expectation_unknown"
    assert verify(rig, action, "{all: [Booked, {gone: Ready}]}") == "verified"
    assert rig.ledger.book.clicks == 1


def test_verify_settles_a_slow_program_but_not_what_was_settled_or_forgotten(rig):
    rig.ledger.delay = 4
    action = ask(rig, "{click: Book, expect: Booked, timeout: 1s}")
    rig.wait(5)
    assert verify(rig, action, "Booked") == "verified"
    assert verify(rig, ask(rig, "{check: Urgent}"), "Booked") == "refused nothing_to_verify"
    for number in range(8):
        ask(rig, f"{{press: f{number + 1}}}")
    assert verify(rig, action, "Booked") == "unverified no_baseline"


def test_verify_does_not_credit_a_dead_click_with_a_later_ones_work(rig):
    rig.ledger.window.button("Print", 200, 180)
    dead = ask(rig, "{click: Print}")
    ask(rig, "{click: Book}", "api")
    assert verify(rig, dead, "Booked") == "unverified overtaken"


def test_verify_takes_no_evidence_from_another_program_or_from_a_flash(rig):
    rig.ledger.answers((2, "Booked"), (2.1, "Ready"))
    action = ask(rig, "{click: Book}")
    rig.screen.open("Chat", Rect(500, 250, 200, 100)).label("Booked", 20, 20)
    assert verify(rig, action, "Booked").startswith("unverified")


def test_verify_says_when_the_rest_of_a_batch_was_not_done(rig):
    rig.ledger.delay = 4
    batch = ask(rig, "{click: Book, expect: Booked, timeout: 1s}, {check: Urgent}")
    settled = ask(rig, "{verify: Booked}", parent=batch.run_id)
    assert settled.success and "later steps were not done" in settled.message


def test_verify_keeps_the_actions_fail_if(rig):
    rig.ledger.answers((3, "Booked with error"))
    action = ask(rig, "{click: Book, fail_if: {contains: error}}")
    rig.wait(4)
    assert verify(rig, action, "{contains: Booked}") == "failed fail_if"


def test_verify_takes_only_a_file_written_since(rig):
    (old := rig.folder / "old.txt").write_text("old")
    os.utime(old, (1, 1))
    action = ask(rig, "{click: Book}")
    (rig.folder / "new.txt").write_text("new")
    assert verify(rig, action, "{file: old.txt}") == "unverified expectation_not_met"
    assert verify(rig, action, "{file: new.txt}") == "verified"


@pytest.mark.parametrize("step", ["{click: Book}", "{click: Book, expect: Booked, timeout: %ds}"])
def test_the_third_fruitless_try_is_refused_until_something_else_is_done(rig, step):
    rig.ledger.answers()
    tries = [ask(rig, step.replace("%d", str(seconds))) for seconds in (1, 2, 3)]
    assert [each.status for each in tries] == ["unverified", "unverified", "refused"]
    assert (tries[2].reason, rig.ledger.book.clicks) == ("repeated_without_effect", 2)
    ask(rig, "{check: Urgent}")
    assert ask(rig, step.replace("%d", "1")).input_sent


def test_paging_is_not_fruitless_and_a_script_may_repeat_what_it_likes(rig):
    rig.ledger.book.on_click = lambda: rig.ledger.status.show(f"Page {rig.ledger.book.clicks}")
    assert all(ask(rig, "{click: Book}").input_sent for _ in range(4))
    rig.ledger.answers()
    assert all(ask(rig, "{click: Book}", "api").input_sent for _ in range(4))


@pytest.mark.usefixtures("private")
@pytest.mark.parametrize(
    "step",
    [
        '{load: "{x}", as: a}',
        '{write: "{x}/../.a.csv", row: {a: b}}',
        '{let: {y: "\'none\'"}}, {while: {not: {file: "{y}"}}, steps: [{let: {y: x}}]}',
    ],
)
def test_a_path_that_is_worked_out_is_held_to_the_limits(rig, step):
    assert ask(rig, f"{{let: {{x: \"'~/.netrc'\"}}}}, {step}").reason == "not_allowed"


def test_an_agent_may_write_and_load_within_its_folders(rig):
    rig.configure("guards: {agents: {folders: [out]}}")
    outcome = ask(rig, "{write: out/a.xlsx, row: {a: x, b: y, c: z}}, {load: out/a.xlsx, as: it}")
    assert outcome.success and outcome.variables["it.b"] == "y"
    assert ending(ask(rig, "{write: other/a.xlsx, row: {a: x}}")) == "refused not_allowed"


@pytest.mark.parametrize("first", ["{approve: Book it?}", "{command: [true]}"])
def test_an_agent_cannot_begin_after_what_it_could_not_have_done(rig, first):
    outcome = rig.run(f"[{first}, {{click: Book, expect: Booked}}]", trigger="mcp", first=2)
    assert (ending(outcome), rig.sent) == ("refused not_allowed", [])
