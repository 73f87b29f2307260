"""The CRF of Wu's equation 4, over whole objects.

An *option* is one of the paper's variables y: a label for a proposal. A labelling is a set of options that
covers every leaf (CM-CT) exactly once (NO-CT). A part may lie inside an option for its whole (HR-CT).

Two facts make the program linear without the paper's auxiliary variables. A part is held by an option that
has over half of it, so at most one chosen option holds it, and its term can be added to each holder's. The
edge terms count between the leaves of one object, so they are known for each proposal in advance.
"""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from hier_seg.arrays import Bools, Floats


@dataclass(frozen=True, eq=False)
class Crf:
    """One frame's labelling problem, with the best option of each proposal."""

    members: Bools
    """(options, leaves). The first options are the leaves themselves, in order."""
    values: Floats
    """The sum of each option's terms, in pixels of the working image."""

    @cached_property
    def gains(self) -> Floats:
        """What each option is worth above its leaves, each labelled by itself."""
        count = self.members.shape[1]
        gains = np.zeros(len(self.values))
        gains[count:] = self.values[count:] - self.members[count:] @ self.values[:count]
        return gains
