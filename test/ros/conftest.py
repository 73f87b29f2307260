import importlib.util
import sys
from pathlib import Path

import pytest

collect_ignore = ["replay_launch.py"]
if importlib.util.find_spec("rclpy") is None:
    collect_ignore_glob = ["*"]
sys.path.insert(0, str(Path(__file__).parent))


@pytest.fixture(scope="module")
def domain():
    """A ROS domain for this module alone, on this machine alone."""
    from hier_seg.ros.environment import private_domain

    with private_domain():
        yield


@pytest.fixture(scope="session")
def kitchen():
    import replay_cases

    return replay_cases.generated_kitchen()
