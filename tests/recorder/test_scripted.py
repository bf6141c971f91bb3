"""The whole recorder on a scripted desktop and a virtual clock, where a hand can be as quick as it likes."""

import asyncio
from contextlib import closing
from dataclasses import replace

import pytest

from tests.scripted.clock import VirtualLoop
from tests.scripted.ports import Ports, Reader
from tests.scripted.programs import Ledger, dialog
from tests.scripted.scene import Screen
from truehand.engine.spec.settings import Guards
from truehand.model.errors import DisplayUnavailable
from truehand.model.geometry import Point, Rect
from truehand.model.screen import PersonInput, WindowKind
from truehand.recorder.session import Controls, record

ROBOT = 4242
NOTICE_GOES = {"gone": {"window": "Notice"}}


class RecordedLedger:
    def __init__(self, loop) -> None:
        self.loop, self.screen = loop, Screen()
        self.ports = Ports(self.screen)
        self.ledger = Ledger(self.screen, loop.call_later)
        self.window = self.ledger.window
        self.pause = 0.4

    def record(self, task, *, guards=None, in_terminal=False, lead_in=0.5, **ports):
        async def session():
            began, stop = asyncio.Event(), asyncio.Event()
            controls = Controls(
                stop, "ctrl+shift+f12", began.set, is_robot=ROBOT.__eq__, in_terminal=in_terminal
            )
            desktop = self.ports.desktop(**ports)
            recording = asyncio.create_task(
                record(desktop, Reader(self.ports), "job", guards or Guards(), controls)
            )
            await began.wait()
            await asyncio.sleep(lead_in)
            await task()
            stop.set()
            return await recording

        self.recording = self.loop.run_until_complete(asyncio.wait_for(session(), 600))
        return self.recording.job["steps"]

    def report(self, kind, key=None, **fields) -> None:
        self.ports._person.put_nowait(PersonInput(kind, key, time=self.loop.time(), **fields))

    async def click(self, control, button="left", **fields) -> None:
        at = control if isinstance(control, Point) else control.rect.center
        await self.ports.move(at)
        self.report("button", position=at, button=button, **fields)
        await self.ports.click(at, over=None)
        self.report("release", position=at, button=button, **fields)
        await asyncio.sleep(self.pause)

    async def type(self, text: str) -> None:
        for character in text:
            self.report("key", character.lower(), text=character)
            await self.ports.type_character(character, into=None)
            await asyncio.sleep(0.02)
        await asyncio.sleep(self.pause / 4)

    async def press(self, chord: str) -> None:
        *held, key = keys = chord.split("+")
        self.report("key", key, modifiers=frozenset(held))
        await self.ports.chord(keys, into=None)
        await asyncio.sleep(self.pause)

    def every(self, seconds: float, action) -> None:
        def again(count=1):
            action(count)
            self.loop.call_later(seconds, again, count + 1)

        again()


@pytest.fixture
def scene():
    with closing(asyncio.Runner(loop_factory=VirtualLoop)) as runner:
        yield RecordedLedger(runner.get_loop())


BOTH = pytest.mark.parametrize("tree", [True, False], ids=["tree", "pixels"])


@BOTH
@pytest.mark.parametrize("pause", [0.4, 0.03], ids=["calm", "quick"])
def test_a_form_becomes_labels_and_an_expectation(scene, tree, pause):
    ledger, scene.pause = scene.ledger, pause
    scene.window.keys["tab"] = ledger.amount.activate

    async def task():
        await scene.click(ledger.payee)
        await scene.type("Adx")
        await scene.press("backspace")
        await scene.type("a")
        await scene.press("tab")
        await scene.type("12.50")
        await scene.click(ledger.urgent)
        await scene.click(ledger.book)

    assert scene.record(task, tree=tree) == [
        {"fill": {"Payee": "Ada", "Amount": "12.50"}},
        {"check": "Urgent"},
        {"click": "Book", "expect": "Booked"},
    ]
    assert scene.recording.job["window"] == "Ledger"
    assert scene.recording.warnings == ()


def test_a_label_is_taken_from_before_the_press(scene):
    button = scene.window.button("Start", 300, 180)
    button.on_click = lambda: (setattr(button, "text", "Stop"), scene.ledger.status.show("Engine running"))
    assert scene.record(lambda: scene.click(button)) == [{"click": "Start", "expect": "Engine running"}]


@BOTH
def test_twins_are_told_apart_by_their_row(scene, tree):
    for row, name in enumerate(("Ada", "Grace", "Linus")):
        scene.window.label(name, 300, 208 + 40 * row)
        button = scene.window.button(
            "Edit", 400, 200 + 40 * row, lambda: scene.ledger.status.show("Editor open")
        )
    steps = scene.record(lambda: scene.click(button), tree=tree)
    assert steps == [{"click": {"text": "Edit", "row": "Linus"}, "expect": "Editor open"}]


@BOTH
@pytest.mark.parametrize("label, masked", [("Watchword", True), ("Password", False)])
def test_a_password_is_never_written(scene, tree, label, masked):
    field = scene.window.field(label, 30, 250, masked=masked)
    scene.ledger.answers("You gave hunter2!x")

    async def task():
        await scene.click(field)
        await scene.type("hunter2!x")
        await scene.click(scene.ledger.book)

    steps = scene.record(task, tree=tree)
    assert steps[0] == {"type": {"secret": f"job-{label.lower()}"}, "into": label}
    assert "hunter" not in repr(scene.recording)


@BOTH
def test_what_never_shows_is_taken_for_a_password(scene, tree):
    said = scene.window.label("", 300, 300)
    scene.window.keys["enter"] = lambda: (scene.ledger.status.show("Welcome"), said.show("open sesame"))

    async def task():
        await scene.type("open sesame")
        await scene.press("enter")

    steps = scene.record(task, tree=tree)
    assert steps == [{"type": {"secret": "job-password"}}, {"press": "enter", "expect": "Welcome"}]


def test_nothing_of_a_sensitive_window_is_kept(scene):
    async def task():
        await scene.click(scene.ledger.payee)
        await scene.type("Ada")
        await scene.click(scene.ledger.book)

    scene.record(task, guards=Guards(sensitive=["Ledger"]))
    assert "Ada" not in repr(scene.recording)
    assert "Booked" not in repr(scene.recording)


def test_an_input_method_gives_its_result_and_not_its_keys(scene):
    scene.ledger.payee.accepts = lambda text: text.replace("nihao ", "你好")

    async def task():
        await scene.click(scene.ledger.payee)
        await scene.type("nihao ")

    assert scene.record(task) == [{"type": "你好", "into": "Payee"}]


def test_clocks_counters_hover_hints_and_tooltips_prove_nothing(scene):
    window, book = scene.window, scene.ledger.book
    clock, news, count, hint = (window.label("", 300, y) for y in (200, 240, 280, 320))
    scene.every(1.0, lambda n: clock.show(f"Synced 10:{n:02}"))
    scene.every(0.4, lambda n: news.show(f"Tip {'abcdefghijklmnopqrstuvwxyz'[n % 26] * 5}"))
    count.show("3 entries")

    def hover(over):
        scene.loop.call_later(0.2, lambda: hint.show("Books the payment") if over else hint.hide())

    def press():
        count.show("4 entries")
        tip = scene.screen.open("", Rect(90, 260, 200, 30), "Ledger", kind=WindowKind.TOOLTIP)
        tip.label("Saved for later", 5, 5)

    book.on_hover, book.on_click = hover, press
    assert scene.record(lambda: scene.click(book), lead_in=1.0) == [{"click": "Book"}]
    assert "unverified" in scene.recording.warnings[0]


@pytest.mark.parametrize(
    "answers, proof",
    [
        (["Saving...", (1.0, "Stored away")], {"expect": "Stored away"}),
        (["Receipt 1042 booked at 10:30"], {"expect": {"contains": "booked at"}}),
        (["Receipt 1042"], {"expect": {"regex": r"Receipt\s*\S*\d\S*"}}),
        (["Saved", (0.9, "Ready")], {"expect": "Saved"}),
        ([(4.0, "保存成功")], {"expect": "保存成功", "timeout": "20s"}),
    ],
)
def test_the_expectation_will_fit_the_next_run(scene, answers, proof):
    scene.ledger.answers(*answers)
    scene.pause = 6
    assert scene.record(lambda: scene.click(scene.ledger.book)) == [{"click": "Book", **proof}]


def test_a_dialog_is_awaited_and_a_destructive_word_is_pointed_out(scene):
    scene.ledger.book.on_click = lambda: dialog(scene.screen, "Are you sure?", "Delete", parent=scene.window)

    async def task():
        await scene.click(scene.ledger.book)
        await scene.click(scene.screen.stack[0].controls[-1])

    assert scene.record(task) == [
        {"click": "Book", "expect": {"window": "Notice"}},
        {"click": "Delete"},
    ]
    assert "unverified" in scene.recording.warnings[0]
    assert "approved: true" in scene.recording.warnings[1]


@BOTH
@pytest.mark.parametrize("opener", [dialog, None], ids=["window", "in-page"])
@pytest.mark.parametrize("result", ["Entry stored", None])
def test_no_check_is_written_that_cancel_would_pass(scene, tree, opener, result):
    """The list comes back whichever button closes the form."""
    window, shown = scene.window, {}
    heading = window.label("Thanks for your entries", 400, 330)

    def close():
        for each in shown.values():
            each.hide()
        heading.show(heading.text)
        if result:
            scene.ledger.status.show(result)

    def open_form():
        heading.hide()
        pane = opener(scene.screen, "New entry", "Cancel", at=(385, 130), parent=window) if opener else window
        shown["apply"] = pane.button("Apply", 200, 110 if opener else 250, close)
        if opener:
            shown["apply"].on_click = lambda: (close(), pane.close())
        else:
            shown["cancel"] = pane.button("Cancel", 320, 250)

    async def task():
        await scene.click(scene.ledger.book)
        await scene.click(shown["apply"])

    scene.ledger.book.on_click = open_form
    assert scene.record(task, tree=tree)[-1].get("expect") in (result, {"all": [NOTICE_GOES, result]})
    assert bool(scene.recording.warnings) == (result is None)


@pytest.mark.parametrize("choices", [("Apply", "Cancel"), ("OK",)])
def test_closing_is_all_that_a_dismissal_is_meant_to_do(scene, choices):
    scene.ledger.book.on_click = lambda: dialog(
        scene.screen, "Nothing to book", *choices, parent=scene.window
    )

    async def task():
        await scene.click(scene.ledger.book)
        await scene.click(scene.screen.stack[0].controls[-1])

    assert scene.record(task)[-1] == {"click": choices[-1], "expect": NOTICE_GOES}


@BOTH
def test_a_twin_field_is_named_by_its_group(scene, tree):
    scene.window.close()
    page = scene.screen.open("Addresses", Rect(20, 40, 700, 440))
    for title, y in (("Billing", 20), ("Shipping", 200)):
        if tree:
            page.add("group", title, Rect(10, y - 10, 500, 150))
        page.label(title, 30, y)
        city = page.field("City", 30, y + 40)

    async def task():
        await scene.click(city)
        await scene.type("Bath")

    (step,) = scene.record(task, tree=tree)
    assert step["into"] == {"text": "City", "within" if tree else "below": "Shipping"}


@BOTH
def test_a_figure_in_a_table_is_named_by_its_row_and_column(scene, tree):
    scene.window.close()
    page = scene.screen.open("Accounts", Rect(20, 40, 700, 440))
    rows = [("Account", "Debit", "Credit"), ("Rent", "264.27", "10.00"), ("Fees", "5.00", "79.12")]
    cells = [
        page.label(text, 30 + 130 * x, 30 + 28 * y) for y, r in enumerate(rows) for x, text in enumerate(r)
    ]
    cells[-1].on_click = lambda: page.label("Entry opened", 30, 380)
    steps = scene.record(lambda: scene.click(cells[-1]), tree=tree)
    assert steps == [{"click": {"row": "Fees", "column": "Credit"}, "expect": "Entry opened"}]


def drag(scene, start, end, **fields):
    async def task():
        for kind, at in (("button", start), ("release", end)):
            await scene.ports.move(at)
            scene.report(kind, position=at, button="left", **fields)
            await asyncio.sleep(scene.pause)

    (step,) = scene.record(task, tree=False)
    return step


@pytest.mark.parametrize("beside", [0, 150])
def test_a_drag_is_named_only_by_what_the_pointer_was_on(scene, beside):
    """From the bare ground beside a name, it selects. From the name, it would move the file."""
    letter, folder = (
        scene.window.label(name, 300, y).rect.center for name, y in (("Letter", 250), ("Replies", 320))
    )
    step = drag(scene, Point(letter.x + beside, letter.y), folder, modifiers=frozenset({"ctrl"}))
    assert ("at" in step["drag"] if beside else step["drag"] == "Letter") and step["to"] == "Replies"
    assert any("You held ctrl" in warning for warning in scene.recording.warnings)


@pytest.mark.parametrize("taken", [True, False])
def test_the_edit_of_a_sheets_cell_is_one_step_if_the_cell_took_it(scene, taken):
    scene.window.close()
    page = scene.screen.open("Budget", Rect(20, 40, 700, 440))
    rows = [("No", *"ABCDE"), *((str(y), *(f"{x}{y}9" for x in range(1, 6))) for y in range(1, 4))]
    cells = [
        page.label(text, 20 + 90 * x, 20 + 26 * y) for y, row in enumerate(rows) for x, text in enumerate(row)
    ]
    page.keys["enter"] = lambda: cells[-1].show("900" if taken else "539")

    async def task():
        await scene.click(cells[-1])
        await scene.type("900")
        await scene.press("enter")

    first, *rest = scene.record(task, tree=False)
    assert first == ({"type": "900", "into": {"cell": "E3"}} if taken else {"click": {"cell": "E3"}})
    assert bool(rest) != taken


def test_the_ways_of_ending_and_a_daemons_input_are_left_out(scene):
    terminal = scene.screen.open("Terminal", Rect(690, 300, 70, 150))
    prompt = terminal.label("prompt", 5, 5)
    scene.screen.activate(scene.window)

    async def task():
        await scene.click(scene.ledger.urgent, sender=ROBOT)
        await scene.click(Point(300, 30))
        await scene.click(scene.ledger.book)
        await scene.press("alt+tab")
        await scene.click(prompt)
        await scene.press("ctrl+c")

    assert scene.record(task, in_terminal=True) == [{"click": "Book", "expect": "Booked"}]


def test_a_lost_display_keeps_what_was_done(scene):
    async def task():
        await scene.click(scene.ledger.book)
        scene.ports.unplug()
        await asyncio.sleep(1)

    assert scene.record(task) == [{"click": "Book", "expect": "Booked"}]
    assert "ended early" in scene.recording.warnings[0]


def test_a_reader_that_breaks_down_loses_no_action_and_no_password(scene, monkeypatch):
    async def task():
        await scene.click(scene.ledger.payee)
        await scene.type("Ada")

    monkeypatch.setattr(Reader, "read", None)
    assert scene.record(task) == [{"click": {"at": [260, 83]}}, {"type": {"secret": "job-password"}}]


def test_a_desktop_without_a_window_list_is_recorded_whole(scene):
    async def task():
        await scene.click(scene.ledger.payee)
        await scene.type("Ada")
        await scene.click(scene.ledger.book)

    scene.record(task, windows=False)
    assert scene.recording.job == {
        "steps": [{"type": "Ada", "into": "Payee"}, {"click": "Book", "expect": "Booked"}]
    }


def test_a_desktop_that_hides_the_person_says_so(scene):
    desktop = replace(scene.ports.desktop(), person=None, lacks={"person": "The protocol has no way to."})
    work = record(desktop, Reader(scene.ports), "job", Guards(), Controls(asyncio.Event(), "f8"))
    with pytest.raises(DisplayUnavailable, match=r"Nothing can be recorded.*no way to"):
        scene.loop.run_until_complete(work)
