"""A hinged door with a bar handle, and how a gripper opens it."""

from __future__ import annotations

from dataclasses import dataclass, replace

import numpy as np

from hier_seg.arrays import Floats
from hier_seg.scene.gripper import Grasp
from hier_seg.scene.shapes import UP, Box, pose_from_axes, transform, upright_pose

THICKNESS = 0.06
RACKS = 0.06  # How far they stand out on the inside.
HINGE_INSET = (0.012, 0.022)  # A pivot sits inside the door: in from its edge, and behind its face.
ARC_STEP = np.radians(5.0)  # The chord of a 90 cm door then strays under a millimetre from its arc.
FINGER_ROOM = 0.06  # From the end of a bar, where its post is.
HANDLE_OPENING = 0.065


@dataclass(frozen=True, eq=False)
class Bar:
    """A handle's axis."""

    ends: Floats
    radius: float

    @property
    def middle(self) -> Floats:
        return np.asarray(self.ends.mean(axis=0))

    @property
    def length(self) -> float:
        return float(np.linalg.norm(self.ends[1] - self.ends[0]))

    @property
    def direction(self) -> Floats:
        return np.asarray((self.ends[1] - self.ends[0]) / self.length)

    @property
    def vertical(self) -> bool:
        return bool(abs(self.direction[2]) > 0.7)

    def nearest(self, point: Floats) -> Floats:
        """The nearest point of the axis at which fingers fit."""
        room = max(self.length / 2 - FINGER_ROOM, 0.0)
        return np.asarray(
            self.middle + np.clip((point - self.middle) @ self.direction, -room, room) * self.direction
        )


@dataclass(frozen=True, eq=False)
class Door:
    """A closed door. Angles are in radians from closed, whichever way it swings."""

    edge: Floats
    """The point on the floor under the hinged edge of its face."""
    across: Floats
    """Level, from that edge to the free one."""
    normal: Floats
    """Level, out of the face."""
    width: float
    height: float
    handle: Bar

    @property
    def swing(self) -> float:
        """The sign of the turn about z that opens it: -1 if the hinge is on the viewer's left."""
        return float(np.sign(np.cross(self.across, self.normal)[2]))

    @property
    def hinge(self) -> Floats:
        return self.at(HINGE_INSET[0], -HINGE_INSET[1], 0.0)

    def at(self, across: float, out: float, up: float) -> Floats:
        """A point measured from `edge`."""
        return np.asarray(self.edge + across * self.across + out * self.normal + up * UP)

    def box(self, low: tuple[float, float, float], high: tuple[float, float, float]) -> Box:
        """The box between two points measured from `edge`."""
        pose = pose_from_axes((self.at(*low) + self.at(*high)) / 2, self.across, self.swing * self.normal)
        return Box(pose, np.subtract(high, low))

    def turn(self, angle: float) -> Floats:
        """The motion of everything on the door when it opens by an angle."""
        return upright_pose(self.hinge, self.swing * angle) @ upright_pose(-self.hinge)

    def leaf(self, angle: float) -> Box:
        return self.box((0.0, -THICKNESS, 0.05), (self.width, 0.0, self.height)).moved(self.turn(angle))

    def outline(self, angle: float) -> Floats:
        """Points 2 cm apart on the floor plan of the leaf and handle."""
        steps = np.linspace(0.0, 1.0, 50)[:, None]
        faces = [self.at(0, out, 0) + steps * self.width * self.across for out in (0.0, -THICKNESS - RACKS)]
        bar = self.handle.ends[0] + steps * (self.handle.ends[1] - self.handle.ends[0])
        return transform(self.turn(angle), np.concatenate([*faces, bar]))[:, :2]

    def grasp(self, height: float = 1.0) -> Grasp:
        """On the handle: as near as it gets to the free edge, where the pull is least, and to `height`."""
        point = self.handle.nearest(self.at(self.width, 0.0, height))
        closing = np.cross(UP, -self.normal) if self.handle.vertical else UP
        return Grasp(pose_from_axes(point, -self.normal, closing), HANDLE_OPENING)

    def arc(self, grip: Floats, start: float, end: float) -> list[Floats]:
        """The poses of a gripper that holds the closed door at `grip`, after `start` and up to `end`."""
        count = max(1, round(abs(end - start) / ARC_STEP))
        return [self.turn(angle) @ grip for angle in np.linspace(start, end, count + 1)[1:]]

    def realigned(self, handle: Bar) -> Door:
        """The door moved to agree with a newer measurement of its handle, as odometry drifts."""
        offset = handle.middle - self.handle.middle
        offset -= (offset @ self.handle.direction) * self.handle.direction
        return replace(
            self, edge=self.edge + offset * (1, 1, 0), handle=Bar(self.handle.ends + offset, handle.radius)
        )
