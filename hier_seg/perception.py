"""The whole pipeline in one process, without ROS."""

from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

from threadpoolctl import ThreadpoolController

from hier_seg.frame import Frame
from hier_seg.hierarchy import Hierarchy
from hier_seg.labeling.labeler import CROP_BUDGET, DEFAULT_SPECIFICITY, Labeler
from hier_seg.scene.objects import Observation, locate
from hier_seg.segmentation.segmenter import Segmenter
from hier_seg.segmentation.tree import SegmentTree
from hier_seg.timing import timed


class Perception:
    """Segments, labels and locates the frames of one camera. It takes the arguments of `Labeler`."""

    tree: SegmentTree
    """The segments of the latest frame."""

    def __init__(
        self,
        hierarchy: Hierarchy | None = None,
        *,
        model: Path | None = None,
        models_dir: Path | None = None,
        taught: Path | None = None,
    ) -> None:
        self._segmenter = Segmenter()
        self._labeler = Labeler(hierarchy, model=model, models_dir=models_dir, taught=taught)
        self._pools = ThreadpoolController()

    @property
    def hierarchy(self) -> Hierarchy:
        """The labels in use, taught ones included."""
        return self._labeler.hierarchy

    def perceive(
        self,
        frame: Frame,
        *,
        specificity: float = DEFAULT_SPECIFICITY,
        attention: Sequence[str] = (),
        crop_budget: int | None = CROP_BUDGET,
        flat: bool = False,
    ) -> Observation:
        """The labelled objects of a frame, with a pose wherever depth was measured."""
        timings: dict[str, float] = {}
        # Idle BLAS threads spin, on the cores that the backbone needs.
        with timed(timings, "total"), self._pools.limit(limits=1, user_api="blas"):
            labeling = self._labeler.label(
                self._labeler.evidence(frame, self._segment),
                specificity=specificity,
                attention=attention,
                crop_budget=crop_budget,
                flat=flat,
            )
            with timed(timings, "locate"):
                observation = locate(frame, labeling)
        return replace(observation, labeling=replace(labeling, timings_ms=labeling.timings_ms | timings))

    def _segment(self, frame: Frame) -> SegmentTree:
        self.tree = self._segmenter.segment(frame)
        return self.tree

    def reset(self) -> None:
        """Forget earlier frames."""
        self._segmenter.reset()
        self._labeler.reset()
