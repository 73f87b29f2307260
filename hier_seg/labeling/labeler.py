"""Wu's Algorithm 1, from a frame and its segment tree to hierarchical labels: propose, score, solve once."""

import math
from collections.abc import Callable, Collection, Sequence
from dataclasses import replace
from pathlib import Path

from hier_seg.frame import Frame
from hier_seg.hierarchy import Hierarchy, Role
from hier_seg.hierarchy_file import load_hierarchy
from hier_seg.labeling.crf.options import object_options, with_parts
from hier_seg.labeling.crf.painting import paint
from hier_seg.labeling.crf.parsimony import contenders
from hier_seg.labeling.crf.solver import completed, solve
from hier_seg.labeling.crops.cache import CropCache
from hier_seg.labeling.encoders.dinov2 import Backbone
from hier_seg.labeling.encoders.siglip import CropEncoder
from hier_seg.labeling.encoders.stills import Stills
from hier_seg.labeling.evidence import Evidence, gather_evidence
from hier_seg.labeling.proposals.trees import TREES
from hier_seg.labeling.result import Labeling
from hier_seg.labeling.scorers.scorer import Scored, Scorers
from hier_seg.labeling.scorers.taught import embedder, score_nodes
from hier_seg.segmentation.taught import TaughtObjects
from hier_seg.segmentation.tree import SegmentTree
from hier_seg.timing import timed

DEFAULT_SPECIFICITY = 0.26
"""On held-out training rooms, it is the greatest at which 90% of pixels are right."""
CROP_BUDGET = 2


class Labeler:
    """Labels the frames of one camera, from one thread."""

    def __init__(
        self,
        hierarchy: Hierarchy | None = None,
        *,
        model: Path | None = None,
        models_dir: Path | None = None,
        taught: Path | None = None,
    ) -> None:
        """`model` is a folder from `hier-seg train`, and `models_dir` one from `hier-seg models`."""
        self._base = hierarchy or load_hierarchy()
        self._taught = TaughtObjects(taught)
        self.hierarchy = self._taught.extend(self._base)
        self._scorers = Scorers(self._base, model, models_dir)
        self._backbone, self._encoder = Backbone(models_dir), CropEncoder(models_dir)
        self.reset()

    def evidence(self, frame: Frame, tree: SegmentTree | Callable[[Frame], SegmentTree]) -> Evidence:
        """The leaves and their features. A function for the tree runs beside the backbone."""
        return gather_evidence(frame, tree, self._backbone if frame.stamp is None else self._stills)

    def label(
        self,
        evidence: Evidence,
        *,
        specificity: float = DEFAULT_SPECIFICITY,
        attention: Sequence[str] = (),
        crop_budget: int | None = CROP_BUDGET,
        flat: bool = False,
        live: bool = False,
    ) -> Labeling:
        """Label every pixel: `score`, then `decide`. `flat` is the paper's baseline, which never hedges."""
        scored = self.score(evidence, attention=attention, crop_budget=crop_budget, live=live)
        return self.decide(scored, specificity=math.inf if flat else specificity, attention=attention)

    def score(
        self,
        evidence: Evidence,
        *,
        attention: Sequence[str] = (),
        crop_budget: int | None = CROP_BUDGET,
        live: bool = False,
        trees: Collection[str] = TREES,
    ) -> Scored:
        """Steps 1 to 3: propose the segments of `trees`, and score them.

        At most `crop_budget` new crops are embedded, first those that may be a label in `attention`. None
        embeds all that bear on it. `live` keeps up with a camera: unless only crops can tell a label in
        `attention`, most wait until the picture holds still, and get the time that the backbone then leaves.
        """
        if self._taught.refresh():
            self.hierarchy = self._taught.extend(self._base)
        recognitions = self._taught.recognise(evidence.frame, evidence.tree)
        scored = self._scorers.by_features(evidence, trees, recognitions)

        wanted = self._needs_crops(attention)
        self._crops.advance(evidence.frame, crop_budget, paced=live and self._stills.changed and not wanted)
        name = wanted or not attention or crop_budget is not None
        kinds = [next((x for x in (y, *self.hierarchy.types(y)) if x in self._base), "") for y in attention]
        scored = self._scorers.by_crops(
            scored, self._crops, list(filter(None, kinds)), self._taught, name=name
        )
        scores = score_nodes(scored.scores, evidence, self._scorers.space, self.hierarchy, recognitions)
        return replace(scored, scores=scores)

    def decide(
        self,
        scored: Scored,
        *,
        specificity: float = DEFAULT_SPECIFICITY,
        attention: Sequence[str] = (),
        labels: Collection[str] | None = None,
    ) -> Labeling:
        """Steps 4 to 10: build the CRF, solve it, and label each pixel.

        `specificity` is the paper's eta; `math.inf` never hedges. `labels` limits the head's choice.
        """
        evidence, scores, bonds = scored.evidence, scored.scores, scored.affinity.bonds
        space, hierarchy, timings = self._scorers.space, self.hierarchy, dict(scored.timings_ms)
        with timed(timings, "options"):
            options = object_options(scores, bonds, space, specificity, labels)
        with timed(timings, "parts"):  # Outlining them is costly, so only the likely wholes get any.
            likely = completed(options.crf, contenders(options.crf)[1])
            wholes = [(options.labels[option], options.crf.members[option]) for option in likely]
            found = self._scorers.parts.propose(
                evidence, scored.affinity, scored.by_leaf, scored.doors, hierarchy, wholes
            )
            parts = [*scores.parts, *found]
        with timed(timings, "crf"):
            scale = evidence.leaves.image.size / evidence.frame.depth.size
            solution = solve(with_parts(options, parts, hierarchy, scale))
        with timed(timings, "regions"):
            # A pending `object` would hold up every search, so it waits only for one that crops decide.
            awaited = (
                self._scorers.need_crops if self._needs_crops(attention) else hierarchy.with_role(Role.SMALL)
            )
            hedge = math.isfinite(specificity)
            labeling = paint(
                evidence,
                scores,
                bonds,
                space,
                hierarchy,
                options,
                solution.chosen,
                parts,
                hedge=hedge,
                awaited=awaited,
            )
        return replace(labeling, timings_ms=timings, optimal=solution.optimal)

    def teach(
        self,
        frame: Frame,
        tree: SegmentTree,
        pixel: tuple[int, int],
        name: str,
        *,
        type_of: str = "",
        part_of: str = "",
    ) -> str:
        """Learn and store the object at a pixel (u, v). Returns its label."""
        embed = embedder(self._encoder, frame)
        label, _ = self._taught.teach(
            name, frame, tree, [pixel], self._base, type_of=type_of, part_of=part_of, embed=embed
        )
        self.hierarchy = self._taught.extend(self._base)
        return label

    def reset(self) -> None:
        """Forget earlier frames, as when time jumps back."""
        self._crops, self._stills = CropCache(self._encoder), Stills(self._backbone)

    def _needs_crops(self, attention: Sequence[str]) -> bool:
        return not self._scorers.need_crops.union(self._taught.embedded[0]).isdisjoint(attention)
