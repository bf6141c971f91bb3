"""Tables, rows and frames, from their rules and from how their ink lines up. Nothing here reads text."""

from truehand.observers.tables.grid import Grid, grid_under, row_round
from truehand.observers.tables.neighbours import frame_round, ink_after, is_blank, whole_words
from truehand.observers.tables.stitching import Stitching

__all__ = [
    "Grid",
    "Stitching",
    "frame_round",
    "grid_under",
    "ink_after",
    "is_blank",
    "row_round",
    "whole_words",
]
