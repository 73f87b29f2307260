"""The learned judge: a small dense network from the cues of a pair to the log odds of one object."""

from dataclasses import dataclass
from functools import cache
from pathlib import Path

import numpy as np

from hier_seg.arrays import Floats
from hier_seg.errors import ModelError
from hier_seg.segmentation.borders import Borders
from hier_seg.segmentation.cues import pair_cues
from hier_seg.segmentation.kernel import f32, kernel
from hier_seg.segmentation.regions import Regions

FORMAT_VERSION = 2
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
            cues = _add_and_rectify(cues @ layer[:-1], layer[-1])
        last = self.layers[-1][:, 0]
        return np.asarray(np.maximum(np.minimum(cues @ last[:-1] + last[-1], SUREST), -SUREST), np.float64)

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
def _add_and_rectify(values: Floats, bias: Floats) -> Floats:
    for row in range(len(values)):
        for j in range(len(bias)):
            values[row, j] = max(values[row, j] + bias[j], f32(0))
    return values
