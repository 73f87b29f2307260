"""Parameters with a description and a range. Each function declares one."""

import difflib
from collections.abc import Callable, Mapping
from pathlib import Path

from rcl_interfaces.msg import FloatingPointRange, IntegerRange, ParameterDescriptor, SetParametersResult
from rclpy.node import Node
from rclpy.parameter import Parameter

from hier_seg.errors import HierSegError

_ALIKE = 0.85
"""`colour_topic` is this like `color_topic`. Two nodes' own names, as `max_age` and `max_rate`, are not."""


def refuse_misspellings(node: Node) -> None:
    """ROS ignores a parameter that no node declares, so `base_sped` would leave the speed as it was."""
    declared = node.get_parameters_by_prefix("").keys()
    for given in node._parameter_overrides.keys() - declared:
        if meant := difflib.get_close_matches(given.lower(), declared, n=1, cutoff=_ALIKE):
            raise HierSegError(f"{node.get_name()} has no parameter {given}: did you mean {meant[0]}?")


def text(node: Node, name: str, description: str, default: str = "") -> str:
    """A string that is fixed at start."""
    descriptor = ParameterDescriptor(description=description, read_only=True)
    return str(node.declare_parameter(name, default, descriptor).value).strip()


def path(node: Node, name: str, description: str) -> Path | None:
    """A path that is fixed at start; None if empty."""
    value = text(node, name, description)
    return Path(value).expanduser() if value else None


def flag(node: Node, name: str, description: str, default: bool = False) -> Callable[[], bool]:
    """A switch that can change at run time."""
    node.declare_parameter(name, default, ParameterDescriptor(description=description))
    return lambda: bool(node.get_parameter(name).value)


def count(node: Node, name: str, description: str, default: int, most: int) -> Callable[[], int]:
    """A whole number from 0 up that can change at run time."""
    descriptor = ParameterDescriptor(description=description, integer_range=[IntegerRange(to_value=most)])
    node.declare_parameter(name, default, descriptor)
    return lambda: int(node.get_parameter(name).value)


def number(
    node: Node,
    name: str,
    description: str,
    default: float,
    limits: tuple[float, float],
    words: Mapping[str, float] | None = None,
) -> Callable[[], float]:
    """A number that can change at run time. It takes `5` as well as `5.0`, and any of `words`."""
    low, high, words = float(limits[0]), float(limits[1]), words or {}

    def fits(value: object) -> bool:
        if isinstance(value, str):
            return value in words
        return isinstance(value, int | float) and not isinstance(value, bool) and low <= value <= high

    def check(changes: list[Parameter]) -> SetParametersResult:
        if all(fits(change.value) for change in changes if change.name == name):
            return SetParametersResult(successful=True)
        return SetParametersResult(
            reason=" or ".join([f"{name} is a number from {low:g} to {high:g}", *words])
        )

    def read() -> float:
        value = node.get_parameter(name).value
        return float(words.get(value, value))

    node.add_on_set_parameters_callback(check)
    span = FloatingPointRange(from_value=low, to_value=high)
    descriptor = ParameterDescriptor(
        description=description, dynamic_typing=True, floating_point_range=[span]
    )
    node.declare_parameter(name, float(default), descriptor)
    return read
