"""Linear layers in 8-bit integers: twice as fast as in floating point, and half the memory."""

from functools import cache
from typing import Any

import numpy as np

from hier_seg.arrays import Floats
from hier_seg.labeling.encoders.runtime import Network, ops, ov

_TOP = 255
_CHANNELS_FIRST = np.array([0, 2, 1])


def linears(x: Any, ranges: Floats, layers: list[tuple[Floats, Floats]]) -> list[Any]:
    """`x @ weight.T + bias` for each layer. `ranges` holds the low end, high end and mean of x's channels."""
    low, high, mean = ranges
    x, step = _quantized(x, low, high), (high - low) / _TOP
    product = _matmul if _has_vnni() else _convolution
    results = []
    for weight, bias in layers:
        whole, scale = _rounded(weight * step, in_pairs=not _has_vnni())
        # With this bias the mean input gives the exact output, so rounding the weights adds no offset.
        offset = bias + weight @ mean - scale[:, 0] * (whole @ ((mean - low) / step))
        results.append(product(x, whole, scale, offset))
    return results


def _quantized(x: Any, low: Floats, high: Floats) -> Any:
    """Each channel as a whole number from 0 to 255."""
    return ops.fake_quantize(x, low[None, None], high[None, None], np.float32(0), np.float32(_TOP), _TOP + 1)


def _rounded(weight: Floats, *, in_pairs: bool) -> tuple[Floats, Floats]:
    """Whole numbers from -127 to 127, and the scale of each row.

    Without VNNI, the products of two neighbouring channels are added in 16 bits, which hold 255 * 128.
    So `in_pairs` keeps the sum of their weights in that range too.
    """
    limited = np.hstack([weight, weight[:, ::2] + weight[:, 1::2]]) if in_pairs else weight
    scale = np.abs(limited).max(axis=1, keepdims=True) / 127
    return np.rint(weight / scale), scale


def _weight(whole: Floats, scale: Floats) -> Any:
    return ops.multiply(ops.convert(ops.constant(whole.astype(np.int8)), np.float32), scale)


def _matmul(x: Any, whole: Floats, scale: Floats, offset: Floats) -> Any:
    return ops.add(ops.matmul(x, _weight(whole, scale), False, True), offset)


def _convolution(x: Any, whole: Floats, scale: Floats, offset: Floats) -> Any:
    """The same product. Without VNNI, OpenVINO has a fast integer kernel only for this form."""
    weight = _weight(whole[..., None], scale[..., None])
    product = ops.convolution(ops.transpose(x, _CHANNELS_FIRST), weight, [1], [0], [0], [1])
    return ops.transpose(ops.add(product, offset[None, :, None]), _CHANNELS_FIRST)


@cache
def _has_vnni() -> bool:
    """OpenVINO does not say, so see whether the largest products saturate."""
    size = 64
    ones = np.ones((1, size, size), np.float32)
    x, row = ops.parameter(ones.shape, np.float32), ones[0, 0]
    product = _matmul(_quantized(x, 0 * row, row), *_rounded(ones[0], in_pairs=False), 0 * row)
    return np.allclose(Network.of(ov.Model([product], [x]))(ones), size * _TOP, rtol=0.01)
