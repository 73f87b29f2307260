"""Goal handling, on the package's own interfaces: as motions, through the client, and as behaviours."""

import pytest

pytest.importorskip("rclpy")

import py_trees
from hier_seg.action import FetchObject
from hier_seg.srv import FindObject
from py_trees.common import Status

from hier_seg.ros.behaviours import Fetch, Find
from hier_seg.ros.client import Client, NoAnswerError
from hier_seg.ros.requests import Action, Goal
from hier_seg.ros.robot.job import Job
from hier_seg.tasks.robot import MotionState

from ..waiting import LONG, until
from .servers import Server, finished


@pytest.fixture
def server(make_node):
    return Server(
        make_node("server"), FetchObject, "fetch_object", FetchObject.Result(success=True, message="here")
    )


@pytest.fixture
def node(make_node):
    return make_node("caller")


@pytest.fixture
def move(node):
    action = Action(node, FetchObject, "fetch_object")
    return lambda timeout=LONG, after=None: Job(
        lambda job: job.ask(Goal(action, FetchObject.Goal(), timeout)), after
    )


@pytest.mark.parametrize(
    ("manner", "state", "message"),
    [
        ("succeed", MotionState.SUCCEEDED, ""),
        ("reject", MotionState.FAILED, "fetch_object rejected the goal"),
        ("abort", MotionState.FAILED, "fetch_object aborted"),
    ],
)
def test_a_motion_ends_as_its_goal_does(server, move, manner, state, message):
    server.manner = manner
    motion = finished(move())
    assert (motion.state, motion.message) == (state, message)


def test_a_goal_that_hangs_is_cancelled_when_its_time_is_up(server, move):
    finished(move())
    server.manner = "hang"
    assert finished(move(timeout=0.3)).message == "fetch_object did not finish within 0.3 s"
    assert (server.cancels, server.running) == (1, [])


def test_a_goal_that_is_accepted_only_after_the_cancel_is_cancelled_too(server, move):
    server.manner, server.answer_after = "hang", 0.3
    motion = move()
    until(lambda: server.goals)
    motion.stop()
    assert motion.state is MotionState.FAILED
    until(lambda: server.cancels == 1 and not server.running)


def test_a_server_that_ignores_the_cancel_is_reported(server, move, allow):
    allow(STOP_TIME=0.1)
    server.manner = "deaf"
    motion = move()
    until(lambda: server.running)
    motion.stop()
    assert motion.message.endswith("has not confirmed that it stopped")


def test_a_new_motion_first_stops_the_one_before(server, move):
    server.manner = "hang"
    first = move()
    until(lambda: server.running)
    second = move(after=first)
    until(lambda: len(server.goals) == 2)
    assert (first.state, server.cancels) == (MotionState.FAILED, 1)
    second.stop()


def test_a_missing_server_is_named(move, allow):
    allow(PATIENCE=0.1)
    assert finished(move()).message.startswith("fetch_object is not running")


def test_a_server_that_goes_away_ends_the_goal(server, node, allow):
    server.manner = "deaf"
    goal = Goal(Action(node, FetchObject, "fetch_object"), FetchObject.Goal())
    until(lambda: goal.poll() or (goal.accepted and server.running))
    allow(PATIENCE=0.1)
    server.destroy()
    until(goal.poll)
    assert "has gone away" in goal.failure


def test_the_client_returns_a_failed_task_as_a_result(server, node):
    server.manner, server.result = "abort", FetchObject.Result(error_code=FetchObject.Result.NOT_FOUND)
    assert Client(node).fetch("coke", allow_substitute=True).error_code == FetchObject.Result.NOT_FOUND
    assert (server.goals[0].label, server.goals[0].allow_substitute) == ("coke", True)


def test_the_client_raises_when_nobody_answers(node, allow):
    allow(PATIENCE=0.1)
    with pytest.raises(NoAnswerError, match="find_object is not running"):
        Client(node).find("fridge")


def run(behaviour):
    until(lambda: behaviour.tick_once() or behaviour.status is not Status.RUNNING)
    return behaviour.status


@pytest.mark.parametrize(("found", "status"), [(True, Status.SUCCESS), (False, Status.FAILURE)])
def test_find_asks_again_while_candidates_are_pending(make_node, node, found, status):
    replies = [FindObject.Response(error_code=FindObject.Response.PENDING), FindObject.Response(found=found)]
    make_node("server").create_service(FindObject, "find_object", lambda *_: replies.pop(0))
    find = Find("coke", key="coke")
    find.setup(node=node)
    assert (run(find), replies) == (status, [])
    assert py_trees.blackboard.Blackboard.get("coke").found == found


@pytest.mark.parametrize(("manner", "status"), [("succeed", Status.SUCCESS), ("reject", Status.FAILURE)])
def test_fetch_sends_a_new_goal_each_time_it_runs(server, node, manner, status):
    server.manner = manner
    fetch = Fetch("coke")
    fetch.setup(node=node)
    assert (run(fetch), run(fetch), len(server.goals)) == (status, status, 2)


def test_a_tree_that_moves_on_cancels_the_goal(server, node):
    server.manner = "hang"
    fetch = Fetch("coke")
    fetch.setup(node=node)
    until(lambda: fetch.tick_once() or server.running)
    fetch.stop(Status.INVALID)
    until(lambda: server.cancels == 1 and not server.running)
