"""The parameters that describe a robot. config/pr2.yaml sets them for a PR2."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any

from rcl_interfaces.msg import ParameterDescriptor
from rclpy.node import Node

from hier_seg.errors import HierSegError
from hier_seg.ros import parameters
from hier_seg.tasks.robot import Arm, Body

Number = Callable[[], float]


@dataclass(frozen=True)
class ArmSettings:
    """One arm and its gripper, by the names in the robot's URDF and SRDF."""

    group: str
    tool_link: str
    touch_links: tuple[str, ...]
    tucked: dict[str, float]
    gripper_action: str
    gripper_joint: str

    @staticmethod
    def declare(node: Node, arm: Arm) -> ArmSettings:
        at = f"{arm.value}_arm"
        joints = _list(node, f"{at}.joints", "The arm's joints.", str)
        positions = _list(node, f"{at}.tucked", "Their positions for driving.", float)
        if not joints or len(joints) != len(positions):
            raise HierSegError(f"{at}.joints and {at}.tucked need one entry per joint: see config/pr2.yaml")
        return ArmSettings(
            required(node, f"{at}.group", "MoveIt's planning group."),
            required(node, f"{at}.tool_link", "Between the fingertips: x out of the palm, fingers along y."),
            _list(node, f"{at}.touch_links", "The links that may touch what the gripper holds.", str),
            dict(zip(joints, positions, strict=True)),
            required(node, f"{at}.gripper_action", "A control_msgs/GripperCommand action."),
            required(node, f"{at}.gripper_joint", "The joint whose position is the gap between the fingers."),
        )


@dataclass(frozen=True)
class Limits:
    """How fast and how hard. The defaults are low, and each can change at run time."""

    base_speed: Number
    arm_speed: Number
    grip_force: Number
    motion_timeout: Number

    @staticmethod
    def declare(node: Node) -> Limits:
        number = parameters.number
        return Limits(
            number(
                node, "base_speed", "m/s while Nav2 drives. 0 leaves Nav2's own limits alone.", 0.2, (0, 1)
            ),
            number(node, "arm_speed", "Share of the joints' top speed and acceleration.", 0.1, (0.01, 1)),
            number(node, "grip_force", "Newtons.", 20, (1, 100)),
            number(node, "motion_timeout", "Seconds after which one motion is cancelled.", 180, (0.1, 3600)),
        )


def declare_body(node: Node) -> Body:
    """The measurements that planning needs, a PR2's unless set."""

    def length(name: str, description: str) -> float:
        default = getattr(Body, name)
        return parameters.number(node, f"body.{name}", f"{description} Read at start.", default, (0.01, 3))()

    return Body(
        length("base_width", "The side of the square footprint."),
        declare_point(node, "body.shoulder", "The left shoulder in the base's frame.", Body.shoulder),
        length("min_reach", "The least distance from a shoulder to its fingertips."),
        length("max_reach", "The greatest distance from a shoulder to its fingertips."),
        length("gripper_opening", "The widest gap between the fingers."),
    )


def declare_point(
    node: Node, name: str, description: str, default: Sequence[float]
) -> tuple[float, float, float]:
    """Three numbers that are fixed at start."""
    values = _list(node, name, description, float) or default
    if len(values) != 3:
        raise HierSegError(f"{name} needs three numbers: x, y and z in metres")
    return values[0], values[1], values[2]


def required(node: Node, name: str, description: str) -> str:
    """A name that differs from robot to robot, so that no default would be safe."""
    value = parameters.text(node, name, description)
    if not value:
        raise HierSegError(f"a real robot needs the parameter {name}: see config/pr2.yaml")
    return value


def _list(node: Node, name: str, description: str, kind: Callable[[Any], Any]) -> tuple[Any, ...]:
    descriptor = ParameterDescriptor(description=description, read_only=True, dynamic_typing=True)
    values = node.declare_parameter(name, None, descriptor).value
    try:
        return tuple(map(kind, [values] if isinstance(values, str) else values or ()))
    except (TypeError, ValueError) as error:
        raise HierSegError(f"{name} is a list in [brackets]. {description}") from error
