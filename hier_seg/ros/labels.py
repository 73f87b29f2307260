"""Labelled objects, answers and the hierarchy as messages, and back."""

import array
import json
from dataclasses import asdict, replace
from typing import Any

import numpy as np
from sensor_msgs.msg import RegionOfInterest
from std_msgs.msg import Header, String

from hier_seg.arrays import Floats
from hier_seg.frame import Frame
from hier_seg.hierarchy import Hierarchy, Label
from hier_seg.labeling.result import Labeling, Region
from hier_seg.msg import HierLabel, HierLabelArray, View
from hier_seg.ros.geometry import from_point, from_pose, to_pose, to_pose_stamped, to_vector
from hier_seg.ros.views import from_raster, from_view, is_compressed, to_raster
from hier_seg.scene.objects import Measurement, Observation, SceneObject
from hier_seg.scene.shapes import Box, shifted, untransform
from hier_seg.scene.snapshot import Remembered
from hier_seg.srv import FindObject
from hier_seg.tasks.find import Answer


def to_labels(observation: Observation, view: View) -> HierLabelArray:
    """An observation, with poses in the camera's frame."""
    header, labeling = view.camera_info.header, observation.labeling
    return HierLabelArray(
        header=header,
        labels=[_with_samples(seen, observation.frame) for seen in observation.objects],
        label_image=to_raster(header, labeling.labels, is_compressed(view)),
        instance_image=to_raster(header, labeling.instances, is_compressed(view)),
        view=view,
    )


def from_labels(message: HierLabelArray) -> Observation:
    frame = from_view(message.view)
    objects = tuple(_from_label(label, frame) for label in message.labels)
    images = from_raster(message.label_image), from_raster(message.instance_image)
    labeling = Labeling(*images, tuple(seen.region for seen in objects))
    return Observation(frame, labeling, objects)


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


def _with_samples(seen: SceneObject, frame: Frame) -> HierLabel:
    label = _to_label(seen, seen.measurement)
    if seen.measurement:
        pixels = np.rint(frame.intrinsics.project(seen.measurement.points))
        label.samples = array.array("H", pixels.astype(np.uint16).tobytes())
    return label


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
        coverage=float(seen.coverage),
    )
    if measurement:
        label.has_pose, label.size = True, to_vector(measurement.size)
        label.center = to_vector(untransform(measurement.pose, measurement.box.center))
        label.pose = to_pose(measurement.pose if pose is None else pose)
    return label


def _from_label(label: HierLabel, frame: Frame) -> SceneObject:
    box = label.box
    region = Region(
        id=label.id,
        whole_id=label.whole_id,
        label=label.label,
        confidence=label.confidence,
        ancestors=dict(zip(label.ancestors, label.ancestor_confidences, strict=True)),
        box=(box.x_offset, box.y_offset, box.x_offset + box.width, box.y_offset + box.height),
        pixel=(label.u, label.v),
        pending=label.pending,
    )
    measurement = _measurement(label, frame) if label.has_pose else None
    return SceneObject(region, measurement, region.pixel, label.coverage)


def _measurement(label: HierLabel, frame: Frame) -> Measurement:
    pose = from_pose(label.pose)
    box = Box(shifted(pose, pose[:3, :3] @ from_point(label.center)), from_point(label.size))
    u, v = np.array(label.samples, np.intp).reshape(-1, 2).T
    return Measurement(pose, box, frame.intrinsics.backproject(u, v, frame.depth[v, u]))
