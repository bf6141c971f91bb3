"""Moves files so that no crash, race or full disk can lose one."""

from truehand.actors.files.names import CATEGORIES
from truehand.actors.files.patterns import Pattern
from truehand.actors.files.plan import plan
from truehand.actors.files.recover import recover, sole_mover
from truehand.actors.files.report import Report, added, report, sum_up
from truehand.actors.files.rules import FileRefusal, Filters, Guard, Rules
from truehand.actors.files.transfer import transfer
from truehand.actors.files.undo import Undo
from truehand.actors.files.work import Work
from truehand.actors.files.writers import has_writer

__all__ = [
    "CATEGORIES",
    "FileRefusal",
    "Filters",
    "Guard",
    "Pattern",
    "Report",
    "Rules",
    "Undo",
    "Work",
    "added",
    "has_writer",
    "plan",
    "recover",
    "report",
    "sole_mover",
    "sum_up",
    "transfer",
]
