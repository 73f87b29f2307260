"""The simulated fetch, through the real nodes, as any client would ask for it."""

import time
from collections.abc import Callable
from pathlib import Path

import numpy as np
from cv_bridge import CvBridge
from rclpy.node import Node
from sensor_msgs.msg import Image

from hier_seg import arrays
from hier_seg.action import FetchObject
from hier_seg.datasets.images import write_image
from hier_seg.datasets.messages import stamp_of
from hier_seg.errors import HierSegError
from hier_seg.ros.client import Client
from hier_seg.ros.environment import private_domain
from hier_seg.ros.geometry import from_point
from hier_seg.ros.graph import Graph, simulating
from hier_seg.ros.processes import Processes
from hier_seg.ros.qos import NEWEST
from hier_seg.ros.running import background_node
from hier_seg.sim.animation import Timeline
from hier_seg.srv import FindObject

_START_TIME = 600.0
"""The first start compiles the kernels and builds the backbones' graphs."""
_CROPS = 12
"""About a fridge's contents, so that one look into it is enough."""
_WHOLE_RUN = 3600.0
_QUESTIONS = ("fridge", "sofa", "frigde")
"""Something that is there, something with only a substitute, and no label at all."""
_MATCHES = {getattr(FindObject.Response, name): name.lower() for name in ("EXACT", "WHOLE", "SUBSTITUTE")}


class Audience:
    """Keeps the labelled pictures and what the robot was doing, and tells of each new step."""

    def __init__(self, node: Node, say: Callable[[str], None]) -> None:
        self.pictures: Timeline[arrays.Image] = []
        self.captions: Timeline[str] = [(0.0, "fetch a Coke")]
        self._say, self._bridge = say, CvBridge()
        node.create_subscription(Image, "overlay", self._see, NEWEST)

    def hear(self, feedback: FetchObject.Feedback) -> None:
        doing = feedback.message or feedback.step
        if doing != self.captions[-1][1]:
            self.captions.append((time.time(), doing))
            self._say(f"  {doing}")

    def _see(self, overlay: Image) -> None:
        self.pictures.append((stamp_of(overlay), self._bridge.imgmsg_to_cv2(overlay)))


def run_demo(graph: Graph, seed: int, out: Path, say: Callable[[str], None]) -> Audience:
    """Ask for a Coke, and then where things are. The episode, a picture and the nodes' log go to `out`."""
    out.mkdir(parents=True, exist_ok=True)
    graph = simulating(graph, seed=seed, record=out, rate=1, speed=10).with_parameters(
        "labeler", crop_budget=_CROPS
    )
    log_file = out / "nodes.log"
    with (
        private_domain(),
        log_file.open("w") as log,
        Processes(graph, log) as processes,
        background_node("demo", graph.resolve()) as node,
    ):
        audience, client = Audience(node, say), Client(node)
        say("Starting the simulator, segmenter, labeler and task nodes")
        deadline = time.monotonic() + _START_TIME
        while not audience.pictures:
            if time.monotonic() > deadline or any(x.poll() is not None for x in processes.children.values()):
                raise HierSegError(f"the nodes did not start: {log_file} says why")
            time.sleep(0.1)
        write_image(out / "labels.jpg", audience.pictures[0][1])
        say("/fetch_object coke")
        result = client.fetch("coke", audience.hear, allow_substitute=True)
        say(f"  {result.message}")
        for label in _QUESTIONS:
            answer = client.find(label, allow_substitute=True, max_age=_WHOLE_RUN)
            say(f"/find_object {label}: {_describe(answer)}")
    return audience


def _describe(answer: FindObject.Response) -> str:
    if not answer.found:
        return f"error {answer.error_code}, {answer.message}"
    position = np.round(from_point(answer.pose.pose.position), 2).tolist()
    return f"{_MATCHES[answer.match]}, {answer.object.label} at {position} in {answer.pose.header.frame_id}"
