"""The CRF of Wu's equation 4, as data.

An *option* is one of the paper's variables y: a label for a segment. A labelling is a set of options with

- no overlap (NO-CT), unless one option lies inside another that it has a hierarchical relation to (HR-CT);
- every leaf covered (CM-CT).

Each leaf then takes the label of the innermost option over it, and counts once, at that option's value.
That is the intent of the overlap correction, which as printed miscounts chains of three. Neighbouring
leaves that end up with the same label earn their edge term.
"""

from dataclasses import dataclass

import numpy as np

from hier_seg.arrays import Bools, Floats, Ints

ALPHA = 0.15
"""What agreement is worth, in pixels of unary score for each pixel of border. More only costs time."""
BETA = 3.0


@dataclass(frozen=True, eq=False)
class Options:
    """Parallel arrays, by option."""

    segment: Ints
    label: Ints
    value: Floats
    """The unary term for one pixel: the score w times the specificity weight r."""

    def __len__(self) -> int:
        return len(self.segment)

    def __getitem__(self, chosen: Ints | Bools) -> "Options":
        return Options(self.segment[chosen], self.label[chosen], self.value[chosen])


@dataclass(frozen=True, eq=False)
class Crf:
    """One frame's labelling problem. Every leaf has at least one option of its own."""

    members: Bools
    """(segments, leaves). The first segments are the leaves themselves, in order."""
    areas: Floats
    """By leaf."""
    options: Options
    relations: Ints
    """(r, 2): the set Omega, as inner and outer option. It is transitive."""
    pairs: Ints
    """(m, 2): neighbouring leaves."""
    affinity: Floats
    """By pair: the edge term Phi, never negative."""

    def owners(self, chosen: Ints) -> Ints:
        """Step 10 of Algorithm 1: the innermost chosen option over each leaf."""
        covers = self.members[self.options.segment[chosen]]
        sizes = covers.sum(axis=1, keepdims=True, dtype=np.int16)
        return np.asarray(chosen[np.where(covers, sizes, np.int16(len(self.areas) + 1)).argmin(axis=0)])


def edge_terms(lengths: Floats, boundary: Floats) -> Floats:
    """Phi = alpha exp(-beta gPb), for each pixel of the border."""
    return np.asarray(ALPHA * lengths * np.exp(-BETA * boundary))
