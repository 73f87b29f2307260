"""The behaviour trees on the simulated robot, with true labels and with faults put in."""

from dataclasses import dataclass, replace

import numpy as np
import pytest

from hier_seg.scene.memory import Memory
from hier_seg.scene.objects import locate
from hier_seg.sim.episode import occupancy_grid
from hier_seg.sim.robot import SimulatedRobot
from hier_seg.sim.trials import judge, set_up
from hier_seg.tasks.api import Options, fetch_object, place_object, search_object
from hier_seg.tasks.find import Match
from hier_seg.tasks.outcome import TaskError
from hier_seg.tasks.robot import Arm, BasePose, Finished, MotionState
from hier_seg.tasks.site import Site


@dataclass
class Endless:
    state: MotionState = MotionState.RUNNING
    message: str = ""

    def cancel(self):
        self.state = MotionState.FAILED


class Rig:
    """A simulated robot with senses that a test can spoil."""

    def __init__(self, trial, hierarchy, labeler):
        self.trial, self.robot, self.memory = trial, SimulatedRobot(trial.start), Memory(hierarchy)
        self.site = Site.from_grid(occupancy_grid(trial.start))
        self.silent_for, self.spoil, self._labeler = 0.0, lambda frame, truth: (frame, truth), labeler

    def silence(self):
        return self.silent_for

    def observe(self, since, attention):
        frame, truth = self.spoil(*self.robot.capture())
        observation = locate(frame, self._labeler(truth, self.memory.hierarchy))
        self.memory.update(observation)
        return observation

    def start(self, task, label, options=(), **arguments):
        return task(self.robot, self, label, Options(self.site, **dict(options)), **arguments)

    def fail(self, method, when):
        """Make the calls of a robot's method fail whose number, from 0, is in `when`."""
        real, calls = getattr(self.robot, method), iter(range(10_000))
        jammed = Finished(MotionState.FAILED, "jammed")
        setattr(self.robot, method, lambda *a, **k: jammed if next(calls) in when else real(*a, **k))

    def verdict(self):
        return judge(self.trial, self.robot.state, self.robot.camera.seen)


@pytest.fixture
def rig(hierarchy, labeler):
    def make(task, seed, change=lambda scene: scene):
        trial = set_up(task, seed)
        return Rig(
            replace(trial, start=replace(trial.start, scene=change(trial.start.scene))), hierarchy, labeler
        )

    return make


@pytest.mark.parametrize(("seed", "match"), [(42, Match.EXACT), (3, Match.SUBSTITUTE)])
def test_a_coke_or_else_another_soda_comes_from_the_fridge(rig, seed, match):
    """The first of these fridges stands in a corner."""
    rig = rig("soda", seed)
    result = rig.start(fetch_object, "Coke").run()
    assert (result.error, result.answer.match, rig.verdict().success) == (TaskError.OK, match, 1)


def test_a_planner_that_stops_short_of_its_goal_does_no_harm(rig):
    rig = rig("soda", 4)
    drive, rng = rig.robot.drive, np.random.default_rng(0)
    rig.robot.drive = lambda goal: drive(BasePose(*rng.uniform(-0.1, 0.1, 3) + goal))
    assert rig.start(fetch_object, "coke").run().success
    assert rig.verdict().success == 1


def test_without_a_substitute_the_fridge_is_closed_and_nothing_is_brought(rig):
    rig = rig("soda", 3)
    rig.site = Site()
    result = rig.start(fetch_object, "coke", allow_substitute=False).run()
    assert result.error is TaskError.NOT_FOUND
    assert (rig.robot.state.door_angle, rig.robot.state.carried(), rig.robot.state.mishaps) == (0, {}, ())


def test_a_grasp_that_keeps_failing_is_named_and_the_door_is_closed(rig):
    rig = rig("soda", 2)
    rig.site = Site()
    rig.fail("move_arm", range(1, 1000))
    result = rig.start(fetch_object, "coke").run()
    assert (result.error, result.failed_step) == (TaskError.MOTION_FAILED, "grasp item"), result.message
    assert "jammed" in result.message
    assert rig.robot.state.door_angle == 0


def test_a_bowl_is_brought_to_a_given_pose_despite_failed_motions_and_then_put_down(rig):
    rig = rig("bowl", 2)
    rig.fail("drive", [0])
    rig.fail("follow", [0])
    goal = BasePose(*next((v.x, v.y, 1.0) for v in rig.site.viewpoints))
    assert rig.start(fetch_object, "bowl", deliver_to=goal).run().success
    assert rig.robot.base_pose() == pytest.approx(goal)
    assert rig.start(fetch_object, "mug").run().error is TaskError.BUSY_HANDS
    assert rig.start(place_object, "table").run().success
    state = rig.robot.state
    assert (state.carried(), state.mishaps) == ({}, ())
    assert 0.7 < state.scene.bodies[state.scene.find("bowl")[0]].pose[2, 3] < 0.8


@pytest.mark.parametrize(("seed", "label"), [(4, "sofa"), (3, "chair")])
def test_a_cushion_goes_on_the_sofa_or_else_on_a_chair(rig, seed, label):
    rig = rig("cushion", seed)
    result = rig.start(place_object, "sofa", arm=Arm.RIGHT, load=rig.trial.load(Arm.RIGHT)).run()
    assert (result.error, result.answer.object.label, rig.verdict().success) == (TaskError.OK, label, 1)


def test_a_handle_too_far_to_see_is_found_by_way_of_its_fridge(rig):
    rig = rig("search", 1)
    (door,) = (rig.trial.start.scene.bodies[i] for i in rig.trial.start.scene.find("fridge_door"))

    def short_sighted(frame, truth):
        far = np.linalg.norm(frame.pose[:2, 3] - door.centre()[:2]) > 1.7
        return frame, replace(truth, names=["fridge" if far and "fridge" in n else n for n in truth.names])

    rig.spoil = short_sighted
    task = rig.start(search_object, "fridge handle")
    assert task.run().answer.object.label == "fridge_handle"
    assert task.feedback.steps <= 3


def test_no_measured_handle_means_no_grasp(rig):
    def without_handle(scene):
        (index,) = scene.find("fridge_door")
        door = scene.bodies[index]
        return scene.with_body(
            index, replace(door, pieces=[p for p in door.pieces if p.part != "fridge_handle"])
        )

    rig = rig("soda", 2, without_handle)
    rig.site = Site()
    rig.robot.move_arm = None
    result = rig.start(fetch_object, "coke").run()
    assert (result.error, result.failed_step) == (TaskError.NO_HANDLE, "measure handle")


def test_a_dry_run_plans_the_door_and_commands_nothing(rig):
    rig = rig("soda", 2)
    (door,) = (rig.trial.start.scene.bodies[i] for i in rig.trial.start.scene.find("fridge_door"))
    rig.robot.drive(BasePose(*(door.centre() - 1.3 * door.pose[:3, 1])[:2], np.arctan2(*door.pose[1::-1, 1])))
    rig.robot.look_at(door.centre())
    commands = len(rig.robot.history)
    task = rig.start(fetch_object, "coke", {"dry_run": True})
    assert task.run().success
    assert len(task.plan.door_arc) > 10
    assert task.plan.stance
    assert len(rig.robot.history) == commands


@pytest.mark.parametrize(("label", "frames"), [("chair", 1), ("sofa", 3)])
def test_in_a_dry_run_only_a_substitute_waits_for_candidates(hierarchy, labeler, label, frames):
    taken = []

    def slow_to_score(truth, hierarchy):
        taken.append(labeling := labeler(truth, hierarchy))
        doubt = {"label": "object", "pending": len(taken) < 3}
        regions = (replace(x, **doubt) if x.label == "floor" else x for x in labeling.regions)
        return replace(labeling, regions=tuple(regions))

    rig = Rig(set_up("cushion", 1), hierarchy, slow_to_score)
    chair = rig.trial.start.scene.bodies[rig.trial.start.scene.find("chair")[0]]
    rig.robot.drive(BasePose(*(chair.centre() - chair.pose[:3, 1])[:2], np.arctan2(*chair.pose[1::-1, 1])))
    rig.robot.look_at(chair.centre())
    result = rig.start(search_object, label, {"dry_run": True}, allow_substitute=True).run()
    assert (result.answer.object.label, len(taken)) == ("chair", frames)


@pytest.mark.parametrize("error", [TaskError.CANCELLED, TaskError.TIMED_OUT, TaskError.STALE_CAMERA])
def test_the_running_motion_is_stopped(rig, error):
    rig, motion = rig("soda", 2), Endless()
    rig.robot.tuck = lambda arm: motion
    task = rig.start(fetch_object, "coke")
    assert [task.tick() for _ in range(10)] == [None] * 10
    assert motion.state is MotionState.RUNNING
    if error is TaskError.CANCELLED:
        task.cancel()
    elif error is TaskError.TIMED_OUT:
        rig.robot.now = lambda: 1e4
    else:
        rig.silent_for = 6.0
    result = task.tick()
    assert (result.error, result.failed_step, motion.state) == (error, "get ready", MotionState.FAILED)


def test_after_a_cancel_the_robot_does_not_drive_off_with_the_door(rig):
    rig = rig("soda", 2)
    task = rig.start(fetch_object, "coke")
    while task.feedback.step != "look inside":
        assert task.tick() is None
    task.cancel()
    assert task.tick().error is TaskError.CANCELLED
    assert rig.start(search_object, "chair").run().error is TaskError.BUSY_HANDS
    assert rig.robot.state.door_angle > 1


def test_requests_that_make_no_sense_move_nothing(rig):
    rig = rig("soda", 2)
    assert rig.start(fetch_object, "cokke").run().error is TaskError.UNKNOWN_LABEL
    assert rig.start(place_object, "table").run().error is TaskError.NOTHING_HELD
    frame, truth = rig.robot.capture()
    rig.robot.capture = lambda: (replace(frame, pose=None), truth)
    assert rig.start(search_object, "chair").run().error is TaskError.NO_TRANSFORM
    assert rig.robot.history == []


@pytest.mark.parametrize("mistaken", [False, True])
def test_a_find_that_other_sides_do_not_bear_out_gives_way_to_one_that_they_do(rig, mistaken):
    rig = rig("search", 4)
    task = rig.start(search_object, "chair", max_steps=20)
    while task.feedback.step != "get a better view":
        assert task.tick() is None
    first, scene = task.best, rig.robot.state.scene
    chair = min(scene.find("chair"), key=lambda x: first.object.box.distance(scene.bodies[x].centre()))

    def as_a_table(frame, truth):
        names = ["table" if body == chair else x for body, x in zip(truth.bodies, truth.names, strict=True)]
        return frame, replace(truth, names=names)

    if mistaken:
        rig.spoil = as_a_table
    answer = task.run().answer
    assert answer.object.label == "chair"
    assert (answer.object.id != first.object.id) == mistaken


def test_a_soda_whose_brand_cannot_be_read_comes_before_one_that_is_no_coke(rig):
    rig = rig("soda", 42)

    def unread(frame, truth):
        return frame, replace(truth, names=["soda" if name == "coke" else name for name in truth.names])

    rig.spoil = unread
    result = rig.start(fetch_object, "coke").run()
    assert (result.answer.match, rig.verdict().reason) == (Match.SUBSTITUTE, "chose the coke")
