"""The action servers, with real tasks and memory, a camera that shows a bowl, and a robot that hangs."""

import time
from dataclasses import replace
from types import SimpleNamespace

import numpy as np
import pytest

pytest.importorskip("rclpy")

from geometry_msgs.msg import PoseStamped
from hier_seg.action import FetchObject, SearchObject, SimCommand
from nav_msgs.msg import OccupancyGrid
from sensor_msgs.msg import JointState

from hier_seg.errors import HierSegError
from hier_seg.labeling.regions import Draft
from hier_seg.ros import actions
from hier_seg.ros.actions import Codes, TaskServers
from hier_seg.ros.client import Client
from hier_seg.ros.geometry import from_point, to_header
from hier_seg.ros.labels import to_labels
from hier_seg.ros.qos import LATCHED
from hier_seg.ros.requests import Action, Goal
from hier_seg.ros.sim_robot import ACTION, JOINTS, JOINTS_TOPIC, SimRobot
from hier_seg.ros.sites import Sites
from hier_seg.ros.views import to_view
from hier_seg.ros.world import World
from hier_seg.scene.objects import locate
from hier_seg.scene.shapes import upright_pose

from ..inputs.cameras import SCENE
from ..waiting import LONG, until
from .servers import Server

LEVEL_CAMERA = upright_pose((0, 0, 1)) @ np.array([[0, 0, 1, 0], [-1, 0, 0, 0], [0, -1, 0, 0], [0, 0, 0, 1]])


@pytest.fixture
def start(make_node, hierarchy, monkeypatch):
    draft = Draft(hierarchy, np.zeros(SCENE.depth.shape, np.uint16))
    draft.add(SCENE.depth > 1.1, "wall", 0.9)
    draft.add(SCENE.depth <= 1.1, "bowl", 0.9)
    frame = replace(SCENE, pose=LEVEL_CAMERA, stamp=0.0)
    observation, started = locate(frame, draft.finish()), []

    def start(robot="sim", camera=True):
        task, outside = make_node("task", robot=robot, stale_after=LONG), make_node("outside")
        late = SimpleNamespace(clock=0.0, camera=0.0)  # Seconds, so that no test has to wait for a limit.
        monkeypatch.setattr(SimRobot, "now", lambda _: time.time() + late.clock)
        world = World(task)
        world.set_hierarchy(hierarchy)

        def shoot():
            view = to_view(to_header("camera", time.time()), frame, "map", compress=False)
            world.absorb(to_labels(observation, view), time.monotonic() - late.camera)

        joints = JointState(name=JOINTS, position=[0.0] * len(JOINTS))
        outside.create_publisher(JointState, JOINTS_TOPIC, LATCHED).publish(joints)
        motors = Server(outside, SimCommand, ACTION, SimCommand.Result(joints=joints))
        motors.manner = "hang"
        started.append(TaskServers(task, world))
        if camera:
            shoot()
            outside.create_timer(0.1, shoot)
        return SimpleNamespace(
            servers=started[-1],
            late=late,
            motors=motors,
            client=Client(outside),
            fetch=Action(outside, FetchObject, "fetch_object"),
        )

    yield start
    for servers in started:
        servers.stop()


def fetch_until_it_moves(system, **fields):
    goal = Goal(system.fetch, FetchObject.Goal(label="bowl", **fields))
    until(lambda: goal.poll() or system.motors.running)
    assert not goal.poll(), goal.reply
    return goal


def result_of(goal):
    until(goal.poll)
    return goal.reply


def test_cancelling_stops_the_robot(start):
    system = start()
    goal = fetch_until_it_moves(system)
    goal.cancel()
    assert goal.wait_until_released(LONG)
    assert (system.motors.cancels, system.motors.running, len(system.motors.goals)) == (1, [], 1)


@pytest.mark.parametrize(
    ("event", "code"),
    [
        (lambda system: setattr(system.late, "clock", 1.5 * LONG), Codes.TIMED_OUT),
        (lambda system: setattr(system.late, "camera", 1.5 * LONG), Codes.STALE_CAMERA),
        (lambda system: system.servers.stop(), Codes.CANCELLED),
    ],
    ids=["time-out", "stale camera", "shutdown"],
)
def test_the_robot_is_stopped_and_the_caller_told_on(start, event, code):
    system = start()
    goal = fetch_until_it_moves(system, timeout=LONG)
    event(system)
    result = result_of(goal)
    assert (result.success, result.error_code, result.failed_step) == (False, code, "get ready")
    assert (system.motors.cancels, system.motors.running) == (1, [])


def test_a_second_goal_is_refused_and_the_first_goes_on(start):
    system = start()
    goal = fetch_until_it_moves(system)
    assert system.client.search("bowl").error_code == Codes.BUSY
    assert (goal.poll(), system.motors.cancels) == (False, 0)


@pytest.mark.parametrize(("robot", "asked"), [("dry_run", False), ("none", True), ("sim", True)])
def test_a_dry_run_answers_and_commands_nothing(start, robot, asked):
    system, feedback = start(robot), []
    result = system.client.search("Bowl", feedback.append, dry_run=asked)
    assert (result.success, result.match, result.object.label) == (True, SearchObject.Result.EXACT, "bowl")
    assert result.pose.header.frame_id == "map"
    np.testing.assert_allclose(from_point(result.pose.pose.position), (1, -0.15, 1.1), atol=0.06)
    assert until(lambda: feedback)[-1].step
    assert not system.motors.goals


def test_without_a_robot_a_goal_says_how_to_get_one(start):
    result = start("none").client.fetch("bowl")
    assert result.error_code == Codes.NOT_READY
    assert "fetch_drink.launch.py" in result.message


def test_without_a_camera_a_goal_says_what_it_waited_for(start):
    result = start(camera=False).client.fetch("bowl", timeout=0.3)
    assert result.error_code == Codes.NOT_READY
    assert "a labelled frame" in result.message


def test_goals_that_make_no_sense_get_their_own_codes_and_move_nothing(start):
    system, nowhere, frameless = start(), PoseStamped(header=to_header("moon", 0)), PoseStamped()
    frameless.pose.position.x = 2.0
    misspelt = system.client.fetch("bowll")
    assert (misspelt.error_code, "did you mean bowl" in misspelt.message) == (Codes.UNKNOWN_LABEL, True)
    assert system.client.fetch("bowl", destination=nowhere).error_code == Codes.NO_TRANSFORM
    assert system.client.fetch("bowl", destination=frameless).error_code == Codes.INVALID_GOAL
    assert system.client.fetch("bowl", timeout=float("nan")).error_code == Codes.INVALID_GOAL
    assert system.client.place("table").error_code == Codes.NOTHING_HELD
    assert not system.motors.goals


def test_a_fault_in_a_task_is_reported_and_the_server_lives_on(start, monkeypatch):
    system = start()
    monkeypatch.setattr(actions, "fetch_object", None)
    assert system.client.fetch("bowl").error_code == Codes.FAULT
    assert system.client.search("bowl", dry_run=True).success


def test_the_actions_and_the_tasks_number_their_errors_alike():
    from hier_seg.tasks.outcome import TaskError

    for kind in actions.ACTIONS.values():
        assert {error.name: getattr(kind.Result, error.name) for error in TaskError} == {
            e.name: e for e in TaskError
        }


def test_viewpoints_are_spread_over_the_map_topic_if_it_is_in_the_fixed_frame(make_node):
    sites, grid = (
        Sites(make_node("task")),
        OccupancyGrid(header=to_header("map", 0), data=[0] * 1600 + [-1] * 1600),
    )
    grid.info.width, grid.info.height, grid.info.resolution = 80, 40, 0.1
    make_node("map_server").create_publisher(OccupancyGrid, "map", LATCHED).publish(grid)
    viewpoints = until(lambda: sites.current("map").viewpoints)
    assert len(viewpoints) > 2
    assert all(0.5 < viewpoint.y < 1.5 for viewpoint in viewpoints)
    with pytest.raises(HierSegError, match="the map is in 'map' but objects are in 'odom'"):
        sites.current("odom")
