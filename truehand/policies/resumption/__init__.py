"""What a resumed run need not do again, or why that cannot be told.

A job is given as a tree of `Action`, `Choice` and `Loop`. `identify` says what each part is known by, and a
run stores that with the part's result. `decide` lays those records over the job as it is now.

- An *effect* is a step that must not happen twice. It is known by what it does and by its *form*: the values
  that were set since the last effect on the screen. So the Book after Ada is not the Book after Bo.
- A form is done exactly when its effect is. Until then it is entered again, as the program may have lost it.
- Effects that are alike are counted, and told apart by the effect before each.
- A row is known by its content and its effects, and is a little job of its own.
- An effect that was done and is no longer in the job may have been edited into any that would now be sent.
  That is unclear, unless the job has only lost steps or rows since.
- Where a loop goes on after a bad row, nobody is there to look at that row, and the screen moves on. It is
  run again only if nothing of it can have happened, and is otherwise *held*.
"""

from truehand.policies.resumption.identity import (
    Action,
    Choice,
    Loop,
    Node,
    Role,
    Row,
    digest,
    forms,
    identify,
    identify_rows,
    total,
)
from truehand.policies.resumption.matching import Decision, decide
from truehand.policies.resumption.records import Record, State

__all__ = [
    "Action",
    "Choice",
    "Decision",
    "Loop",
    "Node",
    "Record",
    "Role",
    "Row",
    "State",
    "decide",
    "digest",
    "forms",
    "identify",
    "identify_rows",
    "total",
]
