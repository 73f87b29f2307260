"""Goals for an arm, as MoveIt's constraints."""

import math
from collections.abc import Mapping

import numpy as np
from moveit_msgs.msg import (
    BoundingVolume,
    Constraints,
    JointConstraint,
    OrientationConstraint,
    PositionConstraint,
)
from shape_msgs.msg import SolidPrimitive
from std_msgs.msg import Header

from hier_seg.arrays import Floats
from hier_seg.ros.geometry import to_pose

_POSITION_TOLERANCE = 0.003
_ANGLE_TOLERANCE = 0.02
"""Small against the 2 cm and 15 degrees within which a grasp holds."""
_CARRY_TOLERANCE = 0.05
SPILL_ANGLE = 0.25
"""Radians by which a held thing may tip on its way."""


def at_joints(positions: Mapping[str, float]) -> Constraints:
    """These joint positions."""
    slack = {"tolerance_above": _ANGLE_TOLERANCE, "tolerance_below": _ANGLE_TOLERANCE, "weight": 1.0}
    joints = [JointConstraint(joint_name=name, position=angle, **slack) for name, angle in positions.items()]
    return Constraints(joint_constraints=joints)


def at_pose(header: Header, link: str, pose: Floats) -> Constraints:
    """The link at a pose."""
    return Constraints(
        position_constraints=[_position(header, link, pose, _POSITION_TOLERANCE)],
        orientation_constraints=[_orientation(header, link, pose, np.full(3, _ANGLE_TOLERANCE))],
    )


def upright(header: Header, link: str, pose: Floats) -> Constraints:
    """The link tilted as in `pose`, but free to turn about whichever of its axes is vertical there."""
    tolerances = np.full(3, SPILL_ANGLE)
    tolerances[np.abs(pose[2, :3]).argmax()] = math.pi
    return Constraints(orientation_constraints=[_orientation(header, link, pose, tolerances)])


def carrying_at(header: Header, link: str, pose: Floats) -> Constraints:
    """The link upright, somewhere near a pose."""
    constraints = upright(header, link, pose)
    constraints.position_constraints = [_position(header, link, pose, _CARRY_TOLERANCE)]
    return constraints


def _position(header: Header, link: str, pose: Floats, radius: float) -> PositionConstraint:
    sphere = SolidPrimitive(type=SolidPrimitive.SPHERE, dimensions=[radius])
    region = BoundingVolume(primitives=[sphere], primitive_poses=[to_pose(pose)])
    return PositionConstraint(header=header, link_name=link, constraint_region=region, weight=1.0)


def _orientation(header: Header, link: str, pose: Floats, tolerances: Floats) -> OrientationConstraint:
    x, y, z = tolerances.tolist()
    return OrientationConstraint(
        header=header,
        link_name=link,
        orientation=to_pose(pose).orientation,
        absolute_x_axis_tolerance=x,
        absolute_y_axis_tolerance=y,
        absolute_z_axis_tolerance=z,
        parameterization=OrientationConstraint.ROTATION_VECTOR,
        weight=1.0,
    )
