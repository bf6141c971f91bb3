"""Opens a job's scene without Truehand, drives it with xdotool and takes pictures."""

import shutil
import time
from pathlib import Path

from benchmarks.field.catalogue import Job
from benchmarks.field.scene import Scene, open_scene

ACTIONS = (
    "click X Y, double X Y, right X Y, move X Y, wheel NOTCHES, key KEY..., type TEXT, sleep SECONDS, shot"
)
_BUTTONS = {"click": "click 1", "double": "click --repeat 2 --delay 60 1", "right": "click 3", "move": ""}


def look(job: Job, actions: list[str], output: Path) -> None:
    shutil.rmtree(output, ignore_errors=True)
    output.mkdir(parents=True)
    with open_scene(tree=False, chinese=job.chinese) as scene:
        judge = job.set_up(scene)
        pictures = 0
        for action in [*actions, "shot"]:
            if action == "shot":
                pictures += 1
                scene.picture().save(path := output / f"{pictures}.png")
                print(path, scene.titles())
            else:
                _act(scene, action)
                scene.settle()
        missing, unasked = judge.compare()
        shutil.copytree(scene.home, output / "home", symlinks=True, ignore=_not_worth_keeping)
    print(f"still missing: {missing}\nnot asked for: {unasked}")


def _not_worth_keeping(folder: str, names: list[str]) -> list[str]:
    return [name for name in names if name in (".cache", ".chromium") or Path(folder, name).is_socket()]


def _act(scene: Scene, action: str) -> None:
    verb, _, rest = action.partition(" ")
    if verb in _BUTTONS:
        scene.run("xdotool", "mousemove", *rest.split(), "sleep", 0.1, *_BUTTONS[verb].split())
    elif verb == "wheel":
        scene.run("xdotool", "click", "--repeat", abs(int(rest)), 5 if int(rest) > 0 else 4)
    elif verb == "key":
        scene.run("xdotool", "key", "--delay", 150, *rest.split())
    elif verb == "type":
        scene.run("xdotool", "type", "--delay", 60, "--", rest.replace("{home}", str(scene.home)))
    elif verb == "sleep":
        time.sleep(float(rest))
    else:
        raise SystemExit(f"{action!r} is no action. There are: {ACTIONS}.")
