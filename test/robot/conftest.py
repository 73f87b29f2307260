import pytest

from ..waiting import LONG


@pytest.fixture(scope="module")
def domain():
    """ROS in a domain of the tests' own, on this machine."""
    rclpy = pytest.importorskip("rclpy")
    from hier_seg.ros.environment import private_domain

    with private_domain():
        rclpy.init()
        yield
        rclpy.shutdown()


@pytest.fixture
def allow(domain, monkeypatch):
    """Lifts the client's time limits, which a busy machine could pass. `allow(NAME=seconds)` sets one."""
    from hier_seg.ros import requests
    from hier_seg.ros.robot import job, whereabouts

    homes = {"PATIENCE": requests, "STOP_TIME": job, "_OLDEST": whereabouts}

    def allow(**limits):
        for name, seconds in limits.items():
            monkeypatch.setattr(homes[name], name, seconds)

    allow(**dict.fromkeys(homes, LONG))
    return allow


@pytest.fixture
def make_node(allow):
    """Makes spinning nodes in a namespace that no other test uses."""
    import uuid

    from rclpy.node import Node
    from rclpy.parameter import Parameter

    from hier_seg.ros.running import spin_in_background

    namespace, started = f"/test_{uuid.uuid4().hex}", []

    def make(name, **parameters):
        node = Node(
            name,
            namespace=namespace,
            cli_args=["--ros-args", "-r", "/tf:=tf", "-r", "/tf_static:=tf_static"],
            parameter_overrides=[Parameter(key, value=value) for key, value in parameters.items()],
        )
        started.append((node, spin_in_background(node)))
        return node

    yield make
    for _, executor in started:
        executor.shutdown()
    for node, _ in started:
        node.destroy_node()
