"""Runs one job as a user would, with `truehand run`, and judges it."""

import json
import shutil
import subprocess
import sys
import textwrap
import time
from dataclasses import dataclass
from pathlib import Path

from benchmarks.field.catalogue import Job
from benchmarks.field.judge import Facts, Verdict, verdict
from benchmarks.field.scene import open_scene

MODES = ("tree", "pixels")
_CONFIG = """version: 1
state_dir: {state}
notifications: false
variables: {{home: {home}}}
jobs:
  job:
    <<: {{timeout: 30s, max_time: 10m}}
{job}"""


@dataclass(frozen=True)
class Result:
    job: str
    mode: str
    verdict: Verdict
    said: str
    missing: Facts
    unasked: Facts


def configuration(job: Job, home: Path, state: Path) -> str:
    steps = textwrap.indent(job.file.read_text("utf-8"), "    ")
    return _CONFIG.format(state=json.dumps(str(state)), home=json.dumps(str(home)), job=steps)


def run(job: Job, mode: str, output: Path) -> Result:
    """`output` gets the outcome, the last screen and the run's evidence."""
    shutil.rmtree(output, ignore_errors=True)
    output.mkdir(parents=True)
    with open_scene(tree=mode == "tree", chinese=job.chinese) as scene:
        judge = job.set_up(scene)
        for picture in job.folder.glob(f"{job.program}-*.png"):
            shutil.copy(picture, scene.home)
        config = scene.write("truehand.yaml", configuration(job, scene.home, output.absolute() / "state"))
        argv = [sys.executable, "-m", "truehand", "run", "job", "--config", config, "--json"]
        ran = subprocess.run(
            argv,
            env=scene.env,
            stdin=subprocess.DEVNULL,
            capture_output=True,
            timeout=900,
            start_new_session=True,
        )
        # Input that is still on its way must count too.
        time.sleep(0.5)
        scene.settle()
        missing, unasked = judge.compare()
        scene.picture().save(output / "screen.png")
    (output / "outcome.json").write_bytes(ran.stdout)
    (output / "stderr.txt").write_bytes(ran.stderr)
    outcome = json.loads(ran.stdout or "{}")
    message = outcome.get("message") or outcome.get("error", {}).get("message", "")
    said = f"{outcome.get('reason') or outcome.get('status', 'error')}: {message}".replace(
        str(scene.home), "~"
    )
    return Result(
        job.name, mode, verdict(outcome.get("success", False), missing, unasked), said, missing, unasked
    )
