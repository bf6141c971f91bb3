"""Under constant popups and jobs, are the runs verified, and do memory, threads and descriptors stay flat?"""

from __future__ import annotations

import argparse
import asyncio
import json
import statistics
import tempfile
import time
from collections import Counter
from contextlib import nullcontext
from pathlib import Path

import psutil

from benchmarks.busy import busy_core
from benchmarks.nodes import configure, daemon, subscriber
from truehand.app.sandbox import PrivateDesktop
from truehand.daemon.broker import PrivateBroker

ALLOWED_GROWTH = {"MB": 25, "threads": 2, "descriptors": 4}
LEAST_VERIFIED = 0.995

# A form that never shows the same text twice, and a dialog that keeps coming back.
PROGRAM = """
import itertools, pathlib, tkinter as tk
root, count = tk.Tk(), itertools.count(1)
root.title("Counter")
root.geometry("500x300+100+100")
root.option_add("*Font", "{DejaVu Sans} 14")
status = tk.Label(root)

def book():
    number = next(count)
    status.config(text=f"Entry {number}")
    pathlib.Path(f"in/{number}.txt").write_text(str(number))
    pathlib.Path("booked").write_text(str(number))
    root.after(100, lambda: done.config(text="Booked"))
    root.after(1500, lambda: done.config(text=""))

def nag():
    dialog = tk.Toplevel(root)
    dialog.title("Updater")
    dialog.transient(root)
    tk.Label(dialog, text="New version ready").pack(padx=30, pady=20)
    later = lambda: (dialog.destroy(), root.after(2500, nag))
    tk.Button(dialog, text="Remind me", command=later).pack(pady=20)

tk.Button(root, text="Book", command=book).pack(pady=20)
done = tk.Label(root)
status.pack()
done.pack(side="bottom", pady=10)
root.after(2500, nag)
root.mainloop()
"""
SETTINGS = {
    "evidence": {"max_size": "20MB"},
    "popups": [{"name": "updater", "when": "New version ready", "steps": [{"click": "Remind me"}]}],
    "jobs": {
        "book": {
            "schedule": {"every": "3s"},
            "window": "Counter",
            "steps": [{"click": "Book", "expect": "Booked"}],
        },
        "sweep": {"schedule": {"every": "2s"}, "steps": [{"archive": "in", "to": "out", "quiet_for": "1s"}]},
    },
}


async def measure(folder: Path, desktop: PrivateDesktop, seconds: float) -> bool:
    events = Counter[str]()
    samples: list[dict[str, float]] = []

    def hear(topic: str, payload: bytes) -> None:
        if topic.endswith("/popup"):
            events[f"popup {json.loads(payload)['data']['state']}"] += 1
        elif "/outcome/" in topic:
            job, outcome = topic.rpartition("/")[2], json.loads(payload)["data"]
            events[f"{job} {outcome['status']}"] += 1
            if outcome["status"] != "verified":
                print(
                    time.strftime("%X"), job, *map(outcome.get, ("status", "reason", "message")), flush=True
                )

    (folder / "in").mkdir()
    desktop.start(["/usr/bin/python3", "-c", PROGRAM], cwd=folder)
    async with (
        PrivateBroker(folder / "broker") as broker,
        subscriber(broker.port, "truehand/#", hear),
        daemon(configure(folder, mqtt={"url": broker.url}, **SETTINGS), desktop.env) as running,
    ):
        process, began = psutil.Process(running.pid), time.monotonic()
        while time.monotonic() - began < seconds:
            await asyncio.sleep(1)
            megabytes = process.memory_info().rss / 1e6
            samples.append(
                {"MB": megabytes, "threads": process.num_threads(), "descriptors": process.num_fds()}
            )

    print(f"{seconds / 60:g} minutes: {dict(sorted(events.items()))}")
    flat, sixth = True, len(samples) // 6
    for name, allowed in ALLOWED_GROWTH.items():
        medians = [statistics.median(s[name] for s in samples[i * sixth : (i + 1) * sixth]) for i in range(6)]
        flat &= medians[-1] - medians[1] <= allowed  # The first sixth is for warming up.
        print(f"{name}, median of each sixth: {' '.join(f'{median:.0f}' for median in medians)}")
    runs = sum(count for name, count in events.items() if name.startswith("book "))
    verified, booked = events["book verified"], int((folder / "booked").read_text())
    print("flat" if flat else "GROWING")
    print(f"{verified} of {runs} desktop runs were verified, and the program booked {booked} entries")
    # The last run may be stopped between its click and its proof.
    truthful = verified <= booked <= verified + events["book unverified"] + 1
    worked = events["sweep verified"] and events["popup dismissed"] and verified >= LEAST_VERIFIED * runs > 0
    return flat and truthful and bool(worked)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--minutes", type=float, default=60)
    parser.add_argument("--busy", action="store_true", help="keep one core busy for the whole run")
    options = parser.parse_args()
    load = busy_core() if options.busy else nullcontext()
    with tempfile.TemporaryDirectory() as scratch, PrivateDesktop() as private, load:
        raise SystemExit(not asyncio.run(measure(Path(scratch), private, options.minutes * 60)))
