"""The layers of a pre-norm transformer encoder, as OpenVINO operations on weights from a safetensors file."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any, TypeAlias

import cv2
import numpy as np
from safetensors import SafetensorError, safe_open

from hier_seg.arrays import Floats, Image
from hier_seg.errors import ModelError
from hier_seg.labeling.encoders.runtime import ops

Node: TypeAlias = Any
HEAD_SIZE = 64
NORM_EPSILON = 1e-6


@dataclass(frozen=True)
class Affine:
    """The weight and bias of a linear layer, or of a layer norm."""

    weight: Floats
    bias: Floats

    def scaled(self, gain: Floats) -> "Affine":
        """The linear layer whose outputs are `gain` times this one's."""
        return Affine(self.weight * gain[:, None], self.bias * gain)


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

    def __init__(self, path: Path) -> None:
        self.path = path

    def tensor(self, name: str) -> Floats:
        try:
            with safe_open(self.path, "numpy") as file:
                return np.asarray(file.get_tensor(name), np.float32)
        except SafetensorError as error:
            raise ModelError(f"{self.path} is corrupt ({error}): delete it and fetch it again") from error

    def affine(self, name: str) -> Affine:
        return Affine(self.tensor(f"{name}.weight"), self.tensor(f"{name}.bias"))


def resized(color: Image, width: int, height: int) -> Image:
    """An image at a network's input size, without aliasing or blocks."""
    shrinks = color.shape[0] * color.shape[1] > width * height
    method = cv2.INTER_AREA if shrinks else cv2.INTER_CUBIC
    return np.asarray(cv2.resize(color, (width, height), interpolation=method))


def constant(array: Any) -> Node:
    return ops.constant(np.ascontiguousarray(array, np.float32))


def linear(x: Node, layer: Affine) -> Node:
    return ops.add(ops.matmul(x, constant(layer.weight), False, True), constant(layer.bias))


def layer_norm(x: Node, norm: Affine) -> Node:
    standard = ops.mvn(x, np.array([-1]), True, NORM_EPSILON, "inside_sqrt")
    return ops.add(ops.multiply(standard, constant(norm.weight)), constant(norm.bias))


def embed_patches(image: Node, projection: Affine, mean: Sequence[float], deviation: Sequence[float]) -> Node:
    """A uint8 image (height, width, 3) to tokens (1, patches, channels), in row order."""
    channels, _, patch, _ = projection.weight.shape
    height, width, _ = image.shape
    centred = ops.subtract(ops.convert(image, np.float32), constant(255 * np.array(mean)))
    grid = ops.reshape(centred, [height // patch, patch, width // patch, patch * 3], False)
    patches = ops.reshape(ops.transpose(grid, np.array([0, 2, 1, 3])), [1, -1, patch * patch * 3], False)
    weight = projection.weight.transpose(0, 2, 3, 1) / (255 * np.array(deviation))
    return linear(patches, Affine(weight.reshape(channels, -1), projection.bias))


def attention(queries: Node, tokens: Node, block: Block) -> Node:
    channels = len(block.query.bias)

    def heads(x: Node, layer: Affine) -> Node:
        split = ops.reshape(linear(x, layer), [0, 0, channels // HEAD_SIZE, HEAD_SIZE], True)
        return ops.transpose(split, np.array([0, 2, 1, 3]))

    attended = ops.scaled_dot_product_attention(
        heads(queries, block.query), heads(tokens, block.key), heads(tokens, block.value)
    )
    joined = ops.reshape(ops.transpose(attended, np.array([0, 2, 1, 3])), [0, 0, channels], True)
    return linear(joined, block.mix)


def feed_forward(x: Node, block: Block, gelu: str) -> Node:
    """The second half of a layer, with its residual. `gelu` is "erf" or "tanh"."""
    hidden = ops.gelu(linear(layer_norm(x, block.norm2), block.expand), gelu)
    return ops.add(x, linear(hidden, block.contract))


def encoder_layer(x: Node, block: Block, gelu: str) -> Node:
    normed = layer_norm(x, block.norm1)
    return feed_forward(ops.add(x, attention(normed, normed, block)), block, gelu)
