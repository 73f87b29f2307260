"""A trained head: a small dense network from features to a score for each class, and its file."""

import io
import zipfile
import zlib
from dataclasses import dataclass
from functools import cache
from pathlib import Path

import numpy as np

from hier_seg.arrays import Floats
from hier_seg.errors import ModelError
from hier_seg.files import write_atomically
from hier_seg.labeling.model_folder import OBJECTS, SHIPPED

FORMAT_VERSION = 1


@dataclass(frozen=True, eq=False)
class Head:
    """Affine layers with a ReLU between them. One layer without softmax is Wu's ridge regression."""

    classes: tuple[str, ...]
    weights: tuple[Floats, ...]
    biases: tuple[Floats, ...]
    softmax: bool = True

    def outputs(self, features: Floats) -> Floats:
        """The last layer's values for each row of features."""
        if features.shape[-1] != len(self.weights[0]):
            raise ModelError(
                f"the model takes {len(self.weights[0])} features, not {features.shape[-1]}: "
                "train it again with `hier-seg train`"
            )
        values = features @ self.weights[0]
        values += self.biases[0]
        for weight, bias in zip(self.weights[1:], self.biases[1:], strict=True):
            values = np.maximum(values, 0, out=values) @ weight + bias
        return np.asarray(values)

    def predict(self, features: Floats) -> Floats:
        """For each row of features, the share of each class. Rows sum to one."""
        values = self.outputs(features)
        if self.softmax:
            values = np.exp(values - values.max(axis=-1, keepdims=True))
        values = np.maximum(values, 1e-9)
        return np.asarray(values / values.sum(axis=-1, keepdims=True))


@cache
def shipped_head(name: str) -> Head:
    """One of the heads that know no classes, and so serve every model. tools/heads/ fits them."""
    return load_head(SHIPPED / OBJECTS / f"{name}.npz")


def save_head(head: Head, path: Path) -> None:
    """Write a head as a NumPy archive of plain arrays. Weights are kept in half precision."""
    arrays = {
        "format_version": np.array(FORMAT_VERSION),
        "classes": np.array(head.classes),
        "softmax": np.array(head.softmax),
        **{f"weight_{n}": weight.astype(np.float16) for n, weight in enumerate(head.weights)},
        **{f"bias_{n}": bias.astype(np.float32) for n, bias in enumerate(head.biases)},
    }
    content = io.BytesIO()
    np.savez_compressed(content, **arrays)
    write_atomically(path, content.getvalue())


def load_head(path: Path) -> Head:
    """Read a head that `save_head` wrote."""
    try:
        with np.load(io.BytesIO(path.read_bytes()), allow_pickle=False) as arrays:
            version = int(arrays["format_version"])
            if version != FORMAT_VERSION:
                raise ModelError(f"{path} has model format {version}: upgrade hier_seg to read it")
            layers = range(sum(key.startswith("weight_") for key in arrays))
            head = Head(
                classes=tuple(map(str, arrays["classes"])),
                weights=tuple(arrays[f"weight_{n}"].astype(np.float32) for n in layers),
                biases=tuple(arrays[f"bias_{n}"].astype(np.float32) for n in layers),
                softmax=bool(arrays["softmax"]),
            )
        shares = head.predict(np.ones(len(head.weights[0]), np.float32))
        if shares.shape != (len(head.classes),) or not np.isfinite(shares).all():
            raise ValueError("its weights do not give one score per class")
    except (OSError, LookupError, TypeError, ValueError, EOFError, zipfile.BadZipFile, zlib.error) as error:
        raise ModelError(f"cannot read the model {path} ({error}): restore it or train it again") from error
    return head
