"""A model's replies to one goal, kept so that they can be given again, as they were or with an omission."""

import json
import re
from collections.abc import Callable
from dataclasses import dataclass, field
from pathlib import Path

from benchmarks.goals.scripted import uncritical

FOLDER = Path(__file__).with_name("recorded")


def _ids(message: dict) -> dict[str, str]:
    """Ids differ from run to run, so each stands for its role and label, and which of its twins it is."""
    lines = [(w["id"], f"window {w['title'].lstrip('*')}") for w in message.get("screen", ())]
    lines += [
        (found[1], found[2])
        for window in message.get("screen", ())
        for line in window["elements"]
        if (found := re.match(r'(\S+) (\S+ ".*?")(?: = | \(|$)', line, re.DOTALL))
    ]
    return {
        key: f"@{sum(each == name for _, each in lines[:n])} {name}" for n, (key, name) in enumerate(lines)
    }


def _renamed(reply: dict, names: dict[str, str]) -> dict:
    actions = [
        each | {key: names.get(each[key], each[key]) for key in ("element", "text") if key in each}
        for each in reply.get("actions", ())
    ]
    return reply | ({"actions": actions} if actions else {})


@dataclass
class Recorder:
    model: Callable[[str, dict], str]
    replies: list[dict] = field(default_factory=list)

    def __call__(self, shape: str, message: dict) -> str:
        said = self.model(shape, message)
        try:
            self.replies.append({"to": shape, "reply": _renamed(json.loads(said), _ids(message))})
        except (ValueError, AttributeError):
            self.replies.append({"to": shape, "reply": {}})
        return said

    def save(self, path: Path) -> None:
        path.write_text(
            "".join(f"{json.dumps(each, ensure_ascii=False)}\n" for each in self.replies), "utf-8"
        )


@dataclass
class Playback:
    """With `omit`, it is careless about that text: in its actions, and `in_plan` in its checks too."""

    name: str
    omit: str = ""
    in_plan: bool = False

    def __post_init__(self) -> None:
        lines = (FOLDER / f"{self.name}.jsonl").read_text("utf-8").splitlines()
        self._left = [json.loads(line) for line in lines]

    def __call__(self, shape: str, message: dict) -> dict:
        own = [each for each in self._left if each["to"] == shape]
        if shape == "Review" and (self.omit or not own):
            return uncritical(message)
        if shape != "Plan" or len(own) > 1:
            self._left = [each for each in self._left if not (own and each is own[0])]
        reply = own[0]["reply"] if own else {"finished": True}
        if shape == "Review":  # One that was recorded without this key kept the work as a whole.
            reply = {"accounted": message["unmatched"]} | reply
        reply = self._careless(reply) if self.omit and (shape == "Turn" or self.in_plan) else reply
        return _renamed(reply, {name: key for key, name in _ids(message).items()})

    def _careless(self, reply: dict) -> dict:
        def without(items: list[dict], keys: tuple[str, ...]) -> list[dict]:
            """It is taken out of a list of values; whatever else has it is dropped."""
            listed = re.compile(rf"{re.escape(self.omit)}, ?|, ?{re.escape(self.omit)}")
            cut = [each | {key: listed.sub("", each.get(key, "")) for key in keys} for each in items]
            return [each for each in cut if not any(self.omit in each[key] for key in keys)]

        if "parts" in reply:
            return reply | {
                "parts": [
                    p | {"form": without(p.get("form", []), ("target", "value"))} for p in reply["parts"]
                ]
            }
        return reply | {"actions": without(reply.get("actions", []), ("element", "text"))}


CARELESS = {
    "mail": ("report.pdf", "bob@example.org"),
    "chinese-form": ("李娜", "停车位"),
    "wizard": ("Student",),
    "payments": ("Cleo",),
    "save-as": ("Call Zoë",),
    "invoice-to-ledger": ("Harbour Freight", "{total}"),
}
"""What a careless model leaves out, by goal."""
