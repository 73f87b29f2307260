"""Evaluate a frame folder by whichever ground truth it has. See docs/evaluation.md."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import asdict
from typing import Any

from hier_seg.datasets.folder import FrameFolder
from hier_seg.errors import InputError
from hier_seg.evaluation.ablation import LabelingTrial
from hier_seg.evaluation.classes import Classes
from hier_seg.evaluation.finding import FindingScores, known_boxes, sighting_in_boxes, sighting_in_labels
from hier_seg.frame import Frame
from hier_seg.hierarchy import Hierarchy
from hier_seg.labeling.evidence import Evidence
from hier_seg.labeling.labeler import CROP_BUDGET, DEFAULT_SPECIFICITY, Labeler
from hier_seg.labeling.result import Labeling
from hier_seg.scene.memory import Memory
from hier_seg.scene.objects import locate
from hier_seg.segmentation.segmenter import Segmenter
from hier_seg.tasks.find import Answer, Query, attention, find

DECOYS = ("coke", "baseball", "fridge_handle")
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
    finders = {name: _finder(labeler, name) for name in _targets(targets, folder, hierarchy, classes)}
    tallies = {name: FindingScores() for name in finders}
    segmenter = Segmenter()
    for frame in frames:
        evidence = labeler.evidence(frame, segmenter.segment(frame))
        if classes and trial:
            truth = folder.label(frame.name)
            labeling = trial.add(evidence, truth)
            seen = {name: sighting_in_labels(name, truth, classes) for name in finders}
        else:
            labeling = labeler.decide(evidence, specificity=specificity)
            boxes = folder.boxes.get(frame.name, ())
            seen = {name: sighting_in_boxes(name, boxes, hierarchy, frame.depth.shape) for name in finders}
        for name, finder in finders.items():
            tallies[name].add(frame.name, finder(frame, evidence, labeling), seen[name])
    finding = {n: {"found": t.found, "false_finds": t.false_finds, **asdict(t)} for n, t in tallies.items()}
    return (trial.results() if trial else {}) | {"finding": finding}


def _finder(labeler: Labeler, target: str) -> Callable[[Frame, Evidence, Labeling], Answer]:
    """What `hier-seg find TARGET --substitute` does with a frame once the CRF has run."""
    memory, wanted = Memory(labeler.hierarchy), attention(labeler.hierarchy, target)

    def answer(frame: Frame, evidence: Evidence, labeling: Labeling) -> Answer:
        memory.update(locate(frame, labeler.refine(evidence, labeling, attention=wanted, crop_budget=None)))
        return find(memory, Query(target, allow_substitute=True, max_age=0.0))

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
