"""A service and the display that it works on."""

import asyncio
import time

import pytest

from tests.support.daemons import QUICK, Site
from tests.support.waiting import eventually
from truehand.app.sandbox import PrivateDesktop
from truehand.app.wiring import open_service
from truehand.interfaces.client import connect
from truehand.model.errors import TruehandError
from truehand.model.records import RunRequest


@pytest.mark.desktop
async def test_popup_rules_of_a_stand_alone_service_wait_for_a_real_run(tmp_path, desktop, monkeypatch):
    rule = {"name": "updater", "when": {"window": "Updater"}, "steps": [{"click": "Remind me"}]}
    seen = {"steps": [{"wait": {"window": "Notes"}, "timeout": "60s"}]}
    gone = {"steps": [{"wait": {"file": "gate"}, "timeout": "60s"}, *seen["steps"]]}
    site = Site(tmp_path, popups=[{**rule, "timeout": "60s"}], jobs={"seen": seen, "gone": gone})
    for name in ("DISPLAY", "XAUTHORITY"):
        monkeypatch.setenv(name, desktop.env[name])
    desktop.start(["zenity", "--info", "--title=Notes"])
    async with open_service(site.configuration) as service:
        popup = desktop.start(["zenity", "--info", "--title=Updater", "--ok-label=Remind me"])

        async def shown():
            return {"Notes", "Updater"} <= {window.title for window in (await service.see()).windows}

        await eventually(shown)
        assert (await service.run(RunRequest(job="seen", dry_run=True))).status.good
        await eventually(shown)
        assert [each.job for each in await site.outcomes()] == ["seen"]
        run = asyncio.create_task(service.run(RunRequest(job="gone")))
        await eventually(lambda: popup.poll() == 0)
        queued = service.dispatcher.start(RunRequest(job="seen"), expires=time.time() + 0.2)
        assert (await queued).reason == "expired"  # while another job had the desktop
        site.open_gate()
        assert (await run).success


@pytest.mark.desktop
async def test_a_stand_alone_run_waits_for_a_display_that_comes_later(tmp_path, desktop, monkeypatch):
    steps = [{"wait": {"window": "Notes"}, "timeout": "60s"}]
    site = Site(tmp_path, jobs={"later": {"wait_for_unlock": "60s", "steps": steps}})
    desktop.start(["zenity", "--info", "--title=Notes"])
    async with open_service(site.configuration) as service:
        run = asyncio.create_task(service.run(RunRequest(job="later")))
        await eventually(lambda: service.desk.problem)
        for name in ("DISPLAY", "XAUTHORITY"):
            monkeypatch.setenv(name, desktop.env[name])
        assert (await run).success


@pytest.mark.desktop
async def test_one_owner_for_a_display_who_outlives_its_server(
    tmp_path, desktop: PrivateDesktop, monkeypatch
):
    greet = {**QUICK, "triggers": {"screen": {"window": "Greeting"}}}
    site, rival = Site(tmp_path / "a", jobs={"quick": QUICK, "greet": greet}), Site(tmp_path / "b")
    for name in ("DISPLAY", "XAUTHORITY"):
        monkeypatch.setenv(name, desktop.env[name])
    async with site.daemon(desktop.env), connect(site.configuration) as client:

        async def attached(wanted):
            return (await client.status()).display == wanted

        await eventually(lambda: attached(True))
        with pytest.raises(TruehandError, match="owns this display"):
            await open_service(rival.configuration, daemon=True).__aenter__()
        async with connect(rival.configuration) as stranger:
            refused = await stranger.run(RunRequest(job="ad-hoc"), {"steps": [{"click": "OK"}]})
            assert (refused.status, str(site.path) in refused.message) == ("refused", True)
            await stranger.stop()
            assert (await client.status()).stopped
            await stranger.resume()

        desktop.start(["zenity", "--info", "--title=Greeting", "--text=Good morning"])
        assert (await eventually(lambda: site.outcomes(job="greet")))[0].trigger == "screen"
        survey = await client.see()
        assert survey.frame.crop().shape == (800, 1280, 3)
        assert "Greeting" in [window.title for window in survey.windows]

        desktop.server.terminate()
        await asyncio.to_thread(desktop.server.wait)
        await eventually(lambda: attached(False))
        assert (await client.run(RunRequest(job="quick"))).success
        desktop.start(["Xvfb", desktop.env["DISPLAY"], "-auth", desktop.env["XAUTHORITY"], "-wr", "-noreset"])
        await eventually(lambda: attached(True))
