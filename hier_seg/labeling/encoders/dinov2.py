"""DINOv2-small: the dense features that stand in for Wu's kernel descriptors."""

import math
from pathlib import Path

import cv2
import numpy as np

from hier_seg.arrays import Floats, Image
from hier_seg.labeling.encoders import graph
from hier_seg.labeling.encoders.runtime import Network, ops, ov
from hier_seg.labeling.encoders.weights import DINOV2

PATCH = 14
SIZE = (420, 308)
"""The width and height that the network sees."""
TRAINING_SIZE = (448, 336)
"""Heads learn better from this finer grid, even for use at `SIZE`."""
CHANNELS = 384
_LAYERS = 12
_MEAN, _DEVIATION = (0.485, 0.456, 0.406), (0.229, 0.224, 0.225)


class Backbone:
    """Turns an RGB image of any size into a grid of features over the same field of view."""

    def __init__(
        self, models_dir: Path | None = None, size: tuple[int, int] = SIZE, *, quantized: bool = True
    ) -> None:
        """`size` is in multiples of `PATCH`. `quantized` runs linear layers in int8."""
        self._size = size
        path = DINOV2.locate(models_dir)

        def make() -> ov.Model:
            return build(graph.Checkpoint(path, quantized=quantized), size)

        name = f"dinov2_{size[0]}x{size[1]}_{'int8' if quantized else 'plain'}"
        self._network = Network.cached(name, path, make)

    def __call__(self, color: Image) -> Floats:
        """The patch tokens after the final norm: float32 (rows, columns, `CHANNELS`)."""
        width, height = self._size
        tokens = self._network(graph.resized(color, width, height))[0, 1:]  # The first is the class token.
        return tokens.reshape(height // PATCH, width // PATCH, CHANNELS)


def build(checkpoint: graph.Checkpoint, size: tuple[int, int] = SIZE) -> ov.Model:
    """The backbone's graph."""
    width, height = size
    image = ops.parameter([height, width, 3], np.uint8)
    projection = checkpoint.affine("embeddings.patch_embeddings.projection")
    patches = graph.embed_patches(image, projection, _MEAN, _DEVIATION)
    x = ops.concat([graph.constant(checkpoint.tensor("embeddings.cls_token")), patches], 1)
    x = ops.add(x, graph.constant(_positions(checkpoint, width // PATCH, height // PATCH)))
    for layer in range(_LAYERS):
        x = graph.encoder_layer(x, _block(checkpoint, f"encoder.layer.{layer}"), "erf")
    return ov.Model([graph.layer_norm(x, checkpoint.affine("layernorm"))], [image])


def _positions(checkpoint: graph.Checkpoint, columns: int, rows: int) -> Floats:
    """The position embeddings, stretched from the square grid that they were trained on."""
    trained = checkpoint.tensor("embeddings.position_embeddings")[0]
    side = math.isqrt(len(trained) - 1)
    planes = trained[1:].T.reshape(CHANNELS, side, side)
    stretched = [
        cv2.resize(plane, (columns, rows), interpolation=cv2.INTER_CUBIC).ravel() for plane in planes
    ]
    return np.vstack([trained[:1], np.transpose(stretched)])


def _block(checkpoint: graph.Checkpoint, name: str) -> graph.Block:
    def affine(part: str) -> graph.Affine:
        return checkpoint.affine(f"{name}.{part}")

    return graph.Block(
        norm1=affine("norm1"),
        query=affine("attention.attention.query"),
        key=affine("attention.attention.key"),
        value=affine("attention.attention.value"),
        mix=affine("attention.output.dense").scaled(checkpoint.tensor(f"{name}.layer_scale1.lambda1")),
        norm2=affine("norm2"),
        expand=affine("mlp.fc1"),
        contract=affine("mlp.fc2").scaled(checkpoint.tensor(f"{name}.layer_scale2.lambda1")),
    )
