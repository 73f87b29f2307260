"""Wu's Algorithm 1, from a frame and its segment tree to hierarchical labels."""

import math
from collections.abc import Callable, Collection, Sequence
from dataclasses import replace
from functools import partial
from pathlib import Path

from hier_seg.frame import Frame
from hier_seg.hierarchy import Hierarchy
from hier_seg.hierarchy_file import load_hierarchy
from hier_seg.labeling.crf.model import Crf, edge_terms
from hier_seg.labeling.crf.parsimony import choose_options, choose_relations
from hier_seg.labeling.crf.solver import solve
from hier_seg.labeling.encoders.dinov2 import Backbone
from hier_seg.labeling.encoders.stills import Stills
from hier_seg.labeling.evidence import Evidence, gather_evidence
from hier_seg.labeling.head import load_head
from hier_seg.labeling.instances import group_leaves
from hier_seg.labeling.model_folder import locate_heads
from hier_seg.labeling.parts.finder import PART_LABELS, Parts
from hier_seg.labeling.recognitions import add_recognitions
from hier_seg.labeling.result import Labeling
from hier_seg.labeling.scores import LabelSpace
from hier_seg.labeling.segments import score_leaves, score_segments
from hier_seg.labeling.vocabulary import Vocabulary
from hier_seg.labeling.vocabulary.doubts import Doubt, find_doubts
from hier_seg.labeling.vocabulary.hints import ask_head
from hier_seg.segmentation.taught import TaughtObjects
from hier_seg.segmentation.tree import SegmentTree
from hier_seg.timing import timed

DEFAULT_SPECIFICITY = 0.26
"""On held-out training rooms it clears two bars alike: 90% of pixels are right, and 75% name a class."""
DEFAULT_TREES = ("min_cut", "category")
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
        classes, parts = locate_heads(model)
        self._head = load_head(classes)
        self._space = LabelSpace(self._base, self._head.classes)
        self._backbone = Backbone(models_dir)
        self._vocabulary = Vocabulary(self._base, (*self._space.trained, *PART_LABELS), models_dir)
        self._parts = Parts(self._base, parts)
        self.reset()

    def evidence(self, frame: Frame, tree: SegmentTree | Callable[[Frame], SegmentTree]) -> Evidence:
        """Steps 1 and 2: the leaves and their features. A function for the tree runs beside the backbone."""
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
        """Label every pixel: `decide`, then `refine`.

        `specificity` is the paper's eta; `math.inf` never hedges. At most `crop_budget` new objects are
        scored from text, first those that may be a label in `attention`; None scores them all. `flat` is the
        paper's baseline, which uses base labels only.

        `live` keeps up with a camera: unless `attention` holds a label that only crops can tell, most of them
        wait until the picture holds still, when they get the time that the backbone no longer takes.
        """
        labeling = self.decide(evidence, specificity=specificity, flat=flat)
        hedge = not (flat or math.isinf(specificity))
        hurried = live and self._stills.changed
        return self.refine(
            evidence, labeling, attention=attention, crop_budget=crop_budget, hedge=hedge, hurried=hurried
        )

    def decide(
        self,
        evidence: Evidence,
        *,
        specificity: float = DEFAULT_SPECIFICITY,
        flat: bool = False,
        trees: Collection[str] = DEFAULT_TREES,
        labels: Collection[str] | None = None,
    ) -> Labeling:
        """Steps 3 to 10: score the segments of `trees`, and solve the CRF over `labels` (default: all)."""
        leaves, space, timings = evidence.leaves, self._space, dict(evidence.timings_ms)
        with timed(timings, "scores"):
            members, shares = score_segments(self._head, evidence, trees)
            values = space.values(shares, math.inf if flat else specificity, labels)
        with timed(timings, "crf"):
            options = choose_options(members, leaves.areas, values, space.wholes)
            relations = choose_relations(members, leaves.areas, options, space.above)
            affinity = edge_terms(leaves.lengths, leaves.boundary)
            crf = Crf(members, leaves.areas, options, relations, leaves.pairs, affinity)
            solution = solve(crf)
        with timed(timings, "regions"):
            owners = options[crf.owners(solution.chosen)]
            scores = space.scores(shares[owners.segment])
            draft = group_leaves(self._base, space, leaves, owners.label, scores, evidence.frame.intrinsics)
            labeling = draft.finish()
        return replace(labeling, timings_ms=timings, optimal=solution.optimal)

    def refine(
        self,
        evidence: Evidence,
        labeling: Labeling,
        *,
        attention: Sequence[str] = (),
        crop_budget: int | None = CROP_BUDGET,
        hedge: bool = True,
        hurried: bool = False,
    ) -> Labeling:
        """Add what the CRF has no scores for: names from text, parts inside wholes, and taught objects."""
        frame, tree = evidence.frame, evidence.tree
        labeling = self._vocabulary.refine(
            frame,
            tree,
            self._parts.add_wholes(evidence, labeling),
            hinter=partial(ask_head, self._head, evidence),
            doubter=partial(self._doubts, evidence),
            attention=attention,
            budget=crop_budget,
            hedge=hedge,
            hurried=hurried,
        )
        labeling = self._parts.refine(evidence, labeling)
        if self._taught.refresh():
            self.hierarchy = self._taught.extend(self._base)
        return add_recognitions(self.hierarchy, labeling, tree, self._taught.recognise(frame, tree))

    def _doubts(self, evidence: Evidence, labeling: Labeling, labels: Sequence[str]) -> list[Doubt]:
        scores = self._space.scores(score_leaves(self._head, evidence))
        shares = {label: scores[:, self._space.names.index(label)] for label in labels}
        return [x for label in shares for x in find_doubts(label, shares[label], evidence.leaves, labeling)]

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
        label, _ = self._taught.teach(
            name, frame, tree, [pixel], self._base, type_of=type_of, part_of=part_of
        )
        self.hierarchy = self._taught.extend(self._base)
        return label

    def reset(self) -> None:
        """Forget earlier frames, as when time jumps back."""
        self._vocabulary.reset()
        self._stills = Stills(self._backbone)
