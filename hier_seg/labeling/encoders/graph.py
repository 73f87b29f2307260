"""The layers of a pre-norm transformer encoder, as OpenVINO operations on weights from a safetensors file."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any, TypeAlias

import cv2
import numpy as np
from safetensors import SafetensorError, safe_open

from hier_seg.arrays import Floats, Image, Ints
from hier_seg.errors import ModelError
from hier_seg.labeling.encoders import int8
from hier_seg.labeling.encoders.runtime import ops
from hier_seg.labeling.encoders.weights import INT8_RANGES

Node: TypeAlias = Any
HEAD_SIZE = 64
NORM_EPSILON = 1e-6
_SWAP = np.array([0, 2, 1, 3])


@dataclass(frozen=True)
class Affine:
    """The weight and bias of a linear layer, or of a layer norm."""

    weight: Floats
    bias: Floats
    name: str = ""
    ranges: Floats | None = None
    """Of a linear layer's input, if it is to run in int8."""

    def scaled(self, gain: Floats) -> "Affine":
        """The linear layer whose outputs are `gain` times this one's."""
        return replace(self, weight=self.weight * gain[:, None], bias=self.bias * gain)


@dataclass(frozen=True)
class Block:
    """The weights of one encoder layer."""

    norm1: Affine
    query: Affine
    key: Affine
    value: Affine
    mix: Affine
    norm2: Affine
    expand: Affine
    contract: Affine


class Checkpoint:
    """A safetensors file, read one tensor at a time."""

    def __init__(self, path: Path, *, quantized: bool) -> None:
        self.path = path
        self._ranges = dict(np.load(INT8_RANGES)) if quantized else {}

    def tensor(self, name: str) -> Floats:
        with self._open() as file:
            return np.asarray(file.get_tensor(name), np.float32)

    def rows(self, name: str, indices: Ints) -> Floats:
        """Some rows of a table that is too large to load."""
        with self._open() as file:
            table = file.get_slice(name)
            rows = {index: table[index : index + 1][0] for index in np.unique(indices).tolist()}
        return np.array([rows[index] for index in indices.flat]).reshape(*indices.shape, -1)

    def affine(self, name: str) -> Affine:
        return Affine(
            self.tensor(f"{name}.weight"), self.tensor(f"{name}.bias"), name, self._ranges.get(name)
        )

    @contextmanager
    def _open(self) -> Iterator[Any]:
        try:
            with safe_open(self.path, "numpy") as file:
                yield file
        except SafetensorError as error:
            raise ModelError(f"{self.path} is corrupt ({error}): delete it and fetch it again") from error


def resized(color: Image, width: int, height: int) -> Image:
    """An image at a network's input size, without aliasing or blocks."""
    shrinks = color.shape[0] * color.shape[1] > width * height
    method = cv2.INTER_AREA if shrinks else cv2.INTER_CUBIC
    return np.asarray(cv2.resize(color, (width, height), interpolation=method))


def constant(array: Any) -> Node:
    return ops.constant(np.ascontiguousarray(array, np.float32))


def linear(x: Node, layer: Affine) -> Node:
    return linears(x, layer)[0]


def linears(x: Node, *layers: Affine) -> list[Node]:
    """Linear layers on one input, which the first one's ranges describe."""
    ranges = layers[0].ranges
    if ranges is not None:
        return int8.linears(x, ranges, [(layer.weight, layer.bias) for layer in layers])
    products = [ops.matmul(x, constant(layer.weight), False, True, name=layer.name) for layer in layers]
    return [ops.add(product, constant(layer.bias)) for product, layer in zip(products, layers, strict=True)]


def layer_norm(x: Node, norm: Affine) -> Node:
    standard = ops.mvn(x, np.array([-1]), True, NORM_EPSILON, "inside_sqrt")
    return ops.add(ops.multiply(standard, constant(norm.weight)), constant(norm.bias))


def embed_patches(image: Node, projection: Affine, mean: Sequence[float], deviation: Sequence[float]) -> Node:
    """A uint8 image (height, width, 3) to tokens (1, patches, channels), in row order."""
    channels, _, patch, _ = projection.weight.shape
    height, width, _ = image.shape
    centred = ops.subtract(ops.convert(image, np.float32), constant(255 * np.array(mean)))
    grid = ops.reshape(centred, [height // patch, patch, width // patch, patch * 3], False)
    patches = ops.reshape(ops.transpose(grid, _SWAP), [1, -1, patch * patch * 3], False)
    weight = projection.weight.transpose(0, 2, 3, 1) / (255 * np.array(deviation))
    return linear(patches, Affine(weight.reshape(channels, -1), projection.bias))


def attention(queries: Node, keys: Node, values: Node, mix: Affine) -> Node:
    channels = len(mix.bias)
    shape = [0, 0, channels // HEAD_SIZE, HEAD_SIZE]
    heads = [ops.transpose(ops.reshape(x, shape, True), _SWAP) for x in (queries, keys, values)]
    attended = ops.scaled_dot_product_attention(*heads)
    return linear(ops.reshape(ops.transpose(attended, _SWAP), [0, 0, channels], True), mix)


def feed_forward(x: Node, block: Block, gelu: str) -> Node:
    """The second half of a layer, with its residual. `gelu` is "erf" or "tanh"."""
    hidden = ops.gelu(linear(layer_norm(x, block.norm2), block.expand), gelu)
    return ops.add(x, linear(hidden, block.contract))


def encoder_layer(x: Node, block: Block, gelu: str) -> Node:
    queries, keys, values = linears(layer_norm(x, block.norm1), block.query, block.key, block.value)
    return feed_forward(ops.add(x, attention(queries, keys, values, block.mix)), block, gelu)
