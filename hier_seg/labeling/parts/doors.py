"""The doors of fridges and cabinets, and what they say of their wholes."""

from collections.abc import Iterator

import numpy as np

from hier_seg.arrays import Bools, Floats, Ints
from hier_seg.labeling.leaves import Leaves
from hier_seg.labeling.proposals.trees import merge_below

_DOOR = 0.3  # Inside its whole, a door is likelier than the head thinks, which sees whole rooms.
_MIN_AREA = 150  # Pixels of the working image.
_SEAM = 0.5
WITH_DEPTH, WITHOUT_DEPTH = 0.3, 1.0
"""How much of a leaf's other shares a sure door takes for its whole. With depth the class head knows more."""


def speak_for_whole(shares: Floats, whole: int, door: Floats, measured: Floats) -> Floats:
    """As in Wu's figure 4, a part makes up for a poor score of its whole, the class in column `whole`."""
    taken = np.square(door) * np.where(measured > 0.1, np.float32(WITH_DEPTH), np.float32(WITHOUT_DEPTH))
    shares = shares * (1 - taken[:, None])
    shares[:, whole] += taken
    return shares


def find_doors(leaves: Leaves, owners: Ints, shares: Floats, bonds: Floats) -> Iterator[tuple[Bools, float]]:
    """The leaves and the confidence of each door. `owners` holds each leaf's whole, from 1, or 0."""
    owners = owners * (shares > _DOOR)
    a, b = owners[leaves.pairs.T]
    if not owners.any():
        return
    groups = merge_below(leaves, np.where((a == b) & (a > 0), 1 - bonds, 1e3), _SEAM)
    for group in np.flatnonzero(np.bincount(groups, leaves.areas * (owners > 0)) >= _MIN_AREA):
        members = groups == group
        share = np.average(shares[members], weights=leaves.areas[members])
        yield members, float(np.interp(share, (_DOOR, 1), (0.5, 1)))
