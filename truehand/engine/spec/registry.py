"""Steps and conditions by their key. Built-in ones register exactly as a plug-in's do."""

from __future__ import annotations

import importlib
import pkgutil
from collections.abc import Mapping
from functools import cached_property
from importlib.metadata import entry_points
from typing import Any, Generic, TypeVar

from pydantic import ValidationInfo

from truehand.engine.spec.base import Spec, did_you_mean, reject
from truehand.model.errors import BadInput

S = TypeVar("S", bound=Spec)


class Registry(Generic[S]):
    def __init__(self, noun: str) -> None:
        self._noun = noun
        self._registered: dict[str, Any] = {}

    def add(self, key: str, kind: type[S]) -> None:
        self._registered[key] = kind

    @cached_property
    def kinds(self) -> Mapping[str, type[S]]:
        package = importlib.import_module(f"truehand.engine.{self._noun}s")
        for module in pkgutil.iter_modules(package.__path__, f"{package.__name__}."):
            importlib.import_module(module.name)
        for plugin in entry_points(group=f"truehand.{self._noun}s"):
            try:
                plugin.load()
            except Exception as error:
                raise BadInput(
                    f'The plug-in {self._noun} "{plugin.name}" ({plugin.value}) did not load: {error}',
                    "Mend or uninstall the package that provides it.",
                ) from error
        return self._registered

    def kind_of(self, raw: Mapping[str, Any]) -> type[S] | None:
        named = [key for key in raw if key in self.kinds]
        # `{text: Saved, window: Ledger}` names two conditions, but only one of them takes both keys.
        return next((self.kinds[key] for key in named if set(named) <= set(self.kinds[key].keys())), None)

    def parse(self, raw: Any, info: ValidationInfo) -> S:
        """The spec named by the one registered key of a mapping."""
        if not isinstance(raw, Mapping) or not raw:
            example = "click: Save" if self._noun == "step" else "{contains: Saved}"
            reject(f"a {self._noun} is a mapping such as `{example}`")
        named = [key for key in raw if key in self.kinds]
        if not named:
            shared = set.intersection(*(set(kind.keys()) for kind in self.kinds.values()))
            strangers = [str(key) for key in raw if key not in shared]
            if not strangers:
                reject(f"this {self._noun} does not say what it is; {did_you_mean('', self.kinds)}")
            reject(
                f'unknown {self._noun} "{strangers[0]}"; {did_you_mean(strangers[0], self.kinds)}',
                strangers[0],
            )
        kind = self.kind_of(raw)
        if kind is None:
            advice = (
                "start each with its own `- `" if self._noun == "step" else "join them with `all` or `any`"
            )
            reject(f'"{named[0]}" and "{named[1]}" are two {self._noun}s; {advice}', named[1])
        return kind.model_validate(raw, context=info.context)
