"""The true grasps of each kind of thing, and how far a gripper may be from one."""

from dataclasses import dataclass

import numpy as np

from hier_seg.arrays import Floats
from hier_seg.scene.shapes import UP, heading, pose_from_axes, untransform
from hier_seg.sim.items import SODAS
from hier_seg.sim.world import Body, FridgeDoor

MAX_OFFSET = 0.02
MAX_TILT = np.radians(15)
_ROUND = (*SODAS, "water", "mug", "cup", "baseball", "otherprop")
_SQUARE = ("milk", "juice", "box")
_RIM_DEPTH = 0.015
_HALF_TURN = np.diag([1.0, -1, -1, 1])


@dataclass(frozen=True, eq=False)
class TrueGrasp:
    pose: Floats
    width: float

    def error(self, gripper: Floats) -> tuple[float, float]:
        """Metres and radians from a gripper's pose. Swapping the two fingers changes nothing."""
        trace = max(np.sum(pose[:3, :3] * gripper[:3, :3]) for pose in (self.pose, self.pose @ _HALF_TURN))
        offset = np.linalg.norm(gripper[:3, 3] - self.pose[:3, 3])
        return float(offset), float(np.arccos(np.clip((trace - 1) / 2, -1, 1)))

    def miss(self, gripper: Floats) -> float:
        """The error as a share of what is allowed: the grasp holds up to 1."""
        offset, tilt = self.error(gripper)
        return float(max(offset / MAX_OFFSET, tilt / MAX_TILT))


def nearest_grasp(body: Body, gripper: Floats) -> TrueGrasp | None:
    """The true grasp of a body that a gripper is closest to, both in the body's own frame."""
    if isinstance(body, FridgeDoor):
        grasps = [_on_bar(body, gripper)]
    elif body.label == "bowl":
        grasps = [_on_rim(body, gripper)]
    elif body.label in _ROUND + _SQUARE:
        grasps = _around_axis(body, gripper)
    else:
        return None
    return min(grasps, key=lambda grasp: grasp.miss(gripper))


def _on_bar(door: FridgeDoor, gripper: Floats) -> TrueGrasp:
    """Anywhere on the handle's axis, square to the door."""
    start, along = door.bar[0], door.bar[1] - door.bar[0]
    point = start + along * np.clip((gripper[:3, 3] - start) @ along / (along @ along), 0, 1)
    inward = np.array([0.0, 1, 0])
    return TrueGrasp(pose_from_axes(point, inward, np.cross(along, inward)), 0.026)


def _on_rim(bowl: Body, gripper: Floats) -> TrueGrasp:
    """Anywhere just under the rim, from above."""
    radius, _, height = bowl.bounds[1]
    outward = heading(np.arctan2(gripper[1, 3], gripper[0, 3]))
    return TrueGrasp(
        pose_from_axes((radius - 0.005) * outward + (height - _RIM_DEPTH) * UP, -UP, outward), 0.007
    )


def _around_axis(body: Body, gripper: Floats) -> list[TrueGrasp]:
    """Across the upright axis, level or from above. A carton is held by two of its faces."""
    across = np.arctan2(gripper[1, 1], gripper[0, 1])
    width = body.bounds[1, 1] - body.bounds[0, 1]
    if body.label in _SQUARE:
        across = np.round(across / (np.pi / 2)) * np.pi / 2
        width = np.ptp(body.mesh.vertices @ heading(across))
    point = UP * np.clip(gripper[2, 3], 0.03, body.bounds[1, 2] - 0.02)
    approaches = (heading(across + np.pi / 2), heading(across - np.pi / 2), -UP)
    return [TrueGrasp(pose_from_axes(point, x, heading(across)), float(width)) for x in approaches]


def hinge_angle(door: FridgeDoor, grasp: TrueGrasp, gripper: Floats) -> float:
    """The opening that brings a grasp on the shut door nearest to a gripper in the room."""
    now = untransform(door.pose, gripper[:3, 3])
    return float(door.swing * np.angle(complex(*now[:2]) / complex(*grasp.pose[:2, 3])))
