"""OpenVINO, imported without its telemetry."""

import sys
import threading
from typing import Any

import numpy as np

from hier_seg.arrays import Floats

# `import openvino` imports its model converter, which sends a usage event as it loads. OpenVINO goes on
# without the converter if that import fails, and None in `sys.modules` makes it fail.
_CONVERTER = "openvino.tools.ovc"
sys.modules.setdefault(_CONVERTER, None)  # type: ignore[arg-type]
import openvino as ov  # noqa: E402
import openvino.opset13 as ops  # noqa: E402

if sys.modules[_CONVERTER] is None:
    del sys.modules[_CONVERTER]

__all__ = ["Network", "ops", "ov"]


class Network:
    """A compiled graph with one input and one output. Threads may share it."""

    def __init__(self, model: ov.Model) -> None:
        # Pinned threads would fight the other nodes for their cores.
        config = {"PERFORMANCE_HINT": "LATENCY", "ENABLE_CPU_PINNING": False}
        self._request = ov.Core().compile_model(model, "CPU", config).create_infer_request()
        self._lock = threading.Lock()

    def __call__(self, array: Any) -> Floats:
        with self._lock:
            return np.asarray(self._request.infer([array])[0])
