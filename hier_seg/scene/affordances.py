"""The grasp that comes with a find answer, where one view is enough to measure it."""

import numpy as np

from hier_seg.arrays import Bools, Floats
from hier_seg.hierarchy import Hierarchy
from hier_seg.scene.grasps import fit_vessel, vessel_grasps
from hier_seg.scene.handles import fit_front
from hier_seg.scene.objects import Observation, SceneObject
from hier_seg.scene.shapes import transform

FRIDGE, HANDLE = "fridge", "handle"
VESSELS = ("drink", "drinkware", "bowl")
MAX_RANGE = 1.8  # Beyond it, Kinect depth is coarser than a centimetre.


def pixels_of(observation: Observation, hierarchy: Hierarchy, label: str) -> Bools:
    """The pixels of a label, its types and its parts; none if the hierarchy lacks it."""
    if label not in hierarchy:
        return np.zeros(observation.labeling.labels.shape, bool)
    return np.asarray(hierarchy.closure[:, hierarchy.ids[label]].take(observation.labeling.labels))


def grasp_in_view(observation: Observation, seen: SceneObject, hierarchy: Hierarchy) -> Floats | None:
    """A gripper pose in the fixed frame for a vessel or a bar handle. Without gravity there is none."""
    frame, label = observation.frame, seen.region.label
    if frame.pose is None or seen.measurement is None or seen.measurement.position[2] > MAX_RANGE:
        return None
    if any(hierarchy.is_a(label, kind) for kind in VESSELS):
        vessel = fit_vessel(frame, transform(frame.pose, seen.measurement.points))
        grasp = vessel and next(vessel_grasps(vessel, frame.pose[:3, 3]), None)
        return grasp.pose if grasp else None
    if hierarchy.is_a(label, HANDLE) and FRIDGE in hierarchy.wholes(label):
        position = transform(frame.pose, seen.measurement.position)
        on_handle = observation.labeling.instances == seen.region.id
        front = fit_front(frame, position, pixels_of(observation, hierarchy, FRIDGE), on_handle)
        if front and front.door and np.linalg.norm(front.handle.nearest(position) - position) < 0.15:
            return front.door.grasp().pose
    return None
