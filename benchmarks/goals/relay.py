"""python -m benchmarks.goals.relay FOLDER [REPLY | -]

Lets a person or an agent play the model of `python -m benchmarks.goals --relay FOLDER`. It prints the request
that waits. Given a reply, or - to read one from the standard input, it first hands that in.
"""

import base64
import json
import sys
import time
from collections.abc import Callable
from pathlib import Path

_PATIENCE = 500
_ENDED = "ended"


class Relay:
    """A model whose replies are files. Request N is `N.request.json`, perhaps with `N.png`."""

    def __init__(self, folder: Path, last_request: Callable[[], dict]) -> None:
        self._folder, self._last_request = folder, last_request
        folder.mkdir(parents=True, exist_ok=True)
        (folder / _ENDED).unlink(missing_ok=True)

    def __call__(self, shape: str, message: dict) -> str:
        stem = self._folder / f"{len(list(self._folder.glob('*.request.json'))) + 1:04}"
        system, user = self._last_request()["messages"]
        for part in user["content"] if isinstance(user["content"], list) else ():
            if part["type"] == "image_url":
                stem.with_suffix(".png").write_bytes(
                    base64.b64decode(part["image_url"]["url"].partition(",")[2])
                )
        _write(
            stem.with_suffix(".request.json"), json.dumps({"system": system["content"], "message": message})
        )
        while not (reply := stem.with_suffix(".reply")).exists():
            time.sleep(0.1)
        return reply.read_text("utf-8")


def end(folder: Path) -> None:
    folder.mkdir(parents=True, exist_ok=True)
    (folder / _ENDED).touch()


def _write(path: Path, text: str) -> None:
    (draft := path.with_suffix(".tmp")).write_text(text, "utf-8")
    draft.replace(path)


def _waiting(folder: Path) -> Path | None:
    stems = (path.with_name(path.name.partition(".")[0]) for path in sorted(folder.glob("*.request.json")))
    return next((stem for stem in reversed(list(stems)) if not stem.with_suffix(".reply").exists()), None)


def _show(stem: Path) -> None:
    """A prompt that has been shown once is only named."""
    request = json.loads(stem.with_suffix(".request.json").read_text("utf-8"))
    earlier = (path for path in stem.parent.glob("*.request.json") if path.name < stem.name)
    known = any(json.loads(path.read_text("utf-8"))["system"] == request["system"] for path in earlier)
    print(f"REQUEST {stem.name}")
    print(f"SYSTEM, as before: {request['system'][:40]}…" if known else f"SYSTEM: {request['system']}")
    print("USER:", json.dumps(request["message"], ensure_ascii=False))
    if stem.with_suffix(".png").exists():
        print("PICTURE:", stem.with_suffix(".png"))


def main() -> int:
    if len(sys.argv) not in (2, 3):
        sys.exit(__doc__)
    folder, deadline = Path(sys.argv[1]), time.monotonic() + _PATIENCE
    if len(sys.argv) == 3:
        if (stem := _waiting(folder)) is None:
            sys.exit("No request is waiting for a reply.")
        _write(stem.with_suffix(".reply"), sys.stdin.read() if sys.argv[2] == "-" else sys.argv[2])
    while (stem := _waiting(folder)) is None and not (folder / _ENDED).exists():
        if time.monotonic() > deadline:
            print("Nothing yet. Run this again, without a reply.")
            return 0
        time.sleep(0.2)
    _show(stem) if stem else print("The suite has ended.")
    return 0


if __name__ == "__main__":
    sys.exit(main())
