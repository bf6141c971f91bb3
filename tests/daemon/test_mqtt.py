import asyncio
import contextlib
import json
import subprocess

import jsonschema
import pytest

from tests.support.daemons import GATED, QUICK, Site, listen
from tests.support.waiting import eventually
from truehand.app.wiring import open_service
from truehand.daemon.broker import PrivateBroker, broker_folder, running_port
from truehand.daemon.mqtt.connection import BrokerConnection, BrokerError, open_link
from truehand.daemon.mqtt.nodes import follow_nodes, list_nodes
from truehand.daemon.schemas import event_schemas
from truehand.interfaces.client import connect
from truehand.model.records import RunRequest

STATUS, OUTCOMES = "truehand/+/status", "truehand/+/outcome/#"


@pytest.fixture
async def broker(tmp_path):
    async with PrivateBroker(tmp_path / "mosquitto") as private:
        yield private


def site_on(broker, folder, jobs=None, **mqtt) -> Site:
    jobs = jobs or {"quick": QUICK, "gated": GATED}
    return Site(folder, mqtt={"url": broker.url, "node": "n", **mqtt}, jobs=jobs)


async def test_a_stand_alone_run_delivers_before_it_exits_and_claims_no_status(tmp_path, broker):
    site = site_on(broker, tmp_path, protocol="3.1.1")
    steps = [*QUICK["steps"], {"publish": "night/shift"}]
    async with listen(broker.port) as listener:
        async with connect(site.configuration) as client:
            outcome = await client.run(RunRequest(job="ad-hoc"), {"steps": steps})
        await listener.count(OUTCOMES, 1)
    assert listener.data("truehand/n/outcome/ad-hoc")[0]["run_id"] == outcome.run_id
    assert listener.payloads("truehand/n/message/night/shift")
    assert not listener.payloads(STATUS)
    schemas = event_schemas()
    for message in listener.heard:
        jsonschema.validate(json.loads(message.payload), schemas[message.topic.value.split("/")[2]])


@pytest.mark.slow
async def test_outcomes_outlast_the_broker_and_a_kill_and_keep_their_order(tmp_path, broker):
    site = site_on(broker, tmp_path, commands=True)
    session = {"identifier": "subscriber", "clean_session": False}
    async with listen(broker.port, **session) as listener:
        await listener.client.publish("truehand/n/command", '{"id": "old", "run": "gated"}', 1, retain=True)
    await broker.stop()
    async with site.daemon() as daemon, connect(site.configuration) as client:
        runs = [(await client.run(RunRequest(job="quick"))).run_id for _ in range(3)]
        assert "cannot be reached" in (await client.status()).broker.problem
        daemon.kill()
    async with site.daemon() as daemon:
        await broker.start()
        async with listen(broker.port, **session) as listener:
            await listener.count(OUTCOMES, 3)
            assert [each["run_id"] for each in listener.data(OUTCOMES)] == runs
        await broker.stop()
        await broker.start()
        async with listen(broker.port) as listener:
            await eventually(lambda: site.log.read_text().count("broker connected") == 2)
            assert (await listener.command({"id": "new", "run": "quick"}))["state"] == "accepted"
            await listener.count(OUTCOMES, 1)
            assert listener.payloads(STATUS)[-1] == b"online"
            daemon.kill()
            await eventually(lambda: listener.payloads(STATUS)[-1] == b"offline")
    assert {each.job for each in await site.outcomes()} == {"quick"}


async def test_commands_are_off_by_default_and_a_clean_stop_says_offline(tmp_path, broker):
    site = site_on(broker, tmp_path)
    async with listen(broker.port) as listener:
        async with open_service(site.configuration, daemon=True):
            await listener.count(STATUS, 1)
            for command in ({"id": "1", "run": "quick"}, {"id": "2", "stop": True}):
                assert (await listener.command(command))["reason"] == "commands_off"
        await listener.count(STATUS, 2)
    assert listener.payloads(STATUS) == [b"online", b"offline"]
    assert await site.outcomes() == []


async def test_commands(tmp_path, broker):
    jobs = {"quick": QUICK, "gated": GATED, "private": QUICK}
    site = site_on(broker, tmp_path, jobs, commands=["quick", "gated"])
    async with listen(broker.port) as listener:
        async with open_service(site.configuration, daemon=True) as service:
            await listener.count(STATUS, 1)
            accepted = await listener.command({"id": 1, "run": "quick"})
            await listener.count(OUTCOMES, 1)
            assert listener.data(OUTCOMES)[0]["run_id"] == accepted["run_id"]
            for reason, command in [
                ("bad_command", b"\xff{"),
                ("bad_command", b"[" * 50_000),
                ("bad_command", b'{"id": "\\udcff", "run": "quick"}'),
                ("bad_command", {"run": "quick"}),
                ("bad_command", {"id": "2", "run": "quick", "steps": []}),
                ("unknown_job", {"id": "2", "run": "private"}),
                ("not_allowed", {"id": "2", "run": "quick", "set": {"a": "b"}}),
                ("expired", {"id": "2", "run": "quick", "time": "2020-01-01T00:00:00Z"}),
                ("expired", {"id": "2", "run": "quick", "expires_at": "2020-01-01T00:00:00Z"}),
                ("not_running", {"id": "3", "cancel": "gated"}),
            ]:
                assert (await listener.command(command))["reason"] == reason, command
            await listener.command({"id": "4", "run": "gated"})
            assert (await listener.command({"id": "5", "cancel": "gated"}))["state"] == "accepted"
            await listener.count(OUTCOMES, 2)

            await listener.command({"id": "6", "stop": True})
            assert service.engine.stopped
            await listener.command({"id": "7", "resume": True})
            assert not service.engine.stopped
            await service.stop("the hotkey")
            assert (await listener.command({"id": "8", "resume": True}))["reason"] == "not_allowed"
            await service.resume()
        async with open_service(site.configuration, daemon=True):
            await listener.count(STATUS, 3)
            again = await listener.command({"id": "1", "run": "quick"})
            assert (again["state"], again["run_id"]) == ("duplicate", accepted["run_id"])
    assert [each.status for each in await site.outcomes()] == ["verified", "cancelled"]


async def test_a_flood_of_commands_is_turned_away(tmp_path, broker):
    site = site_on(broker, tmp_path, commands=True, command_rate=0.001)
    async with listen(broker.port) as listener, open_service(site.configuration, daemon=True) as service:
        await listener.count(STATUS, 1)
        replies = [await listener.command({"id": number, "run": "quick"}) for number in range(2)]
        assert [reply["reason"] for reply in replies] == [None, "rate_limited"]
        await listener.command({"stop": True})
        assert service.engine.stopped


async def test_a_pool_shares_commands_and_runs_each_once(tmp_path, broker):
    sites = [site_on(broker, tmp_path / node, node=node, commands=True, pools="p") for node in "abc"]
    mqtt = sites[0].configuration.mqtt
    async with listen(broker.port) as listener, contextlib.AsyncExitStack() as stack:
        for site in sites:
            await stack.enter_async_context(open_service(site.configuration, daemon=True))
        await listener.count(STATUS, 3)
        assert await list_nodes(mqtt, tmp_path, quiet=2) == dict.fromkeys("abc", "online")
        events = await stack.enter_async_context(contextlib.aclosing(follow_nodes(mqtt, tmp_path)))
        await anext(events)
        for number in (1, 1, 1, 2, 3, 4):
            command = json.dumps({"id": number, "run": "quick"})
            await listener.client.publish("truehand/pools/p/command", command, 1)
        await listener.count("truehand/+/reply", 6)
        nodes = []
        while len(nodes) < 4:
            node, event = await anext(events)
            nodes += [node] * (event.kind == "outcome")
    assert set(nodes) == set("abc")
    assert [reply["state"] for reply in listener.data("truehand/+/reply")].count("duplicate") == 2
    assert sum([len(await site.outcomes()) for site in sites]) == 4


async def test_home_assistant_gets_entities_that_work_and_loses_those_of_a_removed_job(tmp_path, broker):
    site = site_on(broker, tmp_path, commands=True, home_assistant=True)
    async with listen(broker.port) as listener, open_service(site.configuration, daemon=True):
        await listener.count("truehand/n/state", 1)
        assert len(listener.payloads("homeassistant/sensor/#")) == 4
        assert len(listener.payloads("homeassistant/switch/#")) == 1
        button = json.loads(listener.payloads("homeassistant/button/+/quick_run/config")[0])
        pressed = await listener.command(button["command_template"].encode(), button["command_topic"])
        assert pressed["state"] == "accepted"
        site.write(mqtt=json.loads(site.path.read_text())["mqtt"], jobs={"quick": QUICK})
        await eventually(lambda: listener.payloads("homeassistant/button/+/gated_run/config")[-1] == b"")


async def test_home_assistant_finds_the_last_value_after_its_restart(tmp_path, broker):
    site = site_on(broker, tmp_path, home_assistant=True)

    async def sensor():
        async with listen(broker.port) as restarted:
            await restarted.count(config := "homeassistant/sensor/+/quick_outcome/config", 1)
            await restarted.count(topic := json.loads(restarted.payloads(config)[0])["state_topic"], 1)
            assert not restarted.payloads(OUTCOMES)
            return restarted.data(topic)[-1]["run_id"]

    async with open_service(site.configuration, daemon=True) as service:
        await eventually(lambda: service.bridge.status.connected)
        outcome = await service.run(RunRequest(job="quick"))
        await service.run(RunRequest(job="quick", dry_run=True))
        await service.bridge.flush()
        assert await sensor() == outcome.run_id


@pytest.mark.parametrize("at_once", [False, True])
async def test_of_two_daemons_with_one_name_only_one_obeys(tmp_path, broker, at_once):
    sites = [site_on(broker, tmp_path / name, commands=True) for name in "ab"]
    async with listen(broker.port) as listener, contextlib.AsyncExitStack() as stack:
        services = [await stack.enter_async_context(open_service(sites[0].configuration, daemon=True))]
        await listener.count(STATUS, 0 if at_once else 1)
        async with open_service(sites[1].configuration, daemon=True) as second:
            services.append(second)
            await eventually(
                lambda: any("has the node name" in f"{s.bridge.status.problem}" for s in services)
            )
            assert at_once or second.bridge.status.problem
            await listener.command({"id": "1", "run": "quick"})
            await listener.count(OUTCOMES, 1)
        assert sum([len(await site.outcomes()) for site in sites]) == 1
        if not at_once:
            assert listener.payloads(STATUS) == [b"online"]
            await listener.client.publish("truehand/n/status", "offline", 1, retain=True)
            await listener.count(STATUS, 3)
            assert listener.payloads(STATUS)[-1] == b"online"


async def test_a_stand_alone_run_stays_while_the_broker_takes_its_messages(tmp_path, broker, monkeypatch):
    publish = BrokerConnection.publish

    async def slowly(*arguments, **options):
        await asyncio.sleep(0.02)
        await publish(*arguments, **options)

    monkeypatch.setattr(BrokerConnection, "publish", slowly)
    site = site_on(
        broker, tmp_path, {"rows": {"steps": [{"for_each": [*range(50)], "steps": [{"publish": "x"}]}]}}
    )
    async with open_service(site.configuration) as service:
        await eventually(lambda: service.bridge.status.connected)
        await service.run(RunRequest(job="rows"))
        await service.bridge.flush(patience=0.8, to_the_end=True)
        assert await service.journal.outbox.size() == 0


async def test_a_refused_login_is_said_plainly_and_a_refused_topic_stays_in_the_outbox(tmp_path, monkeypatch):
    subprocess.run(["mosquitto_passwd", "-c", "-b", tmp_path / "passwords", "ann", "sesame"], check=True)
    (tmp_path / "acl").write_text("user ann\ntopic readwrite truehand/n/outcome/quick\n")
    rules = "password_file ../passwords\nacl_file ../acl"
    async with PrivateBroker(tmp_path / "mosquitto", settings=rules) as broker:
        login = {"username": "ann", "password": {"secret": "broker"}}
        site = site_on(broker, tmp_path, {"quick": QUICK, "other": QUICK}, **login)
        monkeypatch.setenv("TRUEHAND_SECRET_BROKER", "wrong")
        with pytest.raises(BrokerError, match='refused the login for user "ann"'):
            await list_nodes(site.configuration.mqtt, tmp_path)
        monkeypatch.setenv("TRUEHAND_SECRET_BROKER", "sesame")
        async with open_service(site.configuration) as service:
            for job in ("quick", "other"):
                await service.run(RunRequest(job=job))
            assert "outcome/other" in await eventually(lambda: service.bridge.status.problem)
            assert (await service.status()).outbox == 1


async def test_tls_with_a_client_certificate(tmp_path):
    for name in ("server", "client"):
        make = "openssl req -x509 -newkey ec -pkeyopt ec_paramgen_curve:P-256 -nodes -days 2"
        names = f"-subj /CN={name} -addext subjectAltName=IP:127.0.0.1 -keyout {name}.key -out {name}.crt"
        subprocess.run(f"{make} {names}".split(), cwd=tmp_path, check=True, capture_output=True)
    rules = "certfile ../server.crt\nkeyfile ../server.key\ncafile ../client.crt\nrequire_certificate true"
    async with PrivateBroker(tmp_path / "mosquitto", settings=f"{rules}\nallow_anonymous true") as broker:
        site = Site(tmp_path)

        async def publish(**tls):
            site.write(mqtt={"url": f"mqtts://127.0.0.1:{broker.port}", **tls})
            async with open_link(site.configuration.mqtt, tmp_path) as link:
                await link.publish(("topic", b"payload"))

        await publish(ca_file="server.crt", cert_file="client.crt", key_file="client.key")
        with pytest.raises(BrokerError, match="not trusted"):
            await publish()
        with pytest.raises(BrokerError, match=r"missing\.crt cannot be read"):
            await publish(ca_file="missing.crt")
        with pytest.raises(BrokerError) as raised:
            await publish(ca_file="server.crt")
        assert "client certificate" in raised.value.suggestion


async def test_a_local_broker_comes_and_goes_with_the_daemon(tmp_path):
    site = Site(tmp_path, mqtt={"url": "local"})
    folder = broker_folder(site.configuration.state_dir)
    async with open_service(site.configuration, daemon=True) as service, listen(running_port(folder)) as ear:
        await service.run(RunRequest(job="quick"))
        await ear.count(OUTCOMES, 1)
    assert await asyncio.to_thread(running_port, folder) is None
