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

Judge: TypeAlias = Callable[[Regions, Borders, Borders], Floats]
"""Gives the log odds that each pair asked about belongs to one object. The last argument is all pairs."""

PATCH_ROUNDS = ((3.0, 2.0), (2.0, -np.inf))
"""The log odds that a merge needs in each round, and that a crumb needs: in the end it joins something."""
OBJECT_ROUNDS = (3.0, 2.0, 1.0, 0.0, 0.0)
"""The same for the rounds that go on from patches to objects."""
CRUMB = 12
"""Pixels. A smaller region may join a patch across an edge too."""


def join_patches(regions: Regions, borders: Borders, judge: Judge | None) -> tuple[Regions, Borders]:
    """Merge regions across the borders that are no object edge, where the judge, if any, agrees."""
    for needed, for_crumbs in PATCH_ROUNDS:
        if judge is None:
            group = components(len(regions), borders.pairs[borders.smooth])
        else:
            crumbs = regions.sizes[borders.ends[1]] < CRUMB
            rows = borders.smooth | crumbs
            asked, needs = borders.only(rows), np.where(crumbs[rows], for_crumbs, needed)
            group = _merge(regions, asked, judge(regions, asked, borders), needs)
        regions = regions.merged(group)
        borders = borders.merged(group, regions.sizes)
    return regions, borders


def bond_patches(regions: Regions, borders: Borders, judge: Judge) -> Floats:
    """The log odds of each pair of patches, as last judged before the two came to be in one region."""
    # A region goes by the name of one of its patches, so the odds of unchanged pairs stay where they are.
    table, names = np.zeros((len(regions), len(regions)), np.float32), np.arange(len(regions))
    (first, second), bonds, changed = borders.ends, np.zeros(len(borders.pairs)), np.ones(len(regions), bool)
    for needed in OBJECT_ROUNDS:
        asked = borders.only(changed[borders.ends[0]] | changed[borders.ends[1]])
        if len(asked.pairs):
            a, b = names[asked.ends[0]], names[asked.ends[1]]
            table[a, b] = table[b, a] = judge(regions, asked, borders)
            np.copyto(bonds, table[names[first], names[second]], where=first != second)
        group = _merge(regions, borders, table[names[borders.ends[0]], names[borders.ends[1]]], needed)
        changed = np.bincount(group) > 1
        if changed.any():
            regions, first, second = regions.merged(group), group[first], group[second]
            borders, members, names = borders.merged(group, regions.sizes), names, np.empty(len(regions), int)
            names[group] = members
    return bonds


def _merge(regions: Regions, borders: Borders, odds: Floats, needed: float | Floats) -> Ints:
    sure = np.flatnonzero(odds > needed)
    return _absorb(len(regions), borders.pairs.take(sure[np.argsort(-odds[sure], kind="stable")], 0))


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
