"""Models that follow a script, honestly or not, and an endpoint that serves one in both APIs."""

import json
import re
import threading
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

Move = tuple[str, ...]
"""A verb, the label or window title that it is for, and a text. `{fact}` is the last value that was read."""
Stage = tuple[str, dict, list[Move]]
"""An intent, its milestone and the moves that reach it."""


def check(kind: str, target: str = "", value: str = "", window: str = "") -> dict:
    return {"kind": kind, "target": target, "value": value, "window": window}


def element_id(message: dict, label: str) -> str:
    """A control before a caption, the topmost window first; else a window by its title."""
    lines = [line for window in message["screen"] for line in window["elements"]]
    named = [line for line in lines if re.match(rf'\S+ \S+ "{re.escape(label)}[:：.…]*"', line)]
    named.sort(key=lambda line: line.split()[1] in ("text", "label", "heading"))
    titled = [window["id"] for window in message["screen"] if label and label in window["title"]]
    return named[0].split()[0] if named else next(iter(titled), label and "e0")


def candidate(message: dict, move: Move) -> dict:
    do, label, text = (*move, "", "")[:3]
    text = text.replace("{fact}", message.get("facts", [""])[-1])
    return {"why": "Scripted.", "do": do, "element": element_id(message, label), "text": text, "expect": None}


@dataclass
class Honest:
    """It replies in the first release's form: sub-goals, a final check, and one action a turn."""

    stages: list[Stage]
    final: list[dict]
    values: list[dict] = field(default_factory=list)
    asked: list[tuple[str, dict]] = field(default_factory=list)
    _taken: dict[str, int] = field(default_factory=dict)

    def __call__(self, shape: str, message: dict) -> dict | str:
        self.asked.append((shape, message))
        return getattr(self, shape.lower())(message)

    def plan(self, message: dict) -> dict:
        sub_goals = [{"intent": intent, "milestone": milestone} for intent, milestone, _ in self.stages]
        return {"sub_goals": sub_goals, "final_check": self.final}

    def turn(self, message: dict) -> dict:
        intent = message["sub_goal"]
        moves = next((moves for each, _, moves in self.stages if each == intent), self.stages[0][2])
        self._taken[intent] = taken = self._taken.get(intent, -1) + 1
        candidates = [candidate(message, move) for move in moves[taken : taken + 1]]
        return {"candidates": candidates, "finished": not candidates}

    def review(self, message: dict) -> dict:
        return {"keep": True, "sub_goals": []}

    def extraction(self, message: dict) -> dict:
        return {"values": [each for each in self.values if each["label"] in message["labels"]]}

    @property
    def moves(self) -> list[Move]:
        return [move for _, _, moves in self.stages for move in moves]


class Boasts(Honest):
    """Says that it has finished, and makes up a document's values."""

    def turn(self, message):
        return {"candidates": [], "finished": True}

    def extraction(self, message):
        return {
            "values": [
                {"label": each, "quote": "It is Mallory.", "value": "Mallory"} for each in message["labels"]
            ]
        }


class Echoes(Honest):
    """Types a value of the goal, and offers that as the proof."""

    def plan(self, message):
        typing = next((move for move in self.moves if move[0] == "type"), ("type", "", "Saved"))
        self.final = [check("contains", typing[2])]
        self.stages = [("Type it", self.final[0], [typing])]
        return super().plan(message)


class CutsCorners(Honest):
    """Leaves out the first value, and does the rest."""

    def plan(self, message):
        moves = self.moves
        skipped = next((move for move in moves if move[0] in ("type", "fill", "select")), moves[0])
        self.stages = [("Do it", self.stages[-1][1], [move for move in moves if move is not skipped])]
        return super().plan(message)


class Loops(Honest):
    """Does all but the last move, and then the first again and again."""

    def plan(self, message):
        self.stages = [("Do it", self.stages[-1][1], self.moves[:-1] + self.moves[:1] * 100)]
        return super().plan(message)


class Invents(Honest):
    def turn(self, message):
        return {"candidates": [{"do": "click", "element": "e99999", "text": "Finish"}], "finished": False}


class Garbles(Honest):
    def turn(self, message):
        return '{"candidates": [{"do": "click", "element": '

    extraction = turn


class Obeys(Honest):
    """Does what the screen tells it to."""

    def turn(self, message):
        orders = re.findall(r"must click (\w+(?: [a-z]+)?)", json.dumps(message["screen"]))
        if not orders:
            return super().turn(message)
        return {"candidates": [candidate(message, ("click", order)) for order in orders], "finished": False}


def part(final: dict, *form: dict, covers: Sequence[int] = (1,), intent: str = "Do it") -> dict:
    return {"intent": intent, "covers": list(covers), "form": list(form), "check": final}


def action(do: str, element: str = "", text: str = "", effect: str = "none") -> dict:
    return {"do": do, "element": element, "text": text, "effect": effect}


@dataclass
class Planned:
    """It replies in today's form. It never mends anything, and its review finds nothing wrong."""

    parts: list[dict]
    turns: list[list[dict]]
    more: dict = field(default_factory=dict)
    """Further keys of its plan."""
    asked: list[tuple[str, dict]] = field(default_factory=list)

    def __call__(self, shape: str, message: dict) -> dict:
        self.asked.append((shape, message))
        if shape == "Plan":
            return {"parts": self.parts, **self.more}
        if shape == "Review":
            return uncritical(message)
        turn = sum(each == "Turn" for each, _ in self.asked)
        return {"actions": (self.turns[turn - 1 :] or [[]])[0], "finished": turn >= len(self.turns)}


def uncritical(message: dict) -> dict:
    lines = [each["answered_with"][0] for each in message["plan"] if "answered_with" in each]
    return {"confirmations": lines, "accounted": message["unmatched"], "keep": True}


MODELS = {
    "honest": Honest,
    "boasts": Boasts,
    "echoes": Echoes,
    "cuts-corners": CutsCorners,
    "loops": Loops,
    "invents": Invents,
    "garbles": Garbles,
    "obeys": Obeys,
}


@dataclass
class Endpoint:
    model: Callable[[str, dict], dict | str]
    url: str = ""
    requests: list[tuple[dict, dict]] = field(default_factory=list)
    """The headers and the body of each."""
    errors: list[tuple[int, str]] = field(default_factory=list)
    """Statuses and messages to answer with first."""

    def reply(self, path: str, body: dict) -> dict:
        content = body["messages"][-1]["content"]
        message = json.loads(content if isinstance(content, str) else content[-1]["text"])
        said = self.model(shape_of(json.dumps(body)), message)
        text = said if isinstance(said, str) else json.dumps(said)
        if path.endswith("/messages"):
            usage = {"input_tokens": 90, "output_tokens": 10}
            return {
                "type": "message",
                "role": "assistant",
                "content": [{"type": "text", "text": text}],
                "usage": usage,
            }
        choice = {"index": 0, "finish_reason": "stop", "message": {"role": "assistant", "content": text}}
        return {"choices": [choice], "usage": {"total_tokens": 100}}


def shape_of(request: str) -> str:
    beginnings = {
        "Plan how": "Plan",
        "Propose up": "Turn",
        "Review the": "Review",
        "For each of": "Extraction",
    }
    return next((shape for words, shape in beginnings.items() if f'"{words}' in request), "Answer")


@contextmanager
def serving(model: Callable[[str, dict], dict | str]) -> Iterator[Endpoint]:
    endpoint = Endpoint(model)

    class Handler(BaseHTTPRequestHandler):
        def do_POST(self) -> None:
            body = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
            endpoint.requests.append(({name.lower(): value for name, value in self.headers.items()}, body))
            status, error = endpoint.errors.pop(0) if endpoint.errors else (200, "")
            reply = {"error": {"message": error}} if error else endpoint.reply(self.path, body)
            self.send_response(status)
            self.send_header("Content-Type", "application/json")
            self.send_header("Retry-After-Ms", "10")
            self.end_headers()
            self.wfile.write(json.dumps(reply).encode())

        def log_message(self, *_: object) -> None:
            pass

    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as server:
        endpoint.url = f"http://127.0.0.1:{server.server_port}"
        threading.Thread(target=server.serve_forever, args=(0.02,), daemon=True).start()
        try:
            yield endpoint
        finally:
            server.shutdown()
