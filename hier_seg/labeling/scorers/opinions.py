"""A second opinion: where the head is unsure of a class that is asked for, a wide crop weighs in."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np
from scipy.special import expit

from hier_seg.arrays import Floats, Ints
from hier_seg.labeling.crops.cache import CropCache
from hier_seg.labeling.proposals.objects import Proposals
from hier_seg.labeling.scorers import phrases
from hier_seg.labeling.scorers.candidates import MIN_AREA
from hier_seg.labeling.scorers.dense import dense_cues
from hier_seg.labeling.scorers.naming import Namer
from hier_seg.labeling.scorers.scores import SURE, Name, Scores, calibrated, log_odds
from hier_seg.labeling.scorers.space import LabelSpace

BEYOND_DOUBT = 0.93
"""A proposal that is this sure answers the question, and no crop could overturn it."""
FAINTEST = 0.06
"""Of the head's share. Hardly any crop is convincing enough to make up for less."""
SOUGHT = 0.5
"""Log odds for a class that is asked for: on held-out training rooms, it aims at 1.5% false fridges."""
MOST = 3
"""Crops for each class."""
_SLIVER = 0.1  # Of the likeliest proposal's area. A smaller one is most often a piece of its edge.
_WEIGHT = 0.3  # The crop says little about the proposal's outline.


def doubts(proposals: Proposals, shares: Floats) -> Ints:
    """The likeliest proposals for a class, apart from each other. `shares` is its share of each proposal."""
    rows: Ints = np.flatnonzero((shares >= FAINTEST) & (proposals.areas >= 2 * MIN_AREA))
    merit = shares * proposals.wholeness * proposals.areas**0.1
    rows = proposals.distinct(rows[np.argsort(-merit[rows], kind="stable")[:100]], 0.4, nested=False)
    return rows[proposals.areas[rows] > _SLIVER * proposals.areas[rows[:1]].sum()][:MOST]


def opinion_cues(
    namer: Namer, embedding: Floats, label: str, general: Sequence[str], dense: Floats
) -> Floats:
    """What a second opinion is calibrated on. The `general` labels above `label` are not its rivals."""
    return np.append(dense, namer.cues(namer.read(embedding, ignored=general), label))


class OpinionScorer:
    """Settles the doubts about trained classes that are being searched for."""

    def __init__(self, space: LabelSpace, namer: Namer) -> None:
        self._space, self._namer = space, namer
        self._classes = {name for name in space.objects if not space.small_kind(name)}
        self._describable = phrases.describable(space.hierarchy, self._classes)

    def score(
        self, scores: Scores, attention: Sequence[str], crops: CropCache, shape: tuple[int, ...]
    ) -> Scores:
        """Name what is likelier than not, so that it is not hedged, and shift the shares around it."""
        proposals, shares, names = scores.proposals, scores.shares, list(scores.names)
        for label in (label for label in attention if label in self._classes):
            classes = self._space.under([label])
            rows = doubts(proposals, shares @ classes)
            cues = dense_cues(proposals, rows, shares[rows] @ classes)
            before = calibrated("dense", cues)
            after = before.copy()
            if label in self._describable and before.max(initial=0) < BEYOND_DOUBT:
                general = self._space.hierarchy.types(label)
                for n, crop in enumerate(
                    crops.embed([proposals.mask(row, shape) for row in rows], wide=True)
                ):
                    if crop.embedding is not None:
                        after[n] = calibrated(
                            "opinion", opinion_cues(self._namer, crop.embedding, label, general, cues[n])
                        )
            after = expit(log_odds(after) + SOUGHT)
            covered = proposals.mean(proposals.members[rows].T.astype(np.float32))
            shares = shares * np.where(
                classes, np.exp(covered @ (log_odds(after) - log_odds(before)))[:, None], 1
            )
            shares = (shares / shares.sum(axis=1, keepdims=True)).astype(np.float32)
            sure = zip(rows[after >= SURE].tolist(), after[after >= SURE].tolist(), strict=True)
            names += [Name(row, label, {label: confidence}, _WEIGHT) for row, confidence in sure]
        return replace(scores, shares=shares, names=tuple(names))
