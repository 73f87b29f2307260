"""Joins facets into smooth patches, and learns how firmly patches hold together.

A pair of small facets says little about whole objects. So regions merge in rounds, surest first, and the
model judges each pair again as its regions grow.
"""

from collections.abc import Callable
from typing import TypeAlias

import numpy as np

from hier_seg.arrays import Floats, Ints
from hier_seg.segmentation.borders import Borders
from hier_seg.segmentation.kernel import components, find_root, kernel, number_sets
from hier_seg.segmentation.regions import Regions

Judge: TypeAlias = Callable[[Regions, Borders], Floats]
"""Gives the log odds that each pair belongs to one object."""

PATCH_ROUNDS = (3.0, 2.0)
OBJECT_ROUNDS = (3.0, 2.0, 1.0, 0.0, 0.0)
"""The log odds that a merge needs in each round."""
CRUMB = 12
"""Pixels. A smaller region may join a patch across an edge too."""


def join_patches(regions: Regions, borders: Borders, judge: Judge | None) -> tuple[Regions, Borders]:
    """Merge regions across the borders that are no object edge, where the judge, if any, agrees."""
    for needed in PATCH_ROUNDS:
        if judge is None:
            group = components(len(regions), borders.pairs[borders.smooth])
        else:
            allowed = borders.smooth | (regions.sizes[borders.pairs[:, 1]] < CRUMB)
            group = _merge(regions, borders, np.where(allowed, judge(regions, borders), -np.inf), needed)
        regions = regions.merged(group)
        borders = borders.merged(group, regions.sizes)
    return regions, borders


def bond_patches(regions: Regions, borders: Borders, judge: Judge) -> Floats:
    """The log odds of each pair of patches, as last judged before the two came to be in one region."""
    ends, bonds = borders.pairs, np.zeros(len(borders.pairs))
    for needed in OBJECT_ROUNDS:
        odds = judge(regions, borders)
        table = np.empty((len(regions), len(regions)), np.float32)
        table[borders.pairs[:, 0], borders.pairs[:, 1]] = table[borders.pairs[:, 1], borders.pairs[:, 0]] = (
            odds
        )
        apart = ends[:, 0] != ends[:, 1]
        bonds[apart] = table[ends[apart, 0], ends[apart, 1]]
        group = _merge(regions, borders, odds, needed)
        regions, ends = regions.merged(group), group[ends]
        borders = borders.merged(group, regions.sizes)
    return bonds


def _merge(regions: Regions, borders: Borders, odds: Floats, needed: float) -> Ints:
    surest = np.argsort(-odds, kind="stable")[: np.count_nonzero(odds > needed)]
    return _absorb(len(regions), borders.pairs[surest])


@kernel
def _absorb(count: int, pairs: Ints) -> Ints:
    """Each region joins at most one larger one, the first that it is offered. So none bridges two others."""
    sets, joined = np.arange(count), np.zeros(count, np.bool_)
    for pair in range(len(pairs)):
        larger, smaller = pairs[pair, 0], pairs[pair, 1]
        if not joined[smaller]:
            joined[smaller] = True
            sets[find_root(sets, smaller)] = find_root(sets, larger)
    return number_sets(sets)
