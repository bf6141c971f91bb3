"""A job is `jobs/roundN/PROGRAM-TASK.yaml`, set up by the function `TASK` of `PROGRAM.py` beside it."""

import importlib
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from types import ModuleType

from benchmarks.field.judge import Judge
from benchmarks.field.scene import Scene

JOBS = Path(__file__).with_name("jobs")


@dataclass(frozen=True)
class Job:
    folder: Path
    name: str

    @property
    def file(self) -> Path:
        return self.folder / f"{self.name}.yaml"

    @property
    def round(self) -> int:
        return int(self.folder.name.removeprefix("round"))

    @property
    def program(self) -> str:
        return self.name.partition("-")[0]

    @property
    def chinese(self) -> bool:
        return self.name.endswith("-zh")

    @property
    def packages(self) -> list[str]:
        return self._module.PACKAGES

    @property
    def set_up(self) -> Callable[[Scene], Judge]:
        return getattr(self._module, self.name.partition("-")[2].replace("-", "_"))

    @property
    def _module(self) -> ModuleType:
        return importlib.import_module(f"benchmarks.field.jobs.{self.folder.name}.{self.program}")


def all_jobs() -> list[Job]:
    return [Job(file.parent, file.stem) for file in sorted(JOBS.glob("round*/*.yaml"))]


def chosen(names: list[str]) -> list[Job]:
    """A name is that of a job, a program or a round. No name stands for all."""
    named = {job: {job.name, job.program, job.folder.name} for job in all_jobs()}
    if unknown := set(names).difference(*named.values()):
        raise SystemExit(f"No job, program or round is called {', '.join(sorted(unknown))}.")
    return [job for job, known in named.items() if not names or known.intersection(names)]


def planned(name: str) -> Job:
    """A job whose file need not have been written yet."""
    for module in JOBS.glob(f"round*/{name.partition('-')[0]}.py"):
        return Job(module.parent, name)
    raise SystemExit(f"There is no jobs/roundN/{name.partition('-')[0]}.py to set up {name}.")
