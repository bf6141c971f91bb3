"""Controls recognised from pixels, for programs with no accessibility tree. None means "cannot tell"."""

from truehand.observers.controls.fields import field_beside
from truehand.observers.controls.ink import has_ink, is_masked, looks_disabled, looks_veiled, same_style
from truehand.observers.controls.panels import edge_crosses, panel_around
from truehand.observers.controls.ticks import tick_box

__all__ = [
    "edge_crosses",
    "field_beside",
    "has_ink",
    "is_masked",
    "looks_disabled",
    "looks_veiled",
    "panel_around",
    "same_style",
    "tick_box",
]
