import asyncio
import os
import pickle
import sys
import tomllib
from subprocess import PIPE

import pytest

import truehand
from tests.interfaces.doors.support import configure, examples, run_python
from tests.support.daemons import QUICK, Site
from tests.support.waiting import eventually
from truehand.daemon.addresses import OnDemand
from truehand.daemon.broker import PrivateBroker

pytestmark = pytest.mark.timeout(400)
*AT_THE_DESK, FROM_A_BROKER, PLUG_IN = examples("python.md", "python")


def test_importing_it_loads_nothing_and_every_name_is_there(tmp_path):
    code = "import sys, truehand; print([m for m in sys.modules if m.startswith(('truehand.', 'pydantic'))])"
    assert run_python(code, os.environ, tmp_path) == "[]\n"
    assert [getattr(truehand, name).__name__ for name in truehand.__all__] == truehand.__all__


@pytest.mark.desktop
def test_the_manuals_examples(wide, ledger, tmp_path):
    configure(tmp_path)
    # One client holds the service throughout, so that it starts once and is warm for the first example.
    holder = "import truehand\nwith truehand.connect() as holder:\n holder.see()\n"
    script = holder + "".join(f" exec({example!r}, {{}})\n" for example in AT_THE_DESK)

    dead, heard, seen = run_python(script, wide.env, tmp_path).splitlines()

    assert ledger.booked == ["Harbour Freight", "Northwind", "Contoso", "Fabrikam"]
    assert dead.startswith("unverified False") and ledger.count("print") == 1
    assert heard == "verified" and seen.endswith(" Fabrikam")
    assert (tmp_path / "ledger.png").stat().st_size


async def test_through_a_daemon_to_a_broker(tmp_path):
    async with PrivateBroker(tmp_path / "mosquitto") as broker:
        site = Site(tmp_path, mqtt={"url": broker.url}, jobs={"nightly-archive": QUICK})
        code = FROM_A_BROKER.replace("mqtt://127.0.0.1:1883", broker.url)
        listener = await asyncio.create_subprocess_exec(sys.executable, "-c", code, stdout=PIPE, cwd=tmp_path)
        line = asyncio.ensure_future(listener.stdout.readline())
        try:
            async with site.daemon(), truehand.connect(site.path) as desk:
                while not line.done():  # It hears only what comes after it has subscribed.
                    await desk.run("nightly-archive")
                    await asyncio.wait([line], timeout=0.5)
        finally:
            listener.kill()
            await listener.wait()
    assert line.result().startswith(b"verified ")
    assert not (tmp_path / "state/on-demand.log").exists()


async def test_a_daemon_takes_over_from_the_on_demand_service(tmp_path):
    site = Site(tmp_path)
    async with truehand.connect(site.path) as desk:
        assert (await desk.run("quick")).success
        async with site.daemon():
            await eventually(lambda: not OnDemand.of(site.configuration).holders.exists())
            outcome = await desk.run("quick")
            await eventually(lambda: outcome.run_id in site.log.read_text())
        assert (await desk.run("quick")).success
    assert not OnDemand.of(site.configuration).socket.exists()


def test_a_plug_in_and_errors_with_no_display(tmp_path, monkeypatch):
    points = tomllib.loads(*examples("python.md", "toml"))["project"]["entry-points"]
    (installed := tmp_path / "site/truehand_notes-1.dist-info").mkdir(parents=True)
    (installed / "METADATA").write_text("Name: truehand-notes\nVersion: 1\n")
    groups = (f"[{group}]\n{name} = {to}\n" for group, names in points.items() for name, to in names.items())
    (installed / "entry_points.txt").write_text("".join(groups))
    (installed.parent / "truehand_notes.py").write_text(PLUG_IN)
    monkeypatch.setenv("PYTHONPATH", str(installed.parent))
    monkeypatch.chdir(tmp_path)
    step = {"note": "Call Zoë", "expect": {"noted": "Call Zoë"}}

    with truehand.connect() as desk:
        events = desk.events("outcome")
        assert desk.do(step, dry_run=True).status == "skipped"
        assert desk.do(step).success
        with pytest.raises(truehand.BadOutcome, match="refused, nothing was sent") as raised:
            desk.do(step, timeout=0.1)
        assert pickle.loads(pickle.dumps(raised.value)).outcome.reason == "already_true"
        assert [next(events).data["status"] for _ in range(3)] == ["skipped", "verified", "refused"]
        assert desk.runs(limit=1) == [raised.value.outcome]
        assert desk.check("Urgent", check=False).reason == "display_unavailable"
        with pytest.raises(truehand.BadInput, match='did you mean "expect"'):
            desk.click("Save", expct="Saved")
        with pytest.raises(truehand.DisplayUnavailable):
            desk.see()

    assert (tmp_path / "notes.txt").read_text("utf-8") == "Call Zoë\n"
    with pytest.raises(truehand.TruehandError, match="closed"):
        desk.see()


def test_an_outcome_lists_what_was_assumed_and_strict_assumes_less(tmp_path):
    copy = str(tmp_path / "copy")
    steps = [{"command": ["true"]}, {"command": ["cp", __file__, copy], "expect": {"file": copy}}]
    with truehand.connect(configure(tmp_path), check=False) as desk:
        outcomes = [desk.do(*steps, strict=strict) for strict in (False, True)]
    assert [(each.status, each.assumed) for each in outcomes] == [("verified", ("0",)), ("unverified", ())]
