"""Names for the array types in signatures, and what NumPy lacks."""

from typing import Any, TypeAlias

import numpy as np
from numpy.typing import NDArray

Floats: TypeAlias = NDArray[np.floating[Any]]
Ints: TypeAlias = NDArray[np.integer[Any]]
Bools: TypeAlias = NDArray[np.bool_]
Image: TypeAlias = NDArray[np.uint8]
"""Height x width x 3, in RGB order."""


def distinct_rows(rows: Ints | Bools) -> tuple[Ints, Ints]:
    """The first of each kind of row, and each row's kind. `np.unique` by axis takes many times as long."""
    whole = np.ascontiguousarray(rows).view(f"V{rows.itemsize * rows.shape[1]}").ravel()
    _, first, kind = np.unique(whole, return_index=True, return_inverse=True)
    return first, kind
