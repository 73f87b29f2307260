"""Linear layers in 8-bit integers: twice as fast as bf16 on a CPU with VNNI, and half the memory."""

from functools import cache
from typing import Any

import numpy as np

from hier_seg.arrays import Floats
from hier_seg.labeling.encoders.runtime import Network, ops, ov

_TOP = 255


def linears(x: Any, ranges: Floats, layers: list[tuple[Floats, Floats]]) -> list[Any]:
    """`x @ weight.T + bias` for each layer. `ranges` holds the low end, high end and mean of x's channels."""
    low, high, mean = ranges
    if has_vnni():
        x, origin, step = _quantized(x, low, high), low, (high - low) / _TOP
    else:  # Integers would be both slower and wrong, so the weights are only stored as such.
        origin, step = np.zeros_like(low), np.ones_like(low)
    results = []
    for weight, bias in layers:
        whole, scale = _rounded(weight * step)
        # With this bias the mean input gives the exact output, so rounding the weights adds no offset.
        offset = bias + weight @ mean - scale[:, 0] * (whole @ ((mean - origin) / step))
        results.append(ops.add(_product(x, whole, scale), offset))
    return results


def _quantized(x: Any, low: Floats, high: Floats) -> Any:
    """Each channel as a whole number from 0 to 255."""
    return ops.fake_quantize(x, low[None, None], high[None, None], np.float32(0), np.float32(_TOP), _TOP + 1)


def _rounded(weight: Floats) -> tuple[Floats, Floats]:
    """Whole numbers from -127 to 127, and the scale of each row."""
    scale = np.abs(weight).max(axis=1, keepdims=True) / 127
    return np.rint(weight / scale), scale


def _product(x: Any, whole: Floats, scale: Floats) -> Any:
    weight = ops.multiply(ops.convert(ops.constant(whole.astype(np.int8)), np.float32), scale)
    return ops.matmul(x, weight, False, True)


@cache
def has_vnni() -> bool:
    """OpenVINO does not say. Without VNNI it adds pairs of products in 16 bits, so large ones saturate."""
    size = 64
    ones = np.ones((1, size, size), np.float32)
    x = ops.parameter(ones.shape, np.float32)
    product = _product(_quantized(x, 0 * ones[0, 0], ones[0, 0]), *_rounded(ones[0]))
    return np.allclose(Network.of(ov.Model([product], [x]))(ones), size * _TOP, rtol=0.01)
