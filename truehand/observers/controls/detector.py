"""Finds controls in pixels with two small trained networks; docs/detector.md describes them."""

from __future__ import annotations

import hashlib
import threading
from collections import OrderedDict, deque
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cache, partial
from pathlib import Path
from typing import Any

import numpy as np

from truehand.model.errors import TruehandError
from truehand.model.frame import Frame, Pixels
from truehand.model.geometry import PixelBox
from truehand.model.screen import Detection, State
from truehand.observers.controls.patches import Patch
from truehand.observers.controls.proposals import ROLES, STATES, Maps, Proposal, softmax
from truehand.observers.controls.tiles import TiledProposer, TiledWindow
from truehand.observers.frame_cache import excerpt, same_tiles
from truehand.observers.networks import open_network

WEIGHTS = Path(__file__).parent
PROPOSER, CLASSIFIER = "detector.onnx", "classifier.onnx"
_KEPT_PATCHES = 4096
_SMALL_WINDOW = 80


@dataclass(frozen=True, slots=True)
class Thresholds:
    """Chosen on the validation split."""

    control: float = 0.5
    icon: float = 0.85
    """Higher, because a character taken for an icon is lost."""
    state: float = 2.5
    """The log odds, either way, from which a state is stated."""
    shaded_state: float = 4.0
    """The same for a disabled control and a selected tab, which differ from the others only by a shade."""

    def for_state(self, state: State, role: str) -> float:
        return self.shaded_state if state == "disabled" or role == "tab" else self.state


_VALIDATED = Thresholds()


class ControlDetector:
    """Remembers its results by the pixels that they came from. Threads may share one."""

    def __init__(self, weights: Path = WEIGHTS, thresholds: Thresholds = _VALIDATED) -> None:
        self.thresholds = thresholds
        self.proposer = TiledProposer(partial(run, weights / PROPOSER))
        self._classifier = partial(run, weights / CLASSIFIER)
        self._known: OrderedDict[bytes, Maps] = OrderedDict()
        self._answers: deque[tuple[Frame, PixelBox, PixelBox, tuple[Detection, ...]]] = deque(maxlen=4)
        """A wait asks about a still window again and again."""
        self._lock = threading.Lock()

    def detect(self, frame: Frame, box: PixelBox, within: PixelBox | None = None) -> tuple[Detection, ...]:
        """The controls of the window at `box` that overlap `within`, each whole, from the top down.

        All boxes are in the frame's pixels. A control comes out the same whatever `within` is.
        """
        box = box.clip(frame.box)
        wanted = box if within is None else within.clip(box)
        if not wanted.area:
            return ()
        with self._lock:
            for then, *asked, answer in self._answers:
                if asked == [box, wanted] and same_tiles(then, frame, box):
                    return answer
            proposals = self.proposer.proposals(TiledWindow(frame, box), wanted)
            found = [one for proposal in proposals for one in self._judged(frame, box, proposal, wanted)]
            answer = tuple(sorted(found, key=lambda one: (one.box.y, one.box.x)))
            self._answers.append((excerpt(frame, box), box, wanted, answer))
        return answer

    def _judged(
        self, frame: Frame, window: PixelBox, proposal: Proposal, wanted: PixelBox
    ) -> Iterator[Detection]:
        """The proposal or its parts, whichever is the more convincing."""
        rivals = [one for one in (proposal, *proposal.parts) if one.box.overlaps(window)]
        if not any(one.box.overlaps(wanted) for one in rivals):
            return
        whole, *parts = (self._detection(frame, window, one) for one in rivals)
        for one in parts if any(part.confidence > whole.confidence for part in parts) else [whole]:
            least = self.thresholds.icon if one.role == "icon" else self.thresholds.control
            # A small window, such as a tooltip, has the outline of a control.
            is_window = one.box.area > 0.8 * window.area and window.height < _SMALL_WINDOW
            if one.confidence >= least and one.box.overlaps(wanted) and not is_window:
                yield one

    def _detection(self, frame: Frame, window: PixelBox, proposal: Proposal) -> Detection:
        box, roles = proposal.box.clip(window), proposal.layer.roles
        scores = self._scores(frame, window, box)
        shares = softmax(scores[: 1 + len(ROLES)])[[1 + ROLES.index(role) for role in roles]]
        agreed = softmax(np.log(shares + 1e-9) + 0.5 * np.log(proposal.roles + 1e-9))
        role = roles[int(agreed.argmax())]
        confidence = float(shares.sum() * agreed.max() * proposal.belief**0.5)
        both = (scores[1 + len(ROLES) :] + proposal.states) / 2
        odds: dict[State, float] = {
            state: both[at] for at, state in enumerate(STATES) if role in STATES[state]
        }
        states = frozenset(state for state in odds if odds[state] >= self.thresholds.for_state(state, role))
        unsure = frozenset(
            state for state in odds if abs(odds[state]) < self.thresholds.for_state(state, role)
        )
        return Detection(role, box, round(confidence, 3), states, unsure)

    def _scores(self, frame: Frame, window: PixelBox, box: PixelBox) -> Maps:
        patch = Patch(box)
        shown = patch.source.clip(window)
        pixels = frame.crop(shown)
        layout = repr((box.moved(-shown.x, -shown.y), pixels.shape)).encode()
        key = layout + hashlib.sha256(pixels.data).digest()
        if key not in self._known:
            self._known[key] = self._classifier(patch.planes(patch.cut(pixels, shown))[None])[0]
            if len(self._known) > _KEPT_PATCHES:
                self._known.popitem(last=False)
        self._known.move_to_end(key)
        return self._known[key]


def run(weights: Path, planes: Pixels) -> Maps:
    scores: Maps = _session(weights).run(None, {"planes": planes})[0]
    return scores


@cache
def _session(weights: Path) -> Any:
    if not weights.is_file():
        raise TruehandError(f"The control detector's model {weights} is missing.", "Reinstall Truehand.")
    return open_network(str(weights))
