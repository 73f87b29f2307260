"""OpenVINO, imported without its telemetry."""

import hashlib
import io
import sys
import threading
from collections.abc import Callable
from pathlib import Path
from typing import Any

import numpy as np

from hier_seg.arrays import Floats
from hier_seg.labeling.encoders import cache
from hier_seg.labeling.encoders.weights import INT8_RANGES

# `import openvino` imports its model converter, which sends a usage event as it loads. OpenVINO goes on
# without the converter if that import fails, and None in `sys.modules` makes it fail.
_CONVERTER = "openvino.tools.ovc"
sys.modules.setdefault(_CONVERTER, None)  # type: ignore[arg-type]
import openvino as ov  # noqa: E402
import openvino.opset13 as ops  # noqa: E402

if sys.modules[_CONVERTER] is None:
    del sys.modules[_CONVERTER]

__all__ = ["Network", "ops", "ov"]

# Pinned threads would fight the other nodes for their cores. OpenVINO picks bf16 where the CPU has it.
_CONFIG = {"PERFORMANCE_HINT": "LATENCY", "ENABLE_CPU_PINNING": False, "DYNAMIC_QUANTIZATION_GROUP_SIZE": 0}


class Network:
    """A compiled graph with one input and one output. Threads may share it."""

    def __init__(self, compiled: ov.CompiledModel) -> None:
        self._request = compiled.create_infer_request()
        self._lock = threading.Lock()

    @classmethod
    def of(cls, model: ov.Model) -> "Network":
        return cls(ov.Core().compile_model(model, "CPU", _CONFIG))

    @classmethod
    def cached(cls, name: str, weights: Path, build: Callable[[], ov.Model]) -> "Network":
        """The network that `build` makes from `weights`, read from the disk cache if that is up to date."""
        core = ov.Core()
        key, stored = _fingerprint(core, weights), cache.load(name)
        if stored.get("key") == key:
            return cls(core.import_model(ov.Tensor(stored["blob"]), "CPU", _CONFIG))
        compiled, blob = core.compile_model(build(), "CPU", _CONFIG), io.BytesIO()
        compiled.export_model(blob)
        cache.store(name, key=key, blob=np.frombuffer(blob.getbuffer(), np.uint8))
        return cls(compiled)

    def __call__(self, array: Any) -> Floats:
        with self._lock:
            return np.asarray(self._request.infer([array])[0])


def _fingerprint(core: ov.Core, weights: Path) -> str:
    """Changes with the CPU, with OpenVINO, with the weights, the ranges or the code in this folder."""
    cpu = [core.get_property("CPU", name) for name in ("FULL_DEVICE_NAME", "OPTIMIZATION_CAPABILITIES")]
    digest = hashlib.sha256(
        repr((cpu, ov.get_version(), weights.stat().st_size, weights.stat().st_mtime)).encode()
    )
    for path in (*sorted(Path(__file__).parent.glob("*.py")), INT8_RANGES):
        digest.update(path.read_bytes())
    return digest.hexdigest()
