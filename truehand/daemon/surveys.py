"""A survey of the screen as JSON, picture and all, for the control socket."""

from __future__ import annotations

import base64
import zlib
from dataclasses import fields
from typing import Any, get_type_hints

import numpy as np

from truehand.engine.screen.inspect import Survey
from truehand.model.frame import Frame
from truehand.model.geometry import Layout
from truehand.model.outcome import Json
from truehand.model.serial import adapter, from_json, to_json


def pack_survey(survey: Survey) -> Json:
    frame, pixels = survey.frame, survey.frame.crop()
    packed = {name: adapter(kind).dump_python(getattr(survey, name), mode="json") for name, kind in _plain()}
    packed["frame"] = {
        "layout": to_json(frame.layout),
        "time": frame.time,
        "shape": pixels.shape,
        "pixels": base64.b64encode(zlib.compress(pixels.data, 1)).decode(),
    }
    return packed


def unpack_survey(packed: Json) -> Survey:
    frame = packed["frame"]
    pixels = np.frombuffer(zlib.decompress(base64.b64decode(frame["pixels"])), np.uint8)
    return Survey(
        frame=Frame.of(pixels.reshape(frame["shape"]), from_json(Layout, frame["layout"]), frame["time"]),
        **{name: adapter(kind).validate_python(packed[name]) for name, kind in _plain() if name in packed},
    )


def _plain() -> list[tuple[str, Any]]:
    kinds = get_type_hints(Survey)
    return [(field.name, kinds[field.name]) for field in fields(Survey) if field.name != "frame"]
