"""The sim node: a room, a PR2 and its Kinect. All of its names are relative, and none is a real robot's."""

import array
import bisect
import threading
from dataclasses import dataclass, replace

import numpy as np
from nav_msgs.msg import MapMetaData, OccupancyGrid
from rclpy.action import ActionServer, CancelResponse, GoalResponse
from rclpy.action.server import ServerGoalHandle
from rclpy.callback_groups import ReentrantCallbackGroup
from rclpy.node import Node
from rclpy.task import Future
from sensor_msgs.msg import CameraInfo, Image, JointState
from tf2_ros import TransformBroadcaster

from hier_seg.action import SimCommand
from hier_seg.datasets.bag_writer import CAMERA_FRAME, FIXED_FRAME
from hier_seg.datasets.images import to_millimetres
from hier_seg.errors import HierSegError
from hier_seg.ros import parameters
from hier_seg.ros.geometry import to_header, to_pose, to_transform
from hier_seg.ros.qos import LATCHED
from hier_seg.ros.running import every, now, run
from hier_seg.ros.sim_robot import ACTION, JOINTS, JOINTS_TOPIC
from hier_seg.ros.views import to_camera_info, to_image
from hier_seg.sim.client import Command
from hier_seg.sim.commands import execute
from hier_seg.sim.episode import occupancy_grid
from hier_seg.sim.record import save_episode
from hier_seg.sim.robot import Camera
from hier_seg.sim.state import Outcome, State
from hier_seg.sim.trials import set_up
from hier_seg.tasks.robot import Arm

_BASE_FRAME = "base_footprint"
_TICK = 0.05


@dataclass(frozen=True)
class _Playing:
    goal: ServerGoalHandle
    outcome: Outcome
    """Its states are timed on the node's clock."""
    over: Future


class SimNode(Node):
    """Works a motion out at once, and then plays it, so that a cancel stops it part of the way."""

    def __init__(self) -> None:
        super().__init__("sim")
        task = parameters.text(self, "task", "Whose room: soda, bowl or search.", "soda")
        if task not in ("soda", "bowl", "search"):
            raise HierSegError(f"the sim node's task is soda, bowl or search, not {task!r}")
        seed = parameters.count(self, "seed", "Read at start. Odd seeds have no Coke.", 1001, 2**31 - 1)()
        self._rate = parameters.number(self, "rate", "Frames per second.", 2, (0.5, 30))
        self._speed = parameters.number(
            self, "speed", "Motions run this many times faster than life.", 4, (0.1, 100)
        )
        self._record = parameters.path(self, "record", "A folder to save the episode in, at shutdown.")
        self._trial, self._camera = set_up(task, seed), Camera(seed)
        self._state = self._trial.start
        self._history: list[tuple[Command, Outcome]] = []
        self._playing: _Playing | None = None
        self._moved = threading.Event()
        self._color = self.create_publisher(Image, "camera/color", 2)
        self._depth = self.create_publisher(Image, "camera/depth", 2)
        self._info = self.create_publisher(CameraInfo, "camera/camera_info", LATCHED)
        self._joints = self.create_publisher(JointState, JOINTS_TOPIC, LATCHED)
        self._tf = TransformBroadcaster(self)
        self.create_publisher(OccupancyGrid, "map", LATCHED).publish(self._map())
        self._enter(self._state)
        ActionServer(
            self,
            SimCommand,
            ACTION,
            self._execute,
            goal_callback=lambda _: GoalResponse.REJECT if self._playing else GoalResponse.ACCEPT,
            cancel_callback=lambda _: CancelResponse.ACCEPT,
            callback_group=ReentrantCallbackGroup(),
        )
        every(self, _TICK, self._advance)
        threading.Thread(target=self._film, name="camera", daemon=True).start()

    def stop(self) -> None:
        if self._record:
            save_episode(self._record, self._trial, self._history, self._camera.seen)

    async def _execute(self, goal: ServerGoalHandle) -> SimCommand.Result:
        command = Command(goal.request.name, goal.request.arm, goal.request.values.tolist())
        planned = execute(replace(self._state, time=0.0), command)
        start, speed = now(self), self._speed()
        timed = replace(planned, states=[replace(x, time=start + x.time / speed) for x in planned.states])
        self._playing = _Playing(goal, timed, Future(executor=self.executor))
        outcome: Outcome = await self._playing.over
        self._history.append((command, outcome))
        self._moved.set()
        (goal.canceled if goal.is_cancel_requested else goal.succeed)()
        return SimCommand.Result(failure=outcome.failure, joints=self._enter(outcome.states[-1]))

    def _advance(self) -> None:
        if (playing := self._playing) is None:
            return
        states = playing.outcome.states
        reached = bisect.bisect(states, now(self), lo=1, key=lambda state: state.time)
        self._enter(states[reached - 1])
        if reached == len(states) or playing.goal.is_cancel_requested:
            self._playing = None
            failure = playing.outcome.failure if reached == len(states) else "cancelled"
            playing.over.set_result(Outcome(states[:reached], failure))

    def _enter(self, state: State) -> JointState:
        self._state = state
        position = [*map(float, state.base), *(state.hands[arm].gap for arm in Arm)]
        joints = JointState(header=to_header(FIXED_FRAME, now(self)), name=JOINTS, position=position)
        self._joints.publish(joints)
        return joints

    def _film(self) -> None:
        """Publish at the camera's rate, and as soon as a motion ends, since a task then waits for a frame."""
        while self.context.ok():
            stamp, state = now(self), self._state
            base, header = state.base.matrix(), to_header(CAMERA_FRAME, stamp)
            self._tf.sendTransform(
                [
                    to_transform(to_header(FIXED_FRAME, stamp), _BASE_FRAME, base),
                    to_transform(
                        to_header(_BASE_FRAME, stamp), CAMERA_FRAME, np.linalg.inv(base) @ state.camera()
                    ),
                ]
            )
            frame, _ = self._camera.capture(state)
            self._info.publish(to_camera_info(header, frame.intrinsics))
            self._color.publish(to_image(header, frame.color))
            self._depth.publish(to_image(header, to_millimetres(frame.depth)))
            self._moved.wait(stamp + 1 / self._rate() - now(self))
            self._moved.clear()

    def _map(self) -> OccupancyGrid:
        grid = occupancy_grid(self._state)
        height, width = grid.free.shape
        return OccupancyGrid(
            header=to_header(FIXED_FRAME, now(self)),
            info=MapMetaData(
                resolution=grid.resolution, width=width, height=height, origin=to_pose(grid.origin.matrix())
            ),
            data=array.array("b", np.where(grid.free, 0, 100).astype(np.int8).tobytes()),
        )


def main() -> None:
    run(SimNode)
