"""Evaluate a frame folder by whichever ground truth it has. See docs/evaluation.md."""

from collections.abc import Callable, Iterable, Sequence
from typing import Any

import numpy as np

from hier_seg.datasets.folder import FrameFolder
from hier_seg.errors import InputError
from hier_seg.evaluation.ablation import LabelingTrial
from hier_seg.evaluation.classes import Classes
from hier_seg.evaluation.finding import (
    FindingScores,
    known_boxes,
    reliability,
    sighting_in_boxes,
    sighting_in_labels,
)
from hier_seg.evaluation.panoptic import object_overlaps, outermost
from hier_seg.frame import Frame
from hier_seg.hierarchy import Hierarchy
from hier_seg.labeling.evidence import Evidence
from hier_seg.labeling.labeler import CROP_BUDGET, DEFAULT_SPECIFICITY, Labeler
from hier_seg.labeling.result import Labeling
from hier_seg.scene.memory import Memory
from hier_seg.scene.objects import locate
from hier_seg.segmentation.segmenter import Segmenter
from hier_seg.tasks.find import Answer, Query, attention, find

DECOYS = ("coke", "drink", "baseball", "fridge_handle")
"""Asked for in a folder of boxes even if none is boxed, to count false finds."""


def evaluate_labels(
    folder: FrameFolder,
    frames: Iterable[Frame],
    labeler: Labeler,
    *,
    targets: Sequence[str] = (),
    specificity: float = DEFAULT_SPECIFICITY,
    crops: int = CROP_BUDGET,
    ablation: bool = True,
) -> dict[str, Any]:
    """Score labelling against label images if there are any, and `find` against those or against boxes."""
    hierarchy = labeler.hierarchy
    classes = Classes.of(folder.path, hierarchy) if (folder.path / "label").is_dir() else None
    trial = LabelingTrial(labeler, classes, specificity, crops=crops, ablation=ablation) if classes else None
    finders = {
        name: finder(labeler, name, specificity) for name in _targets(targets, folder, hierarchy, classes)
    }
    tallies = {name: FindingScores() for name in finders}
    segmenter, marked = Segmenter(), (folder.path / "instance").is_dir()
    overlaps: dict[str, list[float]] = {"segment": [], "label": []}
    for frame in frames:
        evidence = labeler.evidence(frame, segmenter.segment(frame))
        instances = folder.label(frame.name, "instance") if marked else None
        if classes and trial:
            truth = folder.label(frame.name)
            trial.add(evidence, truth, instances)
            seen = {name: sighting_in_labels(name, truth, classes) for name in finders}
        else:
            boxes = folder.boxes.get(frame.name, ())
            seen = {name: sighting_in_boxes(name, boxes, hierarchy, frame.depth.shape) for name in finders}
        if instances is not None and not classes:
            labeling = labeler.label(evidence, specificity=specificity, crop_budget=crops)
            overlaps["segment"].extend(
                object_overlaps(evidence.tree.object_image(*instances.shape[::-1]), instances)
            )
            overlaps["label"].extend(object_overlaps(outermost(labeling), instances))
        for name, ask in finders.items():
            tallies[name].add(frame.name, ask(evidence)[0], seen[name])
    return (trial.results() if trial else {}) | {
        "finding": {name: tally.summary() for name, tally in tallies.items()},
        "confidence": reliability([found for tally in tallies.values() for found in tally.finds]),
        "tabletops": {
            k: {"objects": len(f), "overlap_f": 100 * float(np.mean(f))} for k, f in overlaps.items() if f
        },
    }


def finder(
    labeler: Labeler, target: str, specificity: float
) -> Callable[[Evidence], tuple[Answer, Labeling]]:
    """What `hier-seg find TARGET --substitute` does with a frame."""
    memory, wanted = Memory(labeler.hierarchy), attention(labeler.hierarchy, target)

    def answer(evidence: Evidence) -> tuple[Answer, Labeling]:
        labeling = labeler.label(evidence, specificity=specificity, attention=wanted, crop_budget=None)
        memory.update(locate(evidence.frame, labeling))
        return find(memory, Query(target, allow_substitute=True, max_age=0.0)), labeling

    return answer


def _targets(
    asked: Sequence[str], folder: FrameFolder, hierarchy: Hierarchy, classes: Classes | None
) -> list[str]:
    targets = list(map(hierarchy.resolve, asked))
    if classes is None:
        boxed = {box.label for boxes in folder.boxes.values() for box in known_boxes(boxes, hierarchy)}
        return targets or sorted(boxed | {name for name in DECOYS if name in hierarchy})
    for name in targets:
        if not classes.labels_under((name,))[classes.ids(classes.names)].any():
            raise InputError(f"the ground truth of {folder.path} does not mark {name}: ask for a class")
    return targets or [name for name in classes.names if name == "fridge"]
