"""The files that `hier-seg label` writes. docs/command-line.md describes them."""

import json
from pathlib import Path
from typing import Any

from hier_seg.datasets.images import write_image
from hier_seg.hierarchy import Hierarchy
from hier_seg.labeling.picture import draw_labeling
from hier_seg.scene.objects import Observation, SceneObject
from hier_seg.scene.shapes import transform


def write_labels(folder: Path, hierarchy: Hierarchy) -> None:
    """Write `labels.json`, the key to every label image."""
    entries = (
        json.dumps({"id": index, "name": name, "ancestors": hierarchy.ancestors(name)})
        for name, index in hierarchy.ids.items()
    )
    (folder / "labels.json").write_text("[\n" + ",\n".join(entries) + "\n]\n")


def write_observation(folder: Path, observation: Observation) -> None:
    """Write a frame's label image, region image, description and picture."""
    frame, labeling = observation.frame, observation.labeling
    write_image(folder / f"{frame.name}.labels.png", labeling.labels)
    write_image(folder / f"{frame.name}.regions.png", labeling.instances)
    write_image(folder / f"{frame.name}.labeled.jpg", draw_labeling(frame.color, labeling))
    (folder / f"{frame.name}.json").write_text(json.dumps(describe(observation)) + "\n")


def describe(observation: Observation) -> dict[str, Any]:
    """A frame's objects and parts as plain data."""
    frame = observation.frame
    return {
        "frame": frame.name,
        "stamp": frame.stamp,
        "position_frame": "camera" if frame.pose is None else "fixed",
        "timings_ms": {stage: round(ms, 2) for stage, ms in observation.labeling.timings_ms.items()},
        "objects": [_describe_object(thing, observation) for thing in observation.objects],
    }


def _describe_object(thing: SceneObject, observation: Observation) -> dict[str, Any]:
    region, measurement, pose = thing.region, thing.measurement, observation.frame.pose
    position = size = None
    if measurement:
        point = measurement.position if pose is None else transform(pose, measurement.position)
        position, size = (
            [round(float(metres), 4) for metres in values] for values in (point, measurement.size)
        )
    return {
        "id": int(region.id),
        "whole_id": int(region.whole_id),
        "label": region.label,
        "confidence": round(float(region.confidence), 3),
        "ancestors": {name: round(float(confidence), 3) for name, confidence in region.ancestors.items()},
        "pending": bool(region.pending),
        "box": list(map(int, region.box)),
        "pixel": list(map(int, thing.pixel)),
        "position": position,
        "size": size,
    }
