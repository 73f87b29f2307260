"""Labelled objects, answers and the hierarchy as messages, and back."""

import json
from dataclasses import asdict, replace
from typing import Any

from sensor_msgs.msg import RegionOfInterest
from std_msgs.msg import Header, String

from hier_seg.arrays import Floats
from hier_seg.hierarchy import Hierarchy, Label
from hier_seg.labeling.result import Labeling, Region
from hier_seg.msg import HierLabel, HierLabelArray, View
from hier_seg.ros.geometry import to_pose, to_pose_stamped, to_vector
from hier_seg.ros.views import from_raster, is_compressed, to_raster
from hier_seg.scene.objects import Measurement, Observation, SceneObject
from hier_seg.scene.snapshot import Remembered
from hier_seg.srv import FindObject
from hier_seg.tasks.find import Answer


def to_labels(observation: Observation, view: View) -> HierLabelArray:
    """An observation, with poses in the camera's frame."""
    header, labeling = view.camera_info.header, observation.labeling
    return HierLabelArray(
        header=header,
        labels=[_to_label(seen, seen.measurement) for seen in observation.objects],
        label_image=to_raster(header, labeling.labels, is_compressed(view)),
        instance_image=to_raster(header, labeling.instances, is_compressed(view)),
        view=view,
    )


def from_labels(message: HierLabelArray) -> Labeling:
    regions = tuple(map(_from_label, message.labels))
    return Labeling(from_raster(message.label_image), from_raster(message.instance_image), regions)


def to_object(answer: Answer) -> HierLabel:
    """The object of an answer, in the frame of `answer.pose`. Without that it has no pose either."""
    thing = answer.object
    if thing is None:
        return HierLabel()
    seen = replace(thing.seen, region=_fused_region(thing))
    if answer.pose is None or thing.measurement is None:
        return _to_label(seen, None)
    return _to_label(seen, thing.measurement, answer.pose)


def to_reply(answer: Answer, header: Header) -> FindObject.Response:
    reply = FindObject.Response(
        found=answer.found,
        match=int(answer.match),
        error_code=int(answer.error),
        message=answer.message,
        object=to_object(answer),
    )
    if answer.found:
        reply.pose.header, reply.pose.pose = header, reply.object.pose
    if answer.grasp is not None:
        reply.has_grasp, reply.grasp = True, to_pose_stamped(header, answer.grasp)
    return reply


def to_hierarchy(hierarchy: Hierarchy) -> String:
    """A JSON list of the labels, in the order of their ids."""
    return String(data=json.dumps([asdict(label) for label in hierarchy.labels]))


def from_hierarchy(message: String) -> Hierarchy:
    def to_label(entry: dict[str, Any]) -> Label:
        entry.update({key: tuple(value) for key, value in entry.items() if isinstance(value, list)})
        return Label(**entry)

    return Hierarchy(json.loads(message.data, object_hook=to_label)[1:])


def _fused_region(thing: Remembered) -> Region:
    ancestors = {name: confidence for name, confidence in thing.confidences.items() if name != thing.label}
    return replace(
        thing.seen.region,
        id=thing.id,
        whole_id=thing.whole_id,
        label=thing.label,
        confidence=thing.confidence,
        ancestors=ancestors,
    )


def _to_label(seen: SceneObject, measurement: Measurement | None, pose: Floats | None = None) -> HierLabel:
    region = seen.region
    left, top, right, bottom = map(int, region.box)
    label = HierLabel(
        id=int(region.id),
        whole_id=int(region.whole_id),
        label=region.label,
        confidence=float(region.confidence),
        ancestors=list(region.ancestors),
        ancestor_confidences=list(map(float, region.ancestors.values())),
        pending=bool(region.pending),
        box=RegionOfInterest(x_offset=left, y_offset=top, width=right - left, height=bottom - top),
        u=int(seen.pixel[0]),
        v=int(seen.pixel[1]),
    )
    if measurement:
        label.has_pose, label.size = True, to_vector(measurement.size)
        label.pose = to_pose(measurement.pose if pose is None else pose)
    return label


def _from_label(label: HierLabel) -> Region:
    box = label.box
    return Region(
        id=label.id,
        whole_id=label.whole_id,
        label=label.label,
        confidence=label.confidence,
        ancestors=dict(zip(label.ancestors, label.ancestor_confidences, strict=True)),
        box=(box.x_offset, box.y_offset, box.x_offset + box.width, box.y_offset + box.height),
        pixel=(label.u, label.v),
        pending=label.pending,
    )
