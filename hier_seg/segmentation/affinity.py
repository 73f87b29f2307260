"""The learned judge: a small dense network from the cues of a pair to the log odds of one object."""

from dataclasses import dataclass
from functools import cache
from pathlib import Path

import numpy as np

from hier_seg.arrays import Floats
from hier_seg.errors import ModelError
from hier_seg.segmentation.borders import Borders
from hier_seg.segmentation.cues import pair_cues
from hier_seg.segmentation.kernel import kernel
from hier_seg.segmentation.regions import Regions

FORMAT_VERSION = 1
SHIPPED = Path(__file__).parents[1] / "data" / "affinity.npz"
SUREST = 8.0
"""Log odds are kept within this, so that no edge outweighs the others beyond what a float can add."""


@dataclass(frozen=True, eq=False)
class Affinity:
    """Layers with a ReLU between them. The last row of each is its bias."""

    layers: tuple[Floats, ...]

    def __call__(self, regions: Regions, borders: Borders, everywhere: Borders) -> Floats:
        return self.predict(pair_cues(regions, borders, everywhere))

    def predict(self, cues: Floats) -> Floats:
        for layer in self.layers[:-1]:
            cues = dense_relu(cues, layer)
        last = self.layers[-1][:, 0]
        return np.asarray(
            (np.einsum("ij,j->i", cues, last[:-1]) + last[-1]).clip(-SUREST, SUREST), np.float64
        )

    def save(self, path: Path) -> None:
        np.savez_compressed(path, *self.layers, format_version=FORMAT_VERSION)


def learned_odds(regions: Regions, borders: Borders, everywhere: Borders) -> Floats:
    """The shipped judge."""
    return load_affinity()(regions, borders, everywhere)


@cache
def load_affinity(path: Path = SHIPPED) -> Affinity:
    """Read what `Affinity.save` wrote."""
    with np.load(path) as arrays:
        if arrays["format_version"] != FORMAT_VERSION:
            raise ModelError(f"{path} has format {arrays['format_version']}: reinstall hier_seg")
        return Affinity(tuple(arrays[f"arr_{n}"] for n in range(len(arrays) - 1)))


@kernel
def dense_relu(inputs: Floats, layer: Floats) -> Floats:
    """One layer. BLAS would wake its threads for this, and on a busy robot wait for them."""
    outputs = np.empty((len(inputs), layer.shape[1]), np.float32)
    for row in range(len(inputs)):
        for j in range(layer.shape[1]):
            outputs[row, j] = layer[-1, j]
        for i in range(0, inputs.shape[1] - 3, 4):  # Four at a time, to load and store the outputs less.
            a, b, c, d = inputs[row, i], inputs[row, i + 1], inputs[row, i + 2], inputs[row, i + 3]
            p, q, r, s = np.uint32(i), np.uint32(i + 1), np.uint32(i + 2), np.uint32(i + 3)
            for j in range(layer.shape[1]):
                outputs[row, j] += a * layer[p, j] + b * layer[q, j] + c * layer[r, j] + d * layer[s, j]
        for i in range(inputs.shape[1] // 4 * 4, inputs.shape[1]):
            for j in range(layer.shape[1]):
                outputs[row, j] += inputs[row, i] * layer[i, j]
        for j in range(layer.shape[1]):
            outputs[row, j] = max(outputs[row, j], np.float32(0))
    return outputs
