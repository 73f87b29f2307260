"""The real-robot client with config/pr2.yaml, against stand-ins that serve the real interfaces."""

import time

import numpy as np
import pytest
import yaml

pytest.importorskip("nav2_msgs")
pytest.importorskip("moveit_msgs")
pytest.importorskip("control_msgs")

from control_msgs.action import GripperCommand, PointHead
from geometry_msgs.msg import Twist
from moveit_msgs.action import ExecuteTrajectory, MoveGroup
from moveit_msgs.msg import CollisionObject, MoveItErrorCodes
from moveit_msgs.srv import ApplyPlanningScene, GetCartesianPath, GetPlanningScene
from nav2_msgs.action import NavigateToPose
from nav2_msgs.msg import SpeedLimit
from rclpy.parameter import Parameter
from sensor_msgs.msg import JointState
from std_msgs.msg import String
from tf2_ros import TransformBroadcaster
from trajectory_msgs.msg import JointTrajectoryPoint

from hier_seg.errors import HierSegError
from hier_seg.ros.environment import config
from hier_seg.ros.geometry import from_point, from_pose, to_header, to_transform
from hier_seg.ros.graph import Graph, NodeSpec
from hier_seg.ros.processes import Processes
from hier_seg.ros.robot import base
from hier_seg.ros.robot.real import RealRobot
from hier_seg.ros.robot.whereabouts import Whereabouts, level
from hier_seg.ros.status import Reports
from hier_seg.ros.transforms import Transforms
from hier_seg.scene.shapes import Box, upright_pose
from hier_seg.tasks.robot import Arm, BasePose, MotionState

from ..waiting import LONG, until
from .servers import Server, finished

OK = MoveItErrorCodes(val=MoveItErrorCodes.SUCCESS)
POSE = upright_pose((1.6, 2.1, 0.9), 0.4)
BOX = Box(POSE, np.array([0.1, 0.6, 1.7]))
MOTIONS = {
    "navigate": lambda robot: robot.drive(BasePose(3, 4, 1)),
    "head": lambda robot: robot.look_at(np.array([1.0, 2.0, 3.0])),
    "move": lambda robot: robot.move_arm(Arm.RIGHT, POSE),
    "execute": lambda robot: robot.follow(Arm.RIGHT, [POSE]),
    "gripper": lambda robot: robot.set_gripper(Arm.RIGHT, 0.0),
}


class Pr2:
    """Nav2, move_group, the controllers, and a base that obeys velocities."""

    def __init__(self, node):
        self.navigate = Server(node, NavigateToPose, "navigate_to_pose")
        self.head = Server(node, PointHead, "head_traj_controller/point_head_action")
        self.move = Server(node, MoveGroup, "move_action", MoveGroup.Result(error_code=OK))
        self.execute = Server(
            node, ExecuteTrajectory, "execute_trajectory", ExecuteTrajectory.Result(error_code=OK)
        )
        self.left, self.gripper = (
            Server(node, GripperCommand, f"{s}_gripper_controller/gripper_action") for s in "lr"
        )
        self.base, self.tool = upright_pose((1, 2, 0), 0.5), upright_pose((0.6, -0.2, 0.9))
        self.world, self.attached = {"table": CollisionObject(id="table")}, {}
        self.fraction, self.joint_step, self.localised, self.blocked = 1.0, 0.01, True, False
        self.paths, self.twists, self.events, self.limits = [], [], [], []
        node.create_service(GetPlanningScene, "get_planning_scene", self._get_scene)
        node.create_service(ApplyPlanningScene, "apply_planning_scene", self._apply_scene)
        node.create_service(GetCartesianPath, "compute_cartesian_path", self._plan)
        node.create_subscription(Twist, "base_controller/command", self._obey, 10)
        node.create_subscription(String, "trajectory_execution_event", self.events.append, 10)
        node.create_subscription(SpeedLimit, "speed_limit", self.limits.append, 10)
        self._joints, self._tf = (
            node.create_publisher(JointState, "joint_states", 1),
            TransformBroadcaster(node),
        )
        node.create_timer(0.02, self._report)

    def _obey(self, twist):
        """One period of motion for each command, however late it comes."""
        if not self.blocked:
            self.base = self.base @ upright_pose(0.05 * from_point(twist.linear), 0.05 * twist.angular.z)
        self.twists.append(twist)

    def _report(self):
        if self.localised:
            links = (
                ("map", "base_footprint", self.base),
                ("base_footprint", "r_gripper_tool_frame", self.tool),
            )
            self._tf.sendTransform([to_transform(to_header(a, time.time()), b, pose) for a, b, pose in links])
        self._joints.publish(JointState(name=["l_gripper_joint", "r_gripper_joint"], position=[0.01, 0.06]))

    def _get_scene(self, request, response):
        response.scene.world.collision_objects = list(self.world.values())
        response.scene.robot_state.attached_collision_objects = list(self.attached.values())
        return response

    def _apply_scene(self, request, response):
        """As in MoveIt: the robot first, detached things fall into the world, and removing nothing fails."""
        response.success = request.scene.is_diff and request.scene.robot_state.is_diff
        for held in request.scene.robot_state.attached_collision_objects:
            if held.object.operation == CollisionObject.ADD:
                self.attached[held.object.id] = held
            else:
                self.world[held.object.id] = self.attached.pop(held.object.id).object
        for thing in request.scene.world.collision_objects:
            if thing.operation == CollisionObject.ADD:
                self.world[thing.id] = thing
            elif self.world.pop(thing.id, None) is None:
                response.success = False
        return response

    def _plan(self, request, response):
        self.paths.append((request, self.base))
        points = [JointTrajectoryPoint(positions=[step * self.joint_step]) for step in range(3)]
        response.solution.joint_trajectory.points = points
        response.fraction, response.error_code = self.fraction, OK
        return response


def pr2_parameters():
    file = config("pr2.yaml")
    entries = yaml.safe_load(file.read_text())["/**/task"]["ros__parameters"]
    arms = {
        f"{arm}.{key}": value for arm in ("left_arm", "right_arm") for key, value in entries.pop(arm).items()
    }
    return entries | arms


@pytest.fixture
def connect(make_node, monkeypatch):
    monkeypatch.setattr(base, "_SPARE_TIME", LONG)

    def connect(**parameters):
        node = make_node("task", **pr2_parameters() | parameters)
        robot = RealRobot(node, Whereabouts(node, Transforms(node), lambda: "map"))
        robot.limit_motions = lambda seconds: node.set_parameters(
            [Parameter("motion_timeout", value=seconds)]
        )
        return robot

    return connect


@pytest.fixture
def pr2(make_node):
    return Pr2(make_node("pr2"))


@pytest.fixture
def robot(pr2, connect):
    robot = connect()
    until(lambda: not robot.missing())
    yield robot
    robot.stop()


def succeeds(motion):
    assert finished(motion).state is MotionState.SUCCEEDED, motion.message


@pytest.mark.parametrize("name", MOTIONS)
def test_each_motion_succeeds_fails_or_is_cancelled_with_its_server(pr2, robot, name):
    server = getattr(pr2, name)
    succeeds(MOTIONS[name](robot))
    for server.manner, message in [("reject", "rejected"), ("abort", "aborted"), ("hang", "did not finish")]:
        robot.limit_motions(0.2 if server.manner == "hang" else LONG)
        motion = finished(MOTIONS[name](robot))
        assert motion.state is MotionState.FAILED
        assert message in motion.message
    robot.limit_motions(LONG)
    MOTIONS[name](robot)
    until(lambda: server.running)
    robot.stop()
    assert (server.cancels, server.running) == (2, [])


def test_goals_say_where_and_ask_for_low_speed_and_force(pr2, robot):
    for motion in MOTIONS.values():
        succeeds(motion(robot))
    assert level(from_pose(pr2.navigate.goals[0].pose.pose)) == pytest.approx((3, 4, 1))
    until(lambda: len(pr2.limits) == 2)
    assert [limit.speed_limit for limit in pr2.limits] == [0.2, 0.0]
    head = pr2.head.goals[0]
    assert (head.target.header.frame_id, head.target.point.z, head.pointing_axis.z) == ("map", 3, 1)
    plan, path = pr2.move.goals[0].request, pr2.paths[0][0]
    place = plan.goal_constraints[0].position_constraints[0]
    assert (plan.group_name, place.link_name, place.header.frame_id) == (
        "right_arm",
        "r_gripper_tool_frame",
        "map",
    )
    for pose in (place.constraint_region.primitive_poses[0], path.waypoints[0]):
        np.testing.assert_allclose(from_pose(pose), POSE, atol=1e-9)
    assert plan.max_velocity_scaling_factor == path.max_velocity_scaling_factor == 0.1
    assert path.avoid_collisions
    assert (pr2.gripper.goals[0].command.max_effort, pr2.left.goals) == (20, [])


def test_failures_carry_the_server_s_reason(pr2, robot):
    pr2.move.manner = pr2.navigate.manner = "abort"
    pr2.move.result = MoveGroup.Result(error_code=MoveItErrorCodes(val=MoveItErrorCodes.GOAL_IN_COLLISION))
    pr2.navigate.result = NavigateToPose.Result(error_code=208)
    assert finished(MOTIONS["move"](robot)).message == "move_action failed with GOAL_IN_COLLISION"
    assert "208" in finished(MOTIONS["navigate"](robot)).message


def test_an_arm_that_ignores_the_cancel_gets_the_stop_event(pr2, robot, allow):
    allow(STOP_TIME=0.1)
    pr2.execute.manner = "deaf"
    motion = MOTIONS["execute"](robot)
    until(lambda: pr2.execute.running)
    motion.cancel()
    assert until(lambda: pr2.events)[0].data == "stop"


@pytest.mark.parametrize(
    ("fault", "message"), [({"fraction": 0.97}, "only 97%"), ({"joint_step": 2.0}, "swing")]
)
def test_a_partial_or_jumping_path_is_never_executed(pr2, robot, fault, message):
    vars(pr2).update(fault)
    assert message in finished(MOTIONS["execute"](robot)).message
    assert not pr2.execute.goals


def test_fingers_that_stall_on_an_object_have_succeeded_unless_they_were_opening(pr2, robot):
    pr2.gripper.manner, pr2.gripper.result = "abort", GripperCommand.Result(stalled=True, position=0.06)
    succeeds(robot.set_gripper(Arm.RIGHT, 0.0))
    assert (robot.gripper_gap(Arm.RIGHT), robot.gripper_gap(Arm.LEFT)) == (0.06, 0.01)
    assert finished(robot.set_gripper(Arm.RIGHT, 0.09)).state is MotionState.FAILED


def test_moveit_gets_the_obstacles_and_loads_and_keeps_those_of_others(pr2, robot):
    robot.set_obstacles({"fridge": BOX, "door": BOX, "shelf": BOX})
    robot.set_load(Arm.RIGHT, BOX)
    succeeds(robot.move_arm(Arm.RIGHT, POSE))
    assert set(pr2.world) == {"table", "hier_seg_fridge", "hier_seg_door", "hier_seg_shelf"}
    assert list(pr2.world["hier_seg_door"].primitives[0].dimensions) == list(BOX.size)
    np.testing.assert_allclose(from_pose(pr2.world["hier_seg_door"].pose), POSE, atol=1e-9)
    assert [held.link_name for held in pr2.attached.values()] == ["r_gripper_tool_frame"]
    robot.set_load(Arm.RIGHT, None)
    succeeds(robot.follow(Arm.RIGHT, [POSE], touching=["door"]))
    assert (set(pr2.world), pr2.attached) == ({"table", "hier_seg_fridge", "hier_seg_shelf"}, {})
    succeeds(robot.tuck(Arm.RIGHT))
    assert "hier_seg_door" in pr2.world


def test_an_empty_arm_tucks_and_a_loaded_one_stays_upright(pr2, robot):
    succeeds(robot.tuck(Arm.RIGHT))
    robot.set_load(Arm.RIGHT, BOX)
    succeeds(robot.tuck(Arm.RIGHT))
    empty, loaded = (goal.request for goal in pr2.move.goals)
    assert len(empty.goal_constraints[0].joint_constraints) == 7
    (tilt,) = loaded.path_constraints.orientation_constraints
    assert (
        tilt.absolute_x_axis_tolerance
        == tilt.absolute_y_axis_tolerance
        < 0.3
        < tilt.absolute_z_axis_tolerance
    )
    carry = from_pose(loaded.goal_constraints[0].position_constraints[0].constraint_region.primitive_poses[0])
    np.testing.assert_allclose((np.linalg.inv(pr2.base) @ carry)[:3, 3], (0.4, -0.15, 0.9), atol=1e-6)


def test_the_base_creeps_slowly_while_the_gripper_is_brought_back_to_the_door(pr2, robot):
    held, goal = pr2.base @ pr2.tool, BasePose(1.02, 1.97, 0.53)
    succeeds(robot.creep(goal, holding=Arm.RIGHT))
    until(lambda: pr2.twists[-1] == Twist())
    assert level(pr2.base) == pytest.approx(goal, abs=0.006)
    assert max(np.linalg.norm(from_point(twist.linear)) for twist in pr2.twists) <= 0.05
    stops = np.array([pose[:2, 3] for _, pose in pr2.paths])
    assert np.linalg.norm(np.diff(stops, axis=0), axis=1).max() < 0.015
    for path, _ in pr2.paths:
        np.testing.assert_allclose(from_pose(path.waypoints[0]), held, atol=1e-6)


def test_a_creep_stops_when_the_base_is_blocked(pr2, robot, monkeypatch):
    monkeypatch.setattr(base, "_SPARE_TIME", 0.0)
    pr2.blocked = True
    assert "blocked" in finished(robot.creep(BasePose(1.01, 2, 0.5))).message
    until(lambda: pr2.twists[-1:] == [Twist()])


def test_a_creep_stops_when_the_base_is_lost(pr2, robot, allow):
    pr2.blocked = True
    motion = robot.creep(BasePose(2, 2, 0.5))
    until(lambda: pr2.twists)
    pr2.localised = False
    allow(_OLDEST=0.2)
    assert "s old" in finished(motion).message
    until(lambda: pr2.twists[-1] == Twist())


def test_a_cancelled_creep_ends_on_zero_velocity(pr2, robot):
    robot.creep(BasePose(2, 2, 0.5))
    until(lambda: pr2.twists)
    robot.stop()
    until(lambda: pr2.twists[-1] == Twist())


def test_the_task_node_reads_the_pr2_s_file_and_waits_only_for_what_is_missing(make_node):
    watcher = make_node("watcher")
    Server(watcher, NavigateToPose, "navigate_to_pose")
    reports = Reports(watcher)
    graph = Graph((NodeSpec("task", {"robot": "real"}),), (config("pr2.yaml"),), watcher.get_namespace())

    def said():
        status = reports.latest.get(graph.resolve("task"))
        return status and "move_action" in status.message and "navigate_to_pose" not in status.message

    with Processes(graph):
        until(said)


def test_it_lists_what_it_waits_for(connect):
    missing = ", ".join(connect().missing())
    for name in (
        "navigate_to_pose",
        "move_action",
        "compute_cartesian_path",
        "r_gripper_joint",
        "base_footprint",
    ):
        assert name in missing


def test_a_parameter_that_is_not_set_is_named(connect):
    with pytest.raises(HierSegError, match="needs the parameter head_action"):
        connect(head_action="")
