"""Opens the trained networks that read text and find controls."""

from __future__ import annotations

import importlib
import os
import sys
from typing import Any

from truehand.model.errors import TruehandError

_NEEDS_CPP = (
    "It needs Microsoft's Visual C++ runtime (MSVCP140.dll), which a new Windows lacks. Install or update it "
    "with `winget install Microsoft.VCRedist.2015+.x64`, or from https://aka.ms/vs/17/release/vc_redist.x64.exe"
)


def runtime() -> Any:
    os.environ.setdefault("ORT_DISABLE_TELEMETRY", "1")
    try:
        return importlib.import_module("onnxruntime")
    except ImportError as error:
        lacks_library = sys.platform == "win32" and not isinstance(error, ModuleNotFoundError)
        raise TruehandError(
            f"onnxruntime, which reads the screen, cannot be loaded: {str(error).rstrip('.')}.",
            _NEEDS_CPP if lacks_library else "Reinstall Truehand.",
        ) from None


def open_network(model: str | bytes) -> Any:
    onnxruntime = runtime()
    options = onnxruntime.SessionOptions()
    # The callers' threads each run a whole picture: no pool that spins, and no arena that only grows.
    options.intra_op_num_threads = 1
    options.enable_cpu_mem_arena = options.enable_mem_pattern = False
    options.log_severity_level = 3
    session = onnxruntime.InferenceSession(model, options, providers=["CPUExecutionProvider"])
    session._model_bytes = None  # 21 MB for the recogniser, kept only for changing to another provider
    return session
