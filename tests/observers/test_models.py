"""The recogniser's model is changed once and kept."""

import numpy as np
import pytest

from truehand.model.errors import TruehandError
from truehand.observers.text import models


def works(session):
    return session.run(None, {"x": np.ones((1, 3, models.LINE_HEIGHT, 64), np.float32)})[0].shape[1] == 8


def test_it_is_made_once_and_again_if_it_is_damaged(tmp_path, monkeypatch):
    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path))
    assert works(models.open_recogniser())
    [kept] = (tmp_path / "truehand").iterdir()
    made = kept.stat()
    assert works(models.open_recogniser())
    assert kept.stat().st_mtime_ns == made.st_mtime_ns
    kept.write_bytes(kept.read_bytes()[:1000])
    assert works(models.open_recogniser())
    assert kept.stat().st_size == made.st_size


def test_it_works_without_a_cache_folder(tmp_path, monkeypatch):
    (tmp_path / "file").touch()
    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path / "file"))
    assert works(models.open_recogniser())


def test_a_damaged_original_is_named(tmp_path, monkeypatch):
    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path))
    (tmp_path / "model.onnx").write_text("no model")
    monkeypatch.setattr(models, "_path", lambda name: tmp_path / "model.onnx")
    with pytest.raises(TruehandError, match="could not be prepared"):
        models.open_recogniser()
