"""Consent, against a stand-in for the version of the portal that can remember it."""

import asyncio
import json
import stat
import uuid
from contextlib import asynccontextmanager

import pytest
from dbus_fast import Message, MessageType, Variant, unpack_variants
from dbus_fast.aio import MessageBus

from truehand.app.sandbox import PrivateDesktop
from truehand.model.errors import DisplayUnavailable
from truehand.model.geometry import Rect
from truehand.platforms.desktops.wayland.lifeline import Lifeline
from truehand.platforms.desktops.wayland.portal.bus import PORTAL, PORTAL_PATH, open_bus
from truehand.platforms.desktops.wayland.portal.consent import Consent
from truehand.platforms.desktops.wayland.portal.session import Session

SESSION = f"{PORTAL_PATH}/session/one"


class Portal:
    """Takes each restore token once, and shows its dialog when it gets none that it knows."""

    def __init__(self, bus, address, folder):
        self.bus, self.address, self.folder = bus, address, folder
        self.version, self.code, self.dialogs = 2, 0, 0
        self.token = self.selected = None
        self.monitors = [Rect(0, 0, 1280, 800)]
        bus.add_message_handler(self.answer)

    def answer(self, call):
        if call.message_type is not MessageType.METHOD_CALL:
            return None
        if call.member == "Get":
            return Message.new_method_return(call, "v", [Variant("u", self.version)])
        options, code, results = unpack_variants(call.body[-1]), 0, {}
        if call.member == "CreateSession":
            results["session_handle"] = Variant("s", SESSION)
        elif call.member == "SelectDevices":
            self.selected = options
        elif call.member == "Start":
            self.dialogs += self.token is None or self.selected.get("restore_token") != self.token
            code, results = (
                self.code,
                {"devices": Variant("u", 3), "streams": Variant("a(ua{sv})", [[40, {}]])},
            )
            if self.selected.get("persist_mode") == 2:
                self.token = str(uuid.uuid4())
                results["restore_token"] = Variant("s", self.token)
        path = f"{PORTAL_PATH}/request/{call.sender[1:].replace('.', '_')}/{options['handle_token']}"
        self.bus.send(
            Message.new_signal(path, "org.freedesktop.portal.Request", "Response", "ua{sv}", [code, results])
        )
        return Message.new_method_return(call, "o", [path])

    def close_session(self):
        self.bus.send(Message.new_signal(SESSION, "org.freedesktop.portal.Session", "Closed", "a{sv}", [{}]))

    @asynccontextmanager
    async def session(self, other_cause=None):
        lifeline = Lifeline()
        async with open_bus(self.address, lifeline) as bus:
            consent = Consent(self.folder / "display", self.folder)
            await Session(bus, lifeline, consent, lambda: asyncio.sleep(0, other_cause)).start(
                lambda: self.monitors
            )
            yield lifeline

    async def open_once(self):
        async with self.session():
            pass


@pytest.fixture(scope="module")
def address():
    with PrivateDesktop(
        accessibility=False, window_manager=False, server_options=("-extension", "GLX")
    ) as private:
        yield private.env["DBUS_SESSION_BUS_ADDRESS"]


@pytest.fixture
async def portal(address, tmp_path):
    bus = await MessageBus(address).connect()
    await bus.request_name(PORTAL)
    yield Portal(bus, address, tmp_path)
    await bus.release_name(PORTAL)
    bus.disconnect()


async def test_consent_is_asked_for_once_and_kept_private(portal, tmp_path):
    for _ in range(3):
        await portal.open_once()
    file = tmp_path / "wayland-consent.json"
    assert portal.dialogs == 1
    assert json.loads(file.read_text()) == {"version": 1, "restore_token": portal.token}
    assert stat.S_IMODE(file.stat().st_mode) == 0o600


@pytest.mark.parametrize("stored", ["", "[]", '{"version": 1, "restore_token": 5}'])
async def test_a_damaged_record_only_means_being_asked_again(portal, tmp_path, stored):
    (tmp_path / "wayland-consent.json").write_text(stored)
    await portal.open_once()
    await portal.open_once()
    assert portal.dialogs == 1


async def test_a_refusal_is_not_followed_by_another_dialog(portal):
    portal.code = 1
    for _ in range(2):
        with pytest.raises(DisplayUnavailable, match="was refused"):
            await portal.open_once()
    assert portal.dialogs == 1


async def test_a_stream_that_could_be_either_monitor_is_not_used(portal):
    portal.monitors.append(Rect(1280, 0, 1280, 800))
    with pytest.raises(DisplayUnavailable, match="which monitor"):
        await portal.open_once()


async def test_consent_that_is_withdrawn_is_not_restored_from_the_token(portal, tmp_path):
    with pytest.raises(DisplayUnavailable, match="was withdrawn"):
        async with portal.session() as lifeline:
            portal.close_session()
            await lifeline.wait(asyncio.Event().wait(), "Nothing", 60)
    with pytest.raises(DisplayUnavailable, match="was withdrawn"):
        await portal.open_once()
    assert not (tmp_path / "wayland-consent.json").exists()


async def test_a_session_that_a_lock_screen_ended_is_restored_unasked(portal):
    with pytest.raises(DisplayUnavailable, match="Locked"):
        async with portal.session("Locked.") as lifeline:
            portal.close_session()
            await lifeline.wait(asyncio.Event().wait(), "Nothing", 60)
    await portal.open_once()
    assert portal.dialogs == 1


async def test_without_a_portal_the_message_says_what_to_install(address, tmp_path):
    lifeline = Lifeline()
    async with open_bus(address, lifeline) as bus:
        with pytest.raises(DisplayUnavailable, match="neither") as caught:
            await Session(bus, lifeline, Consent(tmp_path, None), lambda: asyncio.sleep(0)).start(list)
    assert "xdg-desktop-portal" in caught.value.suggestion
