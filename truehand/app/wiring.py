"""Putting the parts together, as a daemon or inside another process."""

from __future__ import annotations

import asyncio
import contextlib
from collections.abc import AsyncIterator, Iterator
from functools import partial
from pathlib import Path

import structlog

from truehand.config import Configuration
from truehand.config.excerpts import source_of
from truehand.daemon.addresses import Addresses, StopFile
from truehand.daemon.broker import PrivateBroker, broker_folder
from truehand.daemon.bus import Bus
from truehand.daemon.control import serving
from truehand.daemon.dispatch import Dispatcher
from truehand.daemon.display import DisplayConnection
from truehand.daemon.logs import configure_logging, ensure_logging, log_event
from truehand.daemon.mqtt.bridge import Bridge
from truehand.daemon.mqtt.commands import Commands
from truehand.daemon.notifications import Notices
from truehand.daemon.recovery import close_abandoned_runs
from truehand.daemon.reloading import LiveConfiguration
from truehand.daemon.scheduler import Scheduler
from truehand.daemon.service import Service
from truehand.daemon.tasks import Tasks, race
from truehand.daemon.triggers import Triggers
from truehand.daemon.webhooks import announce_approvals
from truehand.engine.core import Engine
from truehand.journal.journal import Journal
from truehand.journal.retention import prune_pictures, prune_runs
from truehand.model.errors import TruehandError
from truehand.platforms.hosts.locks import Lock
from truehand.platforms.hosts.services import ServiceManager, on_termination

log = structlog.get_logger()


def run_daemon(configuration: Configuration) -> None:
    """Run until SIGTERM or SIGINT. Raises `TruehandError` if it cannot start."""
    configure_logging()
    asyncio.run(_run_daemon(configuration))


async def _run_daemon(configuration: Configuration) -> None:
    manager, ended = ServiceManager(), asyncio.Event()
    with on_termination(ended.set):
        async with open_service(configuration, daemon=True) as service, Tasks() as tasks:
            tasks.keep_up("watchdog", manager.feed_watchdog)
            manager.tell("READY=1")
            log.info("daemon ready", configuration=str(configuration.path), jobs=len(service.live.value.jobs))
            await ended.wait()
            manager.tell("STOPPING=1")
    log.info("daemon stopped")


@contextlib.asynccontextmanager
async def open_service(
    configuration: Configuration, *, daemon: bool = False, socket: Path | None = None
) -> AsyncIterator[Service]:
    """Only a daemon has schedules, triggers and commands, and opens the desktop before it is needed."""
    ensure_logging()
    addresses = Addresses.of(configuration)
    stand_alone = not daemon and socket is None
    socket = addresses.daemon if daemon else socket or addresses.unused("sock")
    # Closed from the bottom up: new work stops, runs end, their outcomes are sent, and the journal closes.
    async with contextlib.AsyncExitStack() as stack:
        journal = await stack.enter_async_context(Journal(configuration.state_dir, addresses.origin))
        if daemon:
            stack.enter_context(_only_daemon(configuration, addresses))
        brokers, parts, runs = [await stack.enter_async_context(Tasks()) for _ in range(3)]
        service = _assemble(configuration, journal, runs, str(socket), daemon)
        live, bus = service.live, service.bus
        if stand_alone:
            service.engine.hold_popup_rules()
        stack.callback(service.desk.release)
        if daemon:
            await service.desk.claim(patience=0.5)  # A stand-alone run is waited out later.
            stack.enter_context(bus.listen(log_event))
            await _start_private_broker(live, brokers)
        stack.enter_context(bus.listen(service.bridge.take))
        stack.enter_context(bus.listen(service.notice_stop))
        approvals = stack.enter_context(bus.subscribe("approval", capacity=100))
        news = stack.enter_context(bus.subscribe("approval", "outcome", capacity=100))
        await service.engine.secrets_known()
        triggers = Triggers(service.engine, service.dispatcher, journal, bus, live)
        following = stack.enter_context(contextlib.ExitStack())
        if service.scheduler:  # Already, because a run that a kill cut off is worth an `after` too.
            following.enter_context(triggers.following_outcomes())
        await close_abandoned_runs(journal, bus.publish)

        await stack.enter_async_context(serving(service, socket, addresses))
        if source := service.stop_file.source():  # Read after listening, so that no stop falls between.
            service.engine.stop(source)
        parts.keep_up("desktop", service.desk.keep)
        parts.keep_up("MQTT", partial(_keep_bridge, service, daemon))
        parts.keep_up("webhook", partial(announce_approvals, approvals, live))
        parts.keep_up("notifications", partial(Notices(service.engine, live, daemon=daemon).serve, news))
        parts.keep_up("retention", partial(_keep_tidy, service))
        stack.push_async_callback(_wind_down, service)

        if service.scheduler:
            starters = await stack.enter_async_context(Tasks())
            stack.callback(following.close)  # The runs that a shutdown ends start no others.
            starters.keep_up("triggers", triggers.run)
            starters.keep_up("schedules", service.scheduler.run)
            starters.keep_up("configuration", live.watch)
        yield service


def _assemble(
    configuration: Configuration, journal: Journal, runs: Tasks, socket: str, daemon: bool
) -> Service:
    bus, bridge = Bus(), Bridge(journal.outbox, configuration.state_dir)
    engine = Engine(configuration, journal, bus.publish)
    journal.publish_late, journal.masked = bus.publish, engine.masked

    def configure(new: Configuration) -> None:
        journal.publishes = new.mqtt is not None
        journal.source_of = partial(source_of, new)
        journal.evidence.max_bytes = new.evidence.max_size
        bridge.configure(new.mqtt, new.jobs)
        if new is not configuration:
            engine.reconfigure(new)

    configure(configuration)
    live = LiveConfiguration(configuration, configure)
    desk = DisplayConnection(engine, live, bus.publish, socket, daemon=daemon)
    dispatcher = Dispatcher(engine, journal, live, desk, runs)
    return Service(
        live=live,
        engine=engine,
        journal=journal,
        bus=bus,
        desk=desk,
        dispatcher=dispatcher,
        bridge=bridge,
        stop_file=StopFile(configuration.state_dir),
        scheduler=Scheduler(dispatcher, journal.marks, live) if daemon else None,
    )


@contextlib.contextmanager
def _only_daemon(configuration: Configuration, addresses: Addresses) -> Iterator[None]:
    lock = Lock(configuration.state_dir / "locks" / f"daemon-{addresses.origin}")
    if not lock.try_acquire({}):
        raise TruehandError(
            f"A daemon is already running with this configuration (process {lock.note().get('pid')}).",
            "It takes up changes to the file by itself. To restart it, end it first.",
        )
    try:
        yield
    finally:
        lock.release()


async def _start_private_broker(live: LiveConfiguration, tasks: Tasks) -> None:
    """Return once it is up, if there is to be one. It is started again whenever it ends."""
    up = asyncio.Event()

    async def keep(configuration: Configuration) -> None:
        try:
            if configuration.mqtt and configuration.mqtt.local:
                async with PrivateBroker(
                    broker_folder(configuration.state_dir), configuration.mqtt.port
                ) as one:
                    log.info("private broker started", url=one.url)
                    up.set()
                    await one.exited()
                raise TruehandError("The private broker ended; starting it again.")
        finally:
            up.set()

    tasks.keep_up("private broker", partial(live.follow, lambda each: each.mqtt and each.mqtt.url, keep))
    await up.wait()


async def _keep_bridge(service: Service, daemon: bool) -> None:
    resident = Commands(service).serve if daemon else None

    def what_the_broker_knows(configuration: Configuration) -> object:
        mqtt = configuration.mqtt
        return mqtt, mqtt and mqtt.home_assistant and list(configuration.jobs)

    async def connect(configuration: Configuration) -> None:
        if configuration.mqtt:
            await service.bridge.run(configuration.mqtt, resident)

    await service.live.follow(what_the_broker_knows, connect)


async def _keep_tidy(service: Service) -> None:
    with service.bus.subscribe("outcome", capacity=1) as outcomes:
        while True:
            await race(anext(outcomes), asyncio.sleep(3600, None))
            await _tidy(service)
            await asyncio.sleep(1)


async def _tidy(service: Service) -> None:
    journal, bounds = service.journal, service.live.value.evidence
    await prune_pictures(journal.database, journal.evidence, bounds.max_age, bounds.max_size)
    await prune_runs(journal.database, bounds.history, bounds.max_runs)


async def _wind_down(service: Service) -> None:
    await service.dispatcher.close()
    try:
        await service.bridge.flush(to_the_end=service.scheduler is None)
        await _tidy(service)
    except TruehandError as error:  # The caller has its outcome, which this must not replace.
        log.warning(error.message)
