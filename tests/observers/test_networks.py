"""What a user is told when onnxruntime cannot be loaded."""

from types import SimpleNamespace

import pytest

from truehand.app.doctor import examine
from truehand.observers import networks


@pytest.mark.parametrize(
    ("system", "error", "advice"),
    [
        ("win32", ImportError("DLL load failed while importing onnxruntime_pybind11_state"), "Visual C++"),
        ("win32", ModuleNotFoundError("No module named 'onnxruntime'"), "Reinstall"),
        ("linux", ImportError("libstdc++.so.6: cannot open shared object file"), "Reinstall"),
    ],
)
async def test_doctor_names_the_cause_and_the_cure(monkeypatch, system, error, advice):
    def fail(_name):
        raise error

    monkeypatch.setattr(networks, "sys", SimpleNamespace(platform=system))
    monkeypatch.setattr(networks, "importlib", SimpleNamespace(import_module=fail))
    (ocr,) = [check async for check in examine(None) if check.name == "ocr"]
    assert ocr.level == "problem" and str(error) in ocr.message and advice in ocr.suggestion
