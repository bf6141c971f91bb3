"""A model program that knows what really happened, and one step against it, judged by the real core.

It does nothing that no screen could disprove: it does not lie, or take a success back after the hold.
"""

import itertools
from dataclasses import dataclass
from functools import cache

from truehand.policies import proof
from truehand.policies.proof import Cause, Claim, OtherInput, PointerLeft, Read, Result

HOLD, TIMEOUT, TICK, PROMPT = 0.25, 1.5, 0.0625, 0.6
OWN, ELSEWHERE = frozenset({0}), frozenset({1})
NEVER = 99.0

# When its message shows and goes, counted from the click.
BUTTONS = {
    "works": (0.0625, NEVER),
    "briefly": (0.0625, 0.5),
    "slow": (1.25, NEVER),
    "late": (TIMEOUT + 0.25, NEVER),
    "dead": (NEVER, NEVER),
    "takes it back": (0.25, 0.4),
    "says the opposite": (0.0625, NEVER),
    "only on hover": (0.0625, NEVER),
    "old message": (-NEVER, NEVER),
    "reports an error too": (0.0625, NEVER),
}
WORKING = ("works", "briefly", "slow", "late")

# Input at 0.3 s that is not the step's own, and when it makes the message show.
INTRUSIONS = {
    "none": (None, NEVER),
    "popup": (OtherInput(0.3, Cause.POPUP_RULE, OWN, 0.3 + PROMPT), NEVER),
    "popup that does it": (OtherInput(0.3, Cause.POPUP_RULE, OWN, 0.3 + PROMPT), 0.5),
    "popup elsewhere": (OtherInput(0.3, Cause.POPUP_RULE, ELSEWHERE, 0.3 + PROMPT), NEVER),
    "person who does it": (OtherInput(0.3, Cause.PERSON, OWN), 1.2),
    "person elsewhere": (OtherInput(0.3, Cause.PERSON, ELSEWHERE), NEVER),
    "run that does it": (OtherInput(0.3, Cause.OTHER_RUN, None), 0.5),
}


@dataclass(frozen=True)
class Scene:
    button: str
    intrusion: str = "none"
    stalls: bool = False
    """No picture is taken from 0.2 s to 1 s."""
    pointer_leaves: float = 0.0
    recovery_does_it: bool = False

    @property
    def works(self):
        return self.button in WORKING

    @property
    def provable(self):
        undisturbed = self.intrusion in ("none", "popup elsewhere", "person elsewhere")
        return undisturbed and self.button in ("works", "slow")

    def read(self, time, recovered_at=NEVER):
        shows, goes = BUTTONS[self.button]
        goes = self.pointer_leaves + 0.1 if self.button == "only on hover" else goes
        by_others = time >= INTRUSIONS[self.intrusion][1] or (self.recovery_does_it and time > recovered_at)
        own = shows <= time < goes
        doubtful = own and not by_others and self.button == "says the opposite"
        return Read(
            time, own or by_others, doubtful, against=time > 0 and self.button == "reports an error too"
        )


SCENES = [
    Scene(*each) for each in itertools.product(BUTTONS, INTRUSIONS, (False, True), (0.0, 0.5), (False, True))
]


@cache
def finding(scene, *, after_recovery=False):
    """Of the attempt, or of the look that a retry takes before it sends again."""
    intrusion, baseline = INTRUSIONS[scene.intrusion][0], scene.read(-TICK)
    events = [each for each in (intrusion, baseline) if each and getattr(each, "answer", False) is False]
    start, recovered_at = (TIMEOUT + 0.5, TIMEOUT + 0.25) if after_recovery else (0.0, NEVER)
    events += [OtherInput(recovered_at, Cause.RECOVERY, OWN)] if after_recovery else []
    claim = Claim(HOLD, max(start, TIMEOUT), effect=True, programs=OWN, hovering=True)
    left = False
    for time in (start + tick * TICK for tick in itertools.count()):
        if scene.stalls and 0.2 < time < 1:
            continue
        if not left and time >= scene.pointer_leaves:
            events.append(PointerLeft(scene.pointer_leaves))
            left = True
        events.append(scene.read(time, recovered_at))
        if (found := proof.judge(claim, events)).result is not Result.PENDING:
            return found
    return None
