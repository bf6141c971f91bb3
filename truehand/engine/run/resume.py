"""What `--resume` need not do again."""

from __future__ import annotations

from collections import Counter
from collections.abc import Sequence

from truehand.model.outcome import Status, StepResult
from truehand.observers import processes

RESUMED = "done_before"


class Resumption:
    def __init__(self, earlier: Sequence[StepResult] = ()) -> None:
        """`earlier` has the steps of the run to resume, after those of the runs that it resumed."""
        done = [result for result in earlier if result.status == Status.VERIFIED]
        self._rows = Counter(
            (r.path, r.turn[:-1], r.details["digest"]) for r in done if "digest" in r.details
        )
        latest = {result.path: result for result in earlier if not result.turn}
        self._steps = {
            path: r for path, r in latest.items() if r.status == Status.VERIFIED or r.reason == RESUMED
        }
        self._reached_a_loop = any(result.turn for result in earlier)

    def take_row(self, path: str, outer_turn: tuple[int, ...], digest: str) -> bool:
        """Rows are known by their content, so the file may be mended or sorted between runs."""
        key = (path, outer_turn, digest)
        self._rows[key] -= 1
        return self._rows[key] >= 0

    def step_done(self, path: str) -> StepResult | None:
        """A restarted program has forgotten the steps that prepared it for the loop, such as signing in."""
        result = self._steps.get(path)
        pid = result.details.get("pid") if result else None
        return None if self._reached_a_loop and pid and not processes.is_running(pid) else result
