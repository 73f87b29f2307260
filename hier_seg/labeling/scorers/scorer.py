"""Steps 1 to 3 of Algorithm 1 for one frame: propose objects, and let every scorer weigh them."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np

from hier_seg.arrays import Floats
from hier_seg.hierarchy import Hierarchy
from hier_seg.hierarchy_file import load_hierarchy
from hier_seg.labeling.crops.cache import CropCache
from hier_seg.labeling.evidence import Evidence
from hier_seg.labeling.head import load_head
from hier_seg.labeling.model_folder import GROUPING, locate_heads
from hier_seg.labeling.parts.finder import PartScorer
from hier_seg.labeling.proposals.affinity import Affinity, judge_borders
from hier_seg.labeling.proposals.objects import propose_objects
from hier_seg.labeling.proposals.trees import grow_trees
from hier_seg.labeling.scorers import dense, taught
from hier_seg.labeling.scorers.candidates import Candidates
from hier_seg.labeling.scorers.naming import Namer
from hier_seg.labeling.scorers.opinions import OpinionScorer
from hier_seg.labeling.scorers.scores import Scores
from hier_seg.labeling.scorers.shape import Shapes, ShapeScorer, measure_shapes
from hier_seg.labeling.scorers.space import LabelSpace
from hier_seg.labeling.scorers.text import TextScorer
from hier_seg.segmentation.classifier import Recognition
from hier_seg.segmentation.taught import TaughtObjects
from hier_seg.timing import timed


@dataclass(frozen=True, eq=False)
class Scored:
    """A frame with its proposals scored. Any number of labellings can be drawn from it."""

    evidence: Evidence
    affinity: Affinity
    by_leaf: Floats
    """The head's class shares."""
    doors: dict[str, Floats]
    shapes: Shapes
    scores: Scores
    timings_ms: dict[str, float]


class Scorers:
    """The scorers for one hierarchy and model. They keep nothing between frames."""

    def __init__(self, hierarchy: Hierarchy, model: Path | None, models_dir: Path | None) -> None:
        classes, parts, objects = locate_heads(model)
        self._head = load_head(classes)
        self._embedder, self._borders, self._wholeness = (load_head(objects / f"{x}.npz") for x in GROUPING)
        self.space = LabelSpace(hierarchy, self._head.classes)
        self.parts = PartScorer(self.space, parts)
        self._shape = ShapeScorer(self.space)
        self._candidates = Candidates(self.space)
        from_text = sorted(self._candidates.small | self._candidates.added)
        self._untrained_parts = [
            x for x in hierarchy.names if hierarchy.wholes(x) and x not in self.parts.labels
        ]
        added = set(from_text) - set(load_hierarchy().names)
        namer = Namer(hierarchy, [*from_text, *self._untrained_parts], models_dir, added)
        self._text = TextScorer(self.space, namer, from_text, self._untrained_parts)
        self._opinions = OpinionScorer(self.space, namer)
        self.need_crops = {
            x for name in (*from_text, *self._untrained_parts) for x in (name, *hierarchy.types(name))
        }
        """The labels that a search cannot find without crops."""

    def by_features(
        self, evidence: Evidence, trees: Collection[str], recognitions: Sequence[Recognition]
    ) -> Scored:
        """Propose the leaves, the segments of `trees` and the recognised nodes, and score them."""
        timings = dict(evidence.timings_ms)
        with timed(timings, "proposals"):
            affinity = judge_borders(evidence, self._embedder, self._borders)
            doors = self.parts.score_doors(evidence)
            by_leaf = self.parts.speak_for_wholes(
                evidence, dense.score_leaves(self._head, evidence, affinity), doors
            )
            nodes = taught.recognised_segments(evidence, recognitions)
            segments = np.vstack(
                [grow_trees(trees, evidence, affinity, by_leaf), nodes[nodes.sum(axis=1) > 1]]
            )
            proposals = propose_objects(evidence, affinity, segments, self._wholeness)
        with timed(timings, "scores"):
            shapes = measure_shapes(evidence, proposals, by_leaf @ self._shape.surfaces)
            shares = dense.score_proposals(self._head, proposals, by_leaf)
            scores = Scores(proposals, self._shape.score(shares, shapes), self.space.purity(shares))
        return Scored(evidence, affinity, by_leaf, doors, shapes, scores, timings)

    def by_crops(
        self,
        scored: Scored,
        crops: CropCache,
        attention: Sequence[str],
        examples: TaughtObjects,
        *,
        name: bool,
    ) -> Scored:
        """Add second opinions on the classes in `attention` and, if `name`, names from text and examples."""
        evidence, scores, timings = scored.evidence, scored.scores, dict(scored.timings_ms)
        shape = evidence.frame.depth.shape
        with timed(timings, "crops"):
            scores = self._opinions.score(scores, attention, crops, shape)
            if name and crops.active:
                rows = self._candidates.choose(scores, scored.shapes, attention)
                seen = crops.embed([scores.proposals.mask(row, shape) for row in rows])
                scores = self._text.score_objects(scores, scored.shapes, rows, seen)
                scores = taught.score_crops(scores, evidence, examples, rows, seen)
                scores = self._text.score_parts(scores, crops, shape)
        return replace(scored, scores=scores, timings_ms=timings)
