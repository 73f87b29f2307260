"""The judge, driven by scripts that read the true poses."""

from dataclasses import replace

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from hier_seg.scene.shapes import UP, pose_from_axes, shifted, transform
from hier_seg.sim.client import Command
from hier_seg.sim.contact import floor
from hier_seg.sim.grasps import nearest_grasp
from hier_seg.sim.mesh import placed
from hier_seg.sim.robot import SimulatedRobot
from hier_seg.sim.state import PR2
from hier_seg.sim.trials import judge, set_up
from hier_seg.tasks.robot import Arm, BasePose, MotionState


def done(motion):
    __tracebackhide__ = True
    assert motion.state is MotionState.SUCCEEDED, motion.message


def refused(motion, reason):
    assert motion.state is MotionState.FAILED
    assert reason in motion.message


def body_of(robot, label):
    return robot.state.scene.bodies[robot.state.scene.find(label)[0]]


def facing(body, x, y):
    """A base pose given in a body's frame, looking at its front."""
    pose = body.pose @ placed(x, y, yaw=np.pi / 2)
    return BasePose(*pose[:2, 3], np.arctan2(pose[1, 0], pose[0, 0]))


def take(robot, arm, grasp):
    done(robot.move_arm(arm, grasp @ placed(x=-0.12)))
    done(robot.set_gripper(arm, 0.09))
    done(robot.follow(arm, [grasp]))
    done(robot.set_gripper(arm, 0.0))


class FridgeScript:
    def __init__(self, seed):
        self.trial = set_up("soda", seed)
        self.robot = SimulatedRobot(self.trial.start)
        self.door = body_of(self.robot, "fridge_door")
        self.arm = Arm.LEFT if self.door.swing < 0 else Arm.RIGHT
        self.local = nearest_grasp(self.door, placed(*self.door.bar[0])).pose
        self.stance = facing(self.door, -self.door.swing * 0.66, -0.9)
        self.clear = facing(self.door, -self.door.swing * 0.62, -1.1)
        done(self.robot.drive(self.stance))

    def arc(self, start, end):
        return [self.door.turned(x).pose @ self.local for x in np.radians(np.linspace(start, end, 18))]

    def open(self):
        take(self.robot, self.arm, self.arc(0, 0)[0])
        done(self.robot.follow(self.arm, self.arc(0, 25)))
        done(self.robot.creep(self.clear, self.arm))
        done(self.robot.follow(self.arm, self.arc(25, 80)))

    def fetch(self, label):
        robot, hand = self.robot, self.arm.other
        self.open()
        done(robot.creep(facing(self.door, -self.door.swing * 0.56, -0.55), self.arm))
        can = body_of(robot, label).centre()
        approach = (can - robot.state.base.matrix()[:3, 3]) * (1, 1, 0)
        grasp = pose_from_axes(can, approach, np.cross(UP, approach))
        take(robot, hand, grasp)
        done(robot.follow(hand, [grasp @ placed(z=0.01), grasp @ placed(-0.25, 0, 0.01)]))
        done(robot.tuck(hand))
        done(robot.creep(self.clear, self.arm))
        done(robot.follow(self.arm, self.arc(80, 25)))
        done(robot.creep(self.stance, self.arm))
        done(robot.follow(self.arm, self.arc(25, 0)))
        done(robot.set_gripper(self.arm, 0.09))
        done(robot.tuck(self.arm))
        done(robot.drive(self.trial.start.base))
        return robot.state


@pytest.mark.parametrize("seed", [0, 2, 4, 6])
def test_true_poses_fetch_the_coke(seed):
    script = FridgeScript(seed)
    assert judge(script.trial, script.fetch("coke"), ()).success == 1


def test_a_substitute_counts_only_where_there_is_no_coke():
    script = FridgeScript(0)
    other = next(x for x in ("pepsi", "sprite") if script.trial.start.scene.find(x))
    end = script.fetch(other)
    assert judge(script.trial, end, {"coke"}).wrong_object
    assert judge(script.trial, end, ()).success == 0
    assert judge(replace(script.trial, label="fanta"), end, ()).success == 1
    assert judge(replace(script.trial, label="bowl", substitutes=()), end, ()).wrong_object


@pytest.mark.parametrize(
    ("error", "holds"),
    [
        (placed(x=-0.018), True),
        (placed(x=-0.022), False),
        (placed(y=0.022), False),
        (placed(tilt=np.radians(14)), True),
        (placed(tilt=np.radians(16)), False),
        (placed(yaw=np.radians(16)), False),
        (placed(tilt=np.pi), True),
    ],
)
def test_a_grasp_holds_only_within_2_cm_and_15_degrees(error, holds):
    script = FridgeScript(0)
    middle = nearest_grasp(script.door, placed(*script.door.bar.mean(axis=0))).pose
    script.robot.creep(facing(script.door, -script.door.swing * 0.6, -0.7))
    take(script.robot, script.arm, script.door.pose @ middle @ error)
    assert script.robot.state.holds_door(script.arm) == holds


def test_the_door_does_not_follow_a_straight_pull():
    script = FridgeScript(0)
    grasp = script.arc(0, 0)[0]
    take(script.robot, script.arm, grasp)
    refused(script.robot.follow(script.arm, [grasp @ placed(x=-0.4)]), "left the door's arc")
    assert 0 < script.robot.state.door_angle < np.radians(16)


def test_the_door_stops_against_the_base():
    script = FridgeScript(0)
    done(script.robot.creep(facing(script.door, -script.door.swing * 0.4, -0.6)))
    take(script.robot, script.arm, script.arc(0, 0)[0])
    refused(script.robot.follow(script.arm, script.arc(0, 80)), "hit the robot")


def test_a_door_that_is_let_go_swings_shut_and_spoils_the_episode():
    script = FridgeScript(0)
    script.open()
    refused(script.robot.drive(script.trial.start.base), "holds the door")
    done(script.robot.set_gripper(script.arm, 0.09))
    assert script.robot.state.door_angle == 0
    assert "let go" in judge(script.trial, script.robot.state, ()).reason


def test_a_gripper_cannot_reach_a_can_through_the_shut_door():
    script = FridgeScript(0)
    robot = script.robot
    done(robot.creep(facing(script.door, -script.door.swing * 0.35, -0.5)))
    grasp = pose_from_axes(body_of(robot, "coke").centre(), script.door.pose[:3, 1], script.door.pose[:3, 0])
    refused(robot.move_arm(Arm.LEFT, grasp), "no free path")
    done(robot.move_arm(Arm.LEFT, grasp @ placed(x=-0.33)))
    refused(robot.follow(Arm.LEFT, [grasp]), "hit the fridge")
    refused(robot.move_arm(Arm.LEFT, shifted(grasp, UP)), "out of reach")


def test_the_base_stops_at_the_fridge():
    script = FridgeScript(0)
    inside = facing(script.door, -script.door.swing * 0.35, 0.0)
    refused(script.robot.drive(inside), "no free path")
    refused(script.robot.creep(inside), "hit")
    assert floor(script.robot.state).fits(np.array([script.robot.base_pose()]), PR2.base_width)


KITCHEN = set_up("bowl", 3)


@given(st.floats(-3, 3), st.floats(-3, 3), st.floats(-4, 4))
def test_every_pose_of_a_drive_is_free(x, y, yaw):
    robot = SimulatedRobot(KITCHEN.start)
    arrived = robot.drive(BasePose(x, y, yaw)).state is MotionState.SUCCEEDED
    path = np.array([state.base for state in robot.history[0][1].states])
    assert floor(robot.state).fits(path, PR2.base_width)
    assert np.abs(np.diff(path[:, :2], axis=0)).max() <= 0.021
    assert robot.base_pose() == pytest.approx((x, y, yaw) if arrived else KITCHEN.start.base)


def test_a_bowl_is_held_by_its_rim_and_must_be_brought_back():
    robot = SimulatedRobot(KITCHEN.start)
    bowl, counter = body_of(robot, "bowl"), body_of(robot, "counter")
    done(robot.drive(facing(counter, transform(np.linalg.inv(counter.pose), bowl.centre())[0], -1.1)))
    grasp = bowl.pose @ nearest_grasp(bowl, placed(0.1)).pose
    take(robot, Arm.LEFT, grasp)
    done(robot.tuck(Arm.LEFT))
    assert judge(KITCHEN, robot.state, ()).reason == "did not come back"
    done(robot.drive(KITCHEN.start.base))
    assert judge(KITCHEN, robot.state, ()).success == 1
    done(robot.set_gripper(Arm.LEFT, 0.09))
    assert judge(KITCHEN, robot.state, ()).reason == "the bowl was dropped"


@pytest.mark.parametrize(("seed", "height", "success"), [(1, 0.01, 1), (1, 0.15, 0), (0, 0.01, 0)])
def test_a_cushion_must_be_set_down_gently_and_on_a_chair_only_without_a_sofa(seed, height, success):
    trial = set_up("cushion", seed)
    robot, load = SimulatedRobot(trial.start), trial.load(Arm.RIGHT)
    chair = body_of(robot, "chair")
    done(robot.drive(facing(chair, 0, -0.92)))
    rest = chair.pose @ placed(0, -0.27, 0.45 + load.size[2] / 2, np.pi / 2) @ np.linalg.inv(load.pose)
    done(robot.move_arm(Arm.RIGHT, shifted(rest, 0.15 * UP)))
    refused(robot.follow(Arm.RIGHT, [shifted(rest, -0.05 * UP)]), "chair_seat")
    done(robot.follow(Arm.RIGHT, [shifted(rest, height * UP)]))
    done(robot.set_gripper(Arm.RIGHT, 0.09))
    assert judge(trial, robot.state, ()).success == success
    done(robot.follow(Arm.RIGHT, [robot.state.hands[Arm.RIGHT].pose @ placed(x=-0.1)]))


@pytest.mark.parametrize("command", [Command("fly"), Command("tuck"), Command("drive", "", [0, np.nan, 0])])
def test_a_malformed_command_moves_nothing(command):
    robot = SimulatedRobot(KITCHEN.start)
    assert robot.send(command).state is MotionState.FAILED
    assert robot.state is KITCHEN.start
