"""From an element to a target that finds it, for the recorder, the dashboard's picker, goals and refusals.

Each target is tried with the matcher that jobs use before it is given out.
"""

from truehand.engine.locate.describe.cells import cell_of
from truehand.engine.locate.describe.landmarks import LONGEST_LABEL
from truehand.engine.locate.describe.targets import names_of, target_for
from truehand.engine.locate.describe.trial import Finder, Written, finds, found_by

__all__ = ["LONGEST_LABEL", "Finder", "Written", "cell_of", "finds", "found_by", "names_of", "target_for"]
