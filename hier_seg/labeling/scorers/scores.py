"""What the scorers say of one frame's proposals. Every confidence is a probability of being right."""

from collections.abc import Mapping
from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike
from scipy.special import expit, logit

from hier_seg.arrays import Floats
from hier_seg.labeling.head import shipped_head
from hier_seg.labeling.masks import Mask
from hier_seg.labeling.proposals.objects import Proposals

SURE = 0.5
"""The confidence from which a name or a part is offered to the CRF."""


@dataclass(frozen=True)
class Name:
    """A label that a scorer has positively shown for a proposal."""

    proposal: int
    label: str
    confidences: Mapping[str, float]
    """For the label, and for any of its ancestors on which the scorer has a view."""
    weight: float = 1.0
    """What it is worth against other evidence."""

    @property
    def confidence(self) -> float:
        return self.confidences[self.label]


@dataclass(frozen=True, eq=False)
class Part:
    """A proposal for a part. It is chosen along with an option for its whole that holds it."""

    label: str
    confidence: float
    """Given that its whole is there."""
    mask: Mask
    """At the frame's size."""
    anchor: Floats
    """By leaf, summing to one: where it is attached. An option holds it if it has over half of this."""
    protrudes: bool = False
    """Whether it keeps the pixels that lie outside its whole's outline."""
    pixel: tuple[int, int] | None = None
    """Where it is surest, if that is known."""


@dataclass(frozen=True, eq=False)
class Scores:
    """The evidence on every proposal."""

    proposals: Proposals
    shares: Floats
    """(proposals, the head's classes)."""
    purity: Floats
    """How much of each proposal looks like one class."""
    names: tuple[Name, ...] = ()
    parts: tuple[Part, ...] = ()
    pending: tuple[int, ...] = ()
    """The proposals that still wait for a crop."""
    nameless: tuple[int, ...] = ()
    """Those whose crop shows no label."""


def log_odds(probabilities: ArrayLike) -> Floats:
    """Finite even at 0 and 1."""
    return np.asarray(logit(np.clip(probabilities, 1e-4, 1 - 1e-4)))


def calibrated(scorer: str, cues: Floats) -> Floats:
    """The probability of being right for each row of a scorer's cues, by a fit to held-out frames."""
    return np.asarray(expit(shipped_head(scorer).outputs(cues)[..., 0]))
