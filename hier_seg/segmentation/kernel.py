"""How the pixel and graph loops are compiled, and a few that many stages share.

Numba's cache does not notice a change to a kernel in another file. After editing one that is imported, delete
the `__pycache__` folders.
"""

from collections.abc import Callable
from typing import TypeVar, cast

import numba
import numpy as np

from hier_seg.arrays import Floats, Ints

Function = TypeVar("Function", bound=Callable[..., object])

f32 = cast(Callable[[float], float], np.float32)
"""Keeps a constant from widening an expression to float64, which would halve its vectors."""
f64 = cast(Callable[[float], float], np.float64)
u32 = cast(Callable[[int], int], np.uint32)
"""Spares an index the test for a negative value."""


def kernel(function: Function) -> Function:
    """Compile with Numba: cached on disk, free of the GIL, and free to vectorise. Inputs must be finite."""
    return cast(Function, numba.njit(cache=True, nogil=True, fastmath=True, error_model="numpy")(function))


def careful_kernel(function: Function) -> Function:
    """The same for inputs that may hold NaN or infinity."""
    return cast(Function, numba.njit(cache=True, nogil=True, error_model="numpy")(function))


@kernel
def sum_rows(rows: Floats, group: Ints, count: int) -> Floats:
    """Add up the rows of each group, like `np.add.at`."""
    sums = np.zeros((count, rows.shape[1]))
    for row in range(len(rows)):
        for column in range(rows.shape[1]):
            sums[group[row], column] += rows[row, column]
    return sums


@kernel
def find_root(parent: Ints, item: int) -> int:
    """The representative of an item in a disjoint-set forest."""
    while parent[item] != item:
        parent[item] = parent[parent[item]]
        item = parent[item]
    return item


@kernel
def number_sets(parent: Ints) -> Ints:
    """Number the sets of a disjoint-set forest from 0, in the order of their first items."""
    numbers = np.full(len(parent), -1)
    count = 0
    for item in range(len(parent)):
        root = find_root(parent, item)
        if numbers[root] < 0:
            numbers[root] = count
            count += 1
        numbers[item] = numbers[root]
    return numbers


@kernel
def components(count: int, pairs: Ints) -> Ints:
    """The connected component of each node of a graph, numbered from 0."""
    parent = np.arange(count)
    for edge in range(len(pairs)):
        parent[find_root(parent, pairs[edge, 0])] = find_root(parent, pairs[edge, 1])
    return number_sets(parent)
