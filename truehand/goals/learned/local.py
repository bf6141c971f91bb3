"""A trained verifier in this process."""

from __future__ import annotations

import asyncio
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from functools import lru_cache
from pathlib import Path

from truehand.goals.learned.card import Card, read_card, require_extra
from truehand.goals.learned.question import DEADLINE, Question, question_of
from truehand.goals.verifier.case import Case, Opinion
from truehand.model.errors import TruehandError


class LocalClassifier:
    def __init__(self, judge: Callable[[Question], Opinion], deadline: float = DEADLINE) -> None:
        self.judge, self._deadline = judge, deadline
        self._thread = ThreadPoolExecutor(1, "verifier")

    async def __call__(self, case: Case) -> Opinion:
        return await self.answer(question_of(case))

    async def answer(self, question: Question) -> Opinion:
        try:
            async with asyncio.timeout(self._deadline):
                return await asyncio.wrap_future(self._thread.submit(self.judge, question))
        except TimeoutError:
            raise TruehandError(f"It took longer than {self._deadline:g} s.") from None
        except (RuntimeError, ValueError, MemoryError) as error:
            raise TruehandError(f"It failed: {error!r}.") from error


def open_folder(folder: Path) -> LocalClassifier:
    return _loaded(folder.resolve(), read_card(folder))


@lru_cache(maxsize=1)
def _loaded(folder: Path, card: Card) -> LocalClassifier:
    """A daemon opens it for each goal, and loading takes seconds."""
    require_extra()

    from truehand.goals.learned.network import Trained

    return LocalClassifier(Trained.load(folder, card).opinion)
