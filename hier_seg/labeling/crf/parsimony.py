"""Wu's parsimonious model (section VI): options that a best labelling can do without are dropped."""

import numpy as np

from hier_seg.arrays import Bools, Floats, Ints
from hier_seg.labeling.crf.model import Crf
from hier_seg.segmentation.kernel import kernel


def contenders(crf: Crf) -> tuple[Ints, Ints]:
    """The options of several leaves that no set of smaller options beats, and a good labelling among them.

    Dropping the others keeps the optimum, since the smaller options can take their place in any labelling.
    """
    gains = crf.gains
    options = np.flatnonzero(gains > 0)
    options = options[np.argsort(crf.members[options].sum(axis=1), kind="stable")]
    members = crf.members[options].astype(np.float32)
    alive, packed = _eliminate(members @ members.T, gains[options])
    return options[alive], options[packed]


@kernel
def _eliminate(shared: Floats, gains: Floats) -> tuple[Bools, Bools]:
    """`shared` counts the leaves that two options have in common. Options come smallest first."""
    alive, order = np.zeros(len(gains), np.bool_), np.argsort(-gains)
    for option in range(len(gains)):
        inside = alive & (shared[option] == np.diag(shared))
        alive[option] = gains[option] > gains[_pack(shared, order[inside[order]])].sum()
    return alive, _pack(shared, order[alive[order]])


@kernel
def _pack(shared: Floats, order: Ints) -> Bools:
    """Take each option that overlaps none taken before it."""
    taken, blocked = np.zeros(len(shared), np.bool_), np.zeros(len(shared), np.bool_)
    for option in order:
        if not blocked[option]:
            taken[option] = True
            blocked |= shared[option] > 0
    return taken
