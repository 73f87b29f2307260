"""Text as a scorer: names for small things, for labels that no head has learned, and for their parts."""

from collections.abc import Collection, Iterator, Sequence
from dataclasses import replace

import numpy as np

from hier_seg.arrays import Bools, Floats, Ints
from hier_seg.hierarchy import Role
from hier_seg.labeling.crops.cache import Crop, CropCache
from hier_seg.labeling.scorers.candidates import MIN_AREA
from hier_seg.labeling.scorers.naming import Namer, Reading
from hier_seg.labeling.scorers.scores import SURE, Name, Part, Scores, calibrated, log_odds
from hier_seg.labeling.scorers.shape import Fit, Shapes
from hier_seg.labeling.scorers.space import LabelSpace

_PIECES_PER_WHOLE = 8
_CLEAR_AREA = 4000  # Pixels at which an object fills the crop model's patches.


def naming_cues(namer: Namer, reading: Reading, label: str, area: int, wholeness: float) -> Floats:
    """What the confidence in a name is calibrated on."""
    return np.array([*namer.cues(reading, label), np.log(min(area, _CLEAR_AREA)), log_odds(wholeness)])


class TextScorer:
    """Names proposals from their crops."""

    def __init__(
        self, space: LabelSpace, namer: Namer, labels: Collection[str], parts: Collection[str]
    ) -> None:
        """`labels` and `parts` are those that only text can tell."""
        self._space, self._namer, self._parts = space, namer, parts
        self._columns = {name: column for column, name in enumerate(labels)}
        self._fit = Fit(space.hierarchy, list(labels))

    def score_objects(
        self, scores: Scores, shapes: Shapes, candidates: Ints, crops: Sequence[Crop]
    ) -> Scores:
        """Add the most specific label that each candidate's crop shows, if any."""
        names, nameless = [], []
        fits = np.prod(self._fit(shapes, candidates), axis=0)
        for proposal, crop, fit in zip(candidates.tolist(), crops, fits, strict=True):
            if crop.embedding is not None:
                name = self._name(scores, proposal, crop, self._namer.read(crop.embedding), fit)
                names.append(name) if name else nameless.append(proposal)
        pending = tuple(
            int(proposal) for proposal, crop in zip(candidates, crops, strict=True) if crop.pending
        )
        return replace(scores, names=(*scores.names, *names), nameless=tuple(nameless), pending=pending)

    def _name(self, scores: Scores, proposal: int, crop: Crop, reading: Reading, fit: Floats) -> Name | None:
        wholeness = float(scores.proposals.wholeness[proposal])
        confidences = {
            label: self._confidence(reading, label, crop, wholeness) * float(fit[self._columns[label]])
            for label in self._namer.likely(reading)
            if label in self._columns
        }
        label = next((label for label, confidence in confidences.items() if confidence >= SURE), None)
        return Name(proposal, label, confidences) if label else None

    def _confidence(self, reading: Reading, label: str, crop: Crop, wholeness: float) -> float:
        if refinement := self._namer.refinement(reading, label):
            return self._confidence(reading, refinement[0], crop, wholeness) * refinement[1]
        cues = naming_cues(self._namer, reading, label, crop.area, wholeness)
        return float(calibrated("naming", cues))

    def score_parts(self, scores: Scores, crops: CropCache, shape: tuple[int, ...]) -> Scores:
        """Add the untrained parts that crops show among the pieces of their likely wholes."""
        found, pending = list(scores.parts), list(scores.pending)
        leaves = scores.proposals.leaves
        for whole in dict.fromkeys(self._space.hierarchy.wholes(part)[-1] for part in self._parts):
            parts = [part for part in self._parts if self._space.hierarchy.wholes(part)[-1] == whole]
            for proposal in self._likely(scores, whole):
                members = scores.proposals.members[proposal]
                masks = [
                    leaves.mask(x).resized(leaves.image.shape, shape) for x in self._pieces(scores, members)
                ]
                for mask, crop in zip(masks, crops.embed(masks), strict=True):
                    pending += [proposal] * crop.pending
                    if crop.embedding is None:
                        continue
                    reading = self._namer.read(crop.embedding, parts)
                    confidence, part = max((self._confidence(reading, x, crop, SURE), x) for x in parts)
                    if confidence >= SURE:
                        anchor = members / members.sum()
                        found.append(Part(part, confidence, mask, anchor, protrudes=True))
        return replace(scores, parts=tuple(found), pending=tuple(pending))

    def _likely(self, scores: Scores, whole: str) -> list[int]:
        proposals, shares = scores.proposals, scores.shares @ self._space.under([whole])
        for name in scores.names:
            if self._space.hierarchy.is_a(name.label, whole):
                shares[name.proposal] = name.confidence
        rows = np.flatnonzero((shares >= SURE) & (proposals.areas >= 4 * MIN_AREA))
        rows = rows[np.argsort(-(shares + proposals.wholeness)[rows], kind="stable")]
        return list(proposals.distinct(rows, 0.1, nested=False).tolist())

    def _pieces(self, scores: Scores, members: Bools) -> Iterator[Bools]:
        """The largest smooth patches of a whole, and of the nameless things that touch it."""
        leaves = scores.proposals.leaves
        others = self._space.hierarchy.with_role(Role.OTHER, Role.SMALL)
        nameless = scores.shares[: len(leaves)] @ np.isin(self._space.objects, others) > SURE
        touching = np.isin(leaves.patches, leaves.patches[leaves.pairs[members[leaves.pairs].any(axis=1)]])
        patches = (leaves.patches + 1) * (members | (nameless & touching))
        areas = np.bincount(patches, leaves.areas)[1:]
        for patch in np.argsort(-areas, kind="stable")[:_PIECES_PER_WHOLE]:
            if MIN_AREA <= areas[patch] < 0.8 * (members @ leaves.areas):
                yield patches == patch + 1
