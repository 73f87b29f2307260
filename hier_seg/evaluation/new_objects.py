"""How well a folder's boxed objects are found once a user has added them: by name, or by pointing at them."""

import contextlib
import tempfile
from pathlib import Path
from typing import Any

from hier_seg.datasets.folder import Box, FrameFolder
from hier_seg.errors import InputError, UnknownLabelError
from hier_seg.evaluation.finding import FindingScores, Sighting
from hier_seg.evaluation.folder import finder
from hier_seg.evaluation.panoptic import outermost
from hier_seg.hierarchy import Hierarchy, Label, normalize
from hier_seg.hierarchy_file import load_hierarchy
from hier_seg.labeling.labeler import DEFAULT_SPECIFICITY, Labeler
from hier_seg.labeling.parts.boxes import box_mask
from hier_seg.segmentation.segmenter import Segmenter

_MARGIN = 5  # Pixels. An object whose box comes this near the image's edge is not taught from that view.


def by_bare_names(
    folder: FrameFolder, hierarchy: Hierarchy | None, **models: Any
) -> dict[str, dict[str, int]]:
    """Add each boxed name that the hierarchy lacks, with no settings, and look for it in every frame."""
    hierarchy, labels = hierarchy or load_hierarchy(), {}
    for name in _boxed(folder):
        try:
            labels[name] = hierarchy.resolve(name)
        except UnknownLabelError:
            labels[name], hierarchy = normalize(name), hierarchy.extended([Label(normalize(name))])
    return _look_for(folder, Labeler(hierarchy, **models), labels, {})


def by_teaching(folder: FrameFolder, hierarchy: Hierarchy | None, **models: Any) -> dict[str, dict[str, int]]:
    """Teach each boxed object from the first frame that allows it, and look for it in the other frames."""
    with tempfile.TemporaryDirectory() as scratch:
        labeler = Labeler(hierarchy, **models | {"taught": Path(scratch) / "taught.json"})
        labels, lessons = {}, {}
        for name in folder.names:
            for box in folder.boxes.get(name, ()):
                if box.label not in labels and _is_inside(box, folder):
                    frame, (left, top, right, bottom) = folder[name], box.box
                    centre = (left + right) // 2, (top + bottom) // 2
                    with contextlib.suppress(InputError):
                        labels[box.label] = labeler.teach(
                            frame, Segmenter().segment(frame), centre, f"my {box.label}"
                        )
                        lessons[box.label] = name
        return _look_for(folder, labeler, labels, lessons)


def _boxed(folder: FrameFolder) -> list[str]:
    return sorted({box.label for boxes in folder.boxes.values() for box in boxes})


def _is_inside(box: Box, folder: FrameFolder) -> bool:
    left, top, right, bottom = box.box
    return min(left, top, folder.intrinsics.width - right, folder.intrinsics.height - bottom) > _MARGIN


def _look_for(
    folder: FrameFolder, labeler: Labeler, labels: dict[str, str], skipped: dict[str, str]
) -> dict[str, dict[str, int]]:
    """`labels` maps boxed names to labels, and `skipped` to a frame that does not count.

    Where the boxes name true instances, a find must also overlap its instance by more than half.
    """
    finders = {name: finder(labeler, label, DEFAULT_SPECIFICITY) for name, label in labels.items()}
    tallies, segmenter = {name: FindingScores() for name in labels}, Segmenter()
    for frame in folder:
        evidence = labeler.evidence(frame, segmenter.segment(frame))
        for name in (name for name in labels if skipped.get(name) != frame.name):
            boxes = [box for box in folder.boxes.get(frame.name, ()) if box.label == name]
            (answer, labeling), right = finders[name](evidence), box_mask(boxes, frame.depth.shape)
            if answer.object and any(box.instance for box in boxes):
                instances, objects = folder.label(frame.name, "instance"), outermost(labeling)
                found = objects == objects[answer.object.seen.pixel[::-1]]
                truths = (instances == box.instance for box in boxes)
                right &= any(2 * (found & true).sum() > (found | true).sum() for true in truths)
            tallies[name].add(frame.name, answer, Sighting(right, bool(boxes)))
    return {
        name: {
            "frames_with_it": tally.present,
            "found": tally.present - len(tally.missed),
            "frames": tally.present + tally.absent,
            "found_wrongly": sum(not right for _, right in tally.finds),
        }
        for name, tally in tallies.items()
    }
