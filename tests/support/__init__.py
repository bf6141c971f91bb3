"""Helpers that tests and benchmarks share."""

from tests.support.programs import TK_PYTHON, calc_argv, chromium_argv, firefox_argv
from tests.support.waiting import eventually, eventually_sync

__all__ = ["TK_PYTHON", "calc_argv", "chromium_argv", "eventually", "eventually_sync", "firefox_argv"]
