"""Chooses trials, runs them, and keeps what is needed to study a miss."""

from __future__ import annotations

import itertools
import json
import shutil
import time
from collections.abc import AsyncIterator, Iterable, Iterator, Sequence
from dataclasses import asdict, dataclass
from pathlib import Path

from benchmarks.gauntlet.drivers import Driver
from benchmarks.gauntlet.hosts.player import Json
from benchmarks.gauntlet.judge import Claim, judge
from benchmarks.gauntlet.scene import Scene, Timing
from benchmarks.gauntlet.stage import Stage
from benchmarks.gauntlet.traps import TRAPS
from benchmarks.gauntlet.wording import LANGUAGES


@dataclass(frozen=True)
class Trial:
    kind: str
    toolkit: str
    seed: int

    def __str__(self) -> str:
        return f"{self.kind}.{self.toolkit}.{self.seed}"

    def scene(self, folder: Path, timing: Timing) -> Scene:
        folder.mkdir(parents=True, exist_ok=True)
        scene = Scene(str(self), self.toolkit, folder, timing)
        TRAPS[self.kind].build(scene)
        return scene


def rounds(kinds: Sequence[str], toolkits: Sequence[str], seed: int) -> Iterator[Trial]:
    """Each kind once a round, without end. Every round has the next seed and each kind's next toolkit."""
    for turn in itertools.count(seed):
        for position, kind in enumerate(kinds):
            usable = [toolkit for toolkit in toolkits if toolkit in TRAPS[kind].toolkits]
            yield Trial(kind, usable[(position + turn) % len(usable)], turn)


async def run_trials(
    stage: Stage, driver: Driver, trials: Iterable[Trial], timing: Timing
) -> AsyncIterator[Json]:
    """One result for each trial that the driver can express. Only a miss keeps its folder."""
    async with driver.open(stage) as run:
        for trial in trials:
            shutil.rmtree(folder := stage.folder / "trials" / str(trial), ignore_errors=True)
            scene = trial.scene(folder, timing)
            if not driver.can_express(scene):
                shutil.rmtree(folder)
                continue
            with stage.showing(scene) as log:
                started = time.time()
                claim = await run(scene)
                if claim.outcome and judge(scene, log, claim).miss:
                    stage.desktop.screenshot(folder / "end.png")
            verdict = judge(scene, log, claim)
            if verdict.miss:
                _keep_evidence(scene, log, claim, started)
            else:
                shutil.rmtree(folder)
            yield {
                **asdict(trial),
                "language": LANGUAGES[scene.language],
                "theme": scene.theme,
                "scale": scene.scale,
                "doable": scene.doable,
                "simple": scene.simple,
                "pressed": any(event["event"] == "press" for event in log),
                "success": claim.success,
                **{key: claim.outcome.get(key) for key in ("status", "message")},
                **asdict(verdict),
                "step_ms": round((claim.at - started) * 1000 / sum(len(each.steps) for each in scene.runs)),
                "evidence": str(folder) if verdict.miss else None,
            }


def _keep_evidence(scene: Scene, log: list[Json], claim: Claim, started: float) -> None:
    earlier = [(f"job-{number}", scene.job(run)) for number, run in enumerate(scene.runs[:-1])]
    for name, content in (("job", scene.job()), ("outcome", claim.outcome), *earlier):
        (scene.folder / f"{name}.json").write_text(json.dumps(content, ensure_ascii=False, indent=1), "utf-8")
    lines = (
        json.dumps({**event, "at": round(event["at"] - started, 3)}, ensure_ascii=False) for event in log
    )
    (scene.folder / "log.jsonl").write_text("".join(f"{line}\n" for line in lines), "utf-8")
    for number, step in enumerate(claim.outcome.get("steps", ())):
        for name, picture in step.get("pictures", {}).items():
            if (path := Path(picture)).exists():
                shutil.copy(path, scene.folder / f"step-{number}-{name}{path.suffix}")
