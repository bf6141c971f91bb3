"""Each verb and each condition, once."""

import pytest

from tests.scripted import ending, on_every_desktop, with_and_without_tree
from tests.scripted.programs import dialog
from truehand.model.geometry import Rect
from truehand.model.screen import WindowKind


@pytest.mark.parametrize(
    ("step", "sent"),
    [
        ("double_click: Book", [("click", "left", ())] * 2),
        ("right_click: Book", [("click", "right", ())]),
        ("{click: Book, modifiers: ctrl+shift}", [("click", "left", ("ctrl", "shift"))]),
        ("{click: Book, invoke: true}", [("invoke", "Book", ())]),
        ("{click: Book, pace: human}", [("click", "left", ())]),
        ("press: [Ctrl+S, esc]", [("chord", "ctrl+s", ()), ("chord", "escape", ())]),
        ("{scroll: down, amount: 2}", [("wheel", "down", ())] * 2),
        ("{drag: Payee, to: Book}", [("down", "left", ()), ("up", "left", ())]),
    ],
)
def test_input_is_sent_as_written_and_is_no_success(rig, step, sent):
    assert ending(rig.run(step)) == "unverified no_expectation"
    assert [(each.kind, each.what, each.holding) for each in rig.sent] == sent


def test_a_drag_ends_on_its_target_or_else_where_it_began(rig, ledger):
    rig.run("{drag: Ready, to: Book}")
    assert [each.at for each in rig.sent] == [ledger.status.rect.center, ledger.book.rect.center]
    rig.when(lambda: rig.ports.held, lambda: dialog(rig.screen, "Hello"))
    rig.run("{drag: Ready, to: Book}")
    assert rig.sent[-1].at == ledger.status.rect.center


def test_hover_may_expect_a_tooltip(rig, ledger):
    def tip():
        rig.screen.open("", Rect(130, 250, 150, 24), "Ledger", kind=WindowKind.TOOLTIP).label(
            "Books it", 5, 5
        )

    ledger.book.on_hover = lambda over: over and rig.later(0.5, tip)
    assert (rig.run("{hover: Book, expect: Books it}").status, rig.sent) == ("verified", [])


@pytest.mark.parametrize(("row", "expected"), [(9, "verified"), (99, "failed not_found")])
def test_scroll_until(rig, ledger, row, expected):
    rows, top = [ledger.window.label(f"Row {n}", 400, 200 + 20 * n) for n in range(3)], [0]

    def scroll(down):
        top[0] = min(12, top[0] + down)
        for n, label in enumerate(rows, top[0]):
            label.show(f"{'Row' if n == row else 'Line'[n % 2 :]} {n}")

    ledger.window.on_scroll = scroll
    assert ending(rig.run(f"{{scroll: down, until: Row {row}}}")) == expected


@on_every_desktop
def test_type_into_replaces_the_value(rig, ledger):
    ledger.payee.set("Old name")
    assert (rig.run("{type: Größe 中, into: Payee}").status, ledger.payee.value) == ("verified", "Größe 中")


@on_every_desktop
def test_type_at_the_caret_adds_to_it(rig, ledger):
    ledger.payee.set("Dear ")
    ledger.payee.activate()
    assert (rig.run("type: Ada").status, ledger.payee.value) == ("verified", "Dear Ada")


def test_old_text_before_the_caret_does_not_stand_in_for_a_lost_key(rig, ledger):
    ledger.payee.set("1")
    ledger.payee.activate()
    ledger.payee.accepts = lambda text: text.replace("11", "1")
    assert (rig.run("type: 100").status, ledger.payee.value) == ("unverified", "100")


def test_typing_over_a_selection_that_it_begins_with(rig, ledger):
    ledger.payee.set("report")
    ledger.payee.activate()
    ledger.payee.anchor = 0
    assert (rig.run("type: report 2").status, ledger.payee.value) == ("verified", "report 2")


@with_and_without_tree
@pytest.mark.parametrize("step", ["{type: Ada B, into: Payee}", "type: Ada B", "fill: {Payee: Ada B}"])
@pytest.mark.parametrize("accepts", [str.upper, lambda text: text[:4]], ids=["recased", "cut"])
def test_typed_values_compare_exactly(rig, ledger, step, accepts):
    ledger.payee.accepts = accepts
    ledger.payee.activate()
    assert ending(rig.run(step)) == "failed read_back_differs"


@with_and_without_tree
def test_a_masked_field_is_left_to_a_later_expectation(rig, ledger):
    ledger.payee.masked = True
    assert ending(rig.run("{type: hunter, into: Payee}")) == "unverified no_expectation"
    assert rig.run("[{type: hunter, into: Payee}, {click: Book, expect: Booked}]").success


def test_text_that_cannot_be_typed_is_refused_before_the_first_key(rig):
    for step in ("{type: '{bell}', into: Payee}", "fill: {Payee: Ada, Amount: '{bell}'}"):
        assert (ending(rig.run(step, variables={"bell": "\a"})), rig.sent) == ("refused cannot_type", [])


def test_keys_never_go_to_a_field_that_was_not_meant(rig, ledger):
    ledger.amount.set("12")
    ledger.payee.on_click = lambda: setattr(ledger.window, "focus", ledger.amount)
    assert not rig.run("{type: Ada, into: Payee}").success
    assert ledger.amount.value == "12"


def test_typing_stops_when_the_focus_jumps_to_another_field(rig, ledger):
    rig.when(lambda: ledger.payee.value == "Ad", ledger.amount.activate)
    assert rig.run("{type: Ada Byron, into: Payee}").success
    assert len(ledger.amount.value) <= 1


@pytest.mark.parametrize("step", ["{type: '', into: Payee}", "{check: Urgent, to: false}", "focus: Ledger"])
def test_a_self_check_may_find_its_state_already_right(rig, step):
    outcome = rig.run(step)
    assert (outcome.status, outcome.steps[0].already, rig.sent) == ("verified", True, [])


@with_and_without_tree
def test_check_clicks_once_and_reads_back(rig, ledger):
    assert rig.run("[{check: Urgent}, {check: Urgent}]").success and ledger.urgent.clicks == 1
    ledger.urgent.on_click = lambda: rig.later(0.1, lambda: setattr(ledger.urgent, "checked", True))
    assert (ending(rig.run("{check: Urgent, to: false}")), ledger.urgent.clicks) == (
        "failed read_back_differs",
        2,
    )


@with_and_without_tree
def test_select_chooses_from_a_list(rig, ledger):
    def drop_down():
        menu = rig.screen.open("", Rect(140, 310, 240, 80), "Ledger", kind=WindowKind.MENU)
        for index, name in enumerate(("EUR", "USD")):
            menu.button(name, 5, 5 + 35 * index, lambda name=name: (currency.set(name), menu.close()))

    currency = ledger.window.field("Currency", 30, 240, "combobox", value="EUR", on_click=drop_down)
    assert (rig.run("{select: USD, from: Currency}").status, currency.value) == ("verified", "USD")


def test_select_closes_a_list_that_lacks_the_option(rig, ledger):
    def drop_down():
        menu = rig.screen.open("", Rect(140, 310, 240, 80), "Ledger", kind=WindowKind.MENU)
        menu.button("EUR", 5, 5)
        ledger.window.keys["escape"] = menu.close

    ledger.window.field("Currency", 30, 240, "combobox", value="EUR", on_click=drop_down)
    assert not rig.run("{select: USD, from: Currency}").success
    assert rig.screen.stack == (ledger.window,)


@pytest.mark.parametrize("rig", ["eyes"], indirect=True)
def test_a_form_is_not_sent_with_a_value_that_could_not_be_read_back(rig, ledger):
    outcome = rig.run(f"""
        - {{type: {"overflowing " * 8}, into: Payee}}
        - {{click: Book, expect: Booked}}""")
    assert (outcome.status, outcome.reason, ledger.booked) == ("unverified", "read_back_unknown", [])


@with_and_without_tree
def test_fill_takes_its_pairs_from_a_file(rig, ledger):
    (rig.folder / "form.txt").write_text("Payee: Ada\nAmount: 12\nUrgent: yes\n")
    assert rig.run("fill: form.txt").success
    assert (ledger.payee.value, ledger.amount.value, ledger.urgent.checked) == ("Ada", "12", True)


@with_and_without_tree
def test_fill_notices_a_field_that_a_later_one_spoiled(rig, ledger):
    ledger.amount.on_click = lambda: ledger.payee.set("")
    assert ending(rig.run("fill: {Payee: Ada, Amount: 12}")) == "failed read_back_differs"


@with_and_without_tree
def test_read_stores_text(rig, ledger):
    ledger.payee.set("Ada")
    ledger.status.show("Receipt R-17")
    outcome = rig.run(
        r"[{read: Payee, as: who}, {read: {regex: 'R-(\d+)'}, as: n}, {type: '{who}{n}', into: Amount}]"
    )
    assert (outcome.variables, ledger.amount.value) == ({"who": "Ada", "n": "17"}, "Ada17")


def test_launch_opens_a_program_once(rig):
    rig.later(1, lambda: rig.screen.open("Untitled", Rect(300, 200, 300, 200), "true"))
    first, second = rig.run("{steps: [{launch: 'true'}]}"), rig.run("{steps: [{launch: 'true'}]}")
    assert [(each.status, each.steps[0].already) for each in (first, second)] == [
        ("verified", False),
        ("verified", True),
    ]
    assert rig.run("launch: no-such-program").status == "refused"


@pytest.mark.parametrize(
    ("twin", "opens", "ended"),
    [
        (True, True, "verified"),
        (True, False, "failed program_failed"),
        (False, True, "failed program_failed"),
    ],
)
def test_only_a_program_that_hands_over_to_its_twin_may_end_with_an_error_code(rig, twin, opens, ended):
    """As Windows' Explorer does, whose twin is the taskbar."""
    if twin:
        rig.screen.open("", Rect(0, 0, 600, 30), "false", kind=WindowKind.DOCK)
    if opens:
        rig.later(15, lambda: rig.screen.open("Documents", Rect(300, 200, 300, 200), "false"))
    assert ending(rig.run("launch: 'false'")) == ended


def test_focus_and_close(rig, ledger):
    mail = rig.screen.open("Mail", Rect(300, 200, 300, 200), closable=False)
    assert rig.run("focus: Ledger").success and rig.screen.focused is ledger.window
    assert rig.run("close: Mail").status == "unverified"
    mail.closable = True
    assert rig.run("close: Mail").success and not mail.is_open


def test_command_has_no_shell_and_its_exit_code_proves_nothing(rig):
    outcome = rig.run("{command: [echo, '$HOME; ls'], as: said, timeout: 1m}")
    assert (ending(outcome), outcome.variables) == ("unverified no_expectation", {"said": "$HOME; ls"})
    assert ending(rig.run("command: ['false']")) == "failed exit_code"
    assert rig.run("{command: [mkdir, made], expect: {command: [test, -d, made]}}").success


def test_publish_puts_a_message_on_the_bus(rig):
    rig.run("{publish: done, data: {who: '{who}'}}", variables={"who": "Ada"})
    assert rig.data("message") == [{"who": "Ada"}]


@pytest.mark.parametrize(
    ("condition", "holds"),
    [
        ("'READY:'", True),
        ("Read", False),
        ("{contains: read}", True),
        ("{regex: '^R.*y$'}", True),
        ("{window: ledg}", True),
        ("{window: Mail}", False),
        ("{element: {role: button, name: Book}, enabled: true}", True),
        ("{element: Urgent, checked: true}", False),
        ("{field: Payee, value: Ada}", True),
        ("{field: Payee, value: ada}", False),
        ("{process: no-such-program}", False),
        ("{file: nothing.txt}", False),
        ("{any: [Nope, Ready]}", True),
        ("{all: [Nope, Ready]}", False),
        ("{not: Nope}", True),
        ("{gone: Ready}", False),
    ],
)
def test_conditions(rig, ledger, condition, holds):
    ledger.payee.set("Ada")
    outcome = rig.run(f"{{publish: x, skip_if: {condition}}}")
    assert ending(outcome) == ("skipped skip_if" if holds else "verified")


@pytest.mark.parametrize(
    ("writes", "status"),
    [
        ([], "unverified"),
        ([""], "unverified"),
        (["x" * n for n in range(1, 60)], "unverified"),
        (["new"], "verified"),
    ],
    ids=["old", "empty", "growing", "written"],
)
def test_an_expected_file_is_new_not_empty_and_complete(rig, ledger, writes, status):
    path = rig.folder / "out.txt"
    path.write_text("old text")
    ledger.book.on_click = lambda: [
        rig.later(n / 10, lambda t=t: path.write_text(t)) for n, t in enumerate(writes)
    ]
    assert rig.run("{click: Book, expect: {file: out.txt}, timeout: 2s}").status == status
