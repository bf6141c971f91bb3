"""Registers the `goal` step and the `ask` condition, through the same entry points as a plug-in's."""

from truehand.goals.ask import Ask
from truehand.goals.goal import Goal

__all__ = ["Ask", "Goal"]
