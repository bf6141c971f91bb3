"""Secrets by name, from the environment or the keyring."""

from __future__ import annotations

import os
import re
from collections.abc import Mapping
from typing import Annotated, Any

from pydantic import PlainValidator, WithJsonSchema

from truehand.engine.spec.base import Spec, Text
from truehand.model.errors import BadInput

KEYRING_SERVICE = "truehand"
_PREFIX = "TRUEHAND_SECRET_"


class Secret(Spec):
    verbatim = frozenset({"secret"})

    secret: Text


def _text_or_secret(value: Any) -> str | Secret:
    if isinstance(value, Mapping | Secret):
        return Secret.model_validate(value)
    if value is None or isinstance(value, list | tuple | bool):
        raise ValueError('write text in quotes, "" for none, or {secret: NAME}')
    return str(value)


TextOrSecret = Annotated[
    str | Secret,
    PlainValidator(_text_or_secret),
    WithJsonSchema({"type": ["string", "number", "object"], "description": "Text, or {secret: NAME}"}),
]


def secrets_in(spec: Spec) -> set[str]:
    if isinstance(spec, Secret):
        return {spec.secret}
    return {name for part in spec.parts() for name in secrets_in(part)}


def variable_for(name: str) -> str:
    return f"{_PREFIX}{re.sub(r'[^A-Za-z0-9]', '_', name).upper()}"


def lookup(name: str) -> str:
    """May block on the keyring, so call it off the event loop."""
    variable = variable_for(name)
    for spelling in (variable, variable.removeprefix(_PREFIX), name):
        if value := os.environ.get(spelling):
            return value

    import keyring

    try:
        stored, trouble = keyring.get_password(KEYRING_SERVICE, name), ""
    except Exception as error:  # Back ends raise their own kinds.
        stored, trouble = None, f" (the keyring did not answer: {type(error).__name__})"
    if not stored:
        raise BadInput(
            f'The secret "{name}" is not set{trouble}.',
            f"Set {variable} for Truehand, or run `keyring set {KEYRING_SERVICE} {name}`.",
        )
    return stored
