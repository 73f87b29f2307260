"""Where the package is installed, and the DDS settings that its processes run under."""

import os
import random
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from pathlib import Path

from hier_seg.errors import HierSegError

_OPERATORS_TRANSPORT = (
    "FASTRTPS_DEFAULT_PROFILES_FILE",
    "FASTDDS_DEFAULT_PROFILES_FILE",
    "FASTDDS_BUILTIN_TRANSPORTS",
)
_PRIVATE_DOMAINS = range(60, 102)
"""Robots mostly use low ids, and from 102 on DDS's ports run into Linux's ephemeral ones."""


def installed(*parts: str) -> Path:
    """A path in the package's install space."""
    try:
        from ament_index_python import get_package_prefix

        return Path(get_package_prefix("hier_seg"), *parts)
    except (ImportError, KeyError, OSError) as error:
        raise HierSegError(
            "this needs ROS 2 and the built package: source your workspace's install/setup.bash, "
            "or run `make setup` and `. tools/env.sh`"
        ) from error


def config(name: str) -> Path:
    """A file of config/."""
    return installed("share", "hier_seg", "config", name)


def use_large_image_profile() -> None:
    """Select config/fastdds.xml, unless the operator has chosen transports. Call it before `rclpy.init`."""
    if (
        not any(map(os.environ.get, _OPERATORS_TRANSPORT))
        and not Path("DEFAULT_FASTRTPS_PROFILES.xml").exists()
    ):
        os.environ[_OPERATORS_TRANSPORT[0]] = str(config("fastdds.xml"))


@contextmanager
def private_domain() -> Iterator[None]:
    """Keep this process and those that it starts on this machine, in a ROS domain of their own."""
    use_large_image_profile()
    from domain_coordinator import domain_id

    before = dict(os.environ)
    others = [domain for domain in _PRIVATE_DOMAINS if str(domain) != before.get("ROS_DOMAIN_ID")]
    reservation = ExitStack()  # Not a `with` block: domain_id would swallow the caller's OSError.
    domain = reservation.enter_context(domain_id(selector=lambda: random.choice(others)))
    os.environ.update(ROS_DOMAIN_ID=str(domain), ROS_AUTOMATIC_DISCOVERY_RANGE="LOCALHOST")
    for name in ("ROS_STATIC_PEERS", "ROS_DISCOVERY_SERVER"):
        os.environ.pop(name, None)
    try:
        yield
    finally:
        os.environ.clear()
        os.environ.update(before)
        reservation.close()
