"""An episode as a small film: the room from above, beside what the robot made of its camera's view."""

import bisect
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path
from typing import TypeAlias, TypeVar

import numpy as np
import PIL.Image
import PIL.ImageDraw

from hier_seg.arrays import Floats, Image
from hier_seg.scene.shapes import UP, heading, transform, untransform
from hier_seg.sim import materials as m
from hier_seg.sim.contact import FINGER, PALM
from hier_seg.sim.mesh import box, normalized, placed, tube
from hier_seg.sim.render import Renderer
from hier_seg.sim.state import PR2, State
from hier_seg.sim.views import CAMERA_HEIGHT, optical_pose
from hier_seg.sim.world import Body, Piece
from hier_seg.tasks.robot import Arm

T = TypeVar("T")
Timeline: TypeAlias = list[tuple[float, T]]
"""Values, each with the time from which it holds."""
_FRAMES, _FRAME_MS, _LAST_FRAME_MS = 60, 200, 2500
_PANEL = (440, 330)
_GREY = m.Material((0.35, 0.37, 0.42), gloss=0.4)
_ORANGE = m.Material((0.95, 0.5, 0.12), gloss=0.4)


def save_animation(
    file: Path, states: Sequence[State], pictures: Timeline[Image], captions: Timeline[str]
) -> None:
    """Write an animated WebP. `states` are steps of about equal motion, on the clock of the timelines."""
    frames = []
    for index in np.linspace(0, len(states) - 1, _FRAMES).round().astype(int):
        state = states[index]
        panels = [
            np.asarray(PIL.Image.fromarray(x).resize(_PANEL))
            for x in (overview(state), _at(pictures, state.time))
        ]
        frames.append(PIL.Image.fromarray(np.hstack(panels)))
        PIL.ImageDraw.Draw(frames[-1]).text(
            (10, 8), _at(captions, state.time), "white", font_size=17, stroke_width=2, stroke_fill="black"
        )
    durations = [_FRAME_MS] * (_FRAMES - 1) + [_LAST_FRAME_MS]
    frames[0].save(file, save_all=True, append_images=frames[1:], duration=durations, loop=0, quality=75)


def _at(timeline: Timeline[T], time: float) -> T:
    return timeline[bisect.bisect(timeline, time, lo=1, key=lambda entry: entry[0]) - 1][1]


def overview(state: State) -> Image:
    """The robot in its kitchen, from above the side of the fridge's handle, with near walls cut away."""
    scene = state.world()
    fridge = scene.bodies[scene.find("fridge")[0]]
    latch = fridge.centre() - state.scene.bodies[scene.find("fridge_door")[0]].pose[:3, 3]
    side = fridge.pose[:3, 0] * np.sign(latch @ fridge.pose[:3, 0])
    robot = np.array([state.base.x, state.base.y, 0.9])
    span = 2.7 + 0.75 * np.linalg.norm(robot - fridge.centre())
    target = 0.6 * robot + 0.4 * fridge.centre()
    eye = target + span * normalized(0.9 * side - 0.6 * fridge.pose[:3, 1] + 0.8 * UP)

    def hides(body: Body) -> bool:
        """Whether it is overhead, or on a wall that the camera is behind."""
        behind = untransform(body.pose, eye)[1] > body.bounds[0, 1]
        hangs = body.label in ("wall", "door", "window", "curtain", "picture") or body.bounds[0, 2] > 1
        return body.label == "ceiling" or (hangs and behind)

    ground = Body(
        "floor", [Piece(box((-99, -99, -0.3), (99, 99, -0.2)), m.Material((0.8, 0.8, 0.8), gloss=0))]
    )
    bodies = (*(body for body in scene.bodies if not hides(body)), ground, *_figure(state))
    return (
        Renderer(replace(scene, bodies=bodies))
        .render(optical_pose(eye, target), np.random.default_rng(0))[0]
        .color
    )


def _figure(state: State) -> list[Body]:
    """A likeness of the robot. Only its base and grippers are the judge's shapes."""
    half, base = PR2.base_width / 2, state.base.matrix()
    trunk = [
        Piece(box((-half, -half, 0.03), (half, half, 0.3), 0.07), m.WHITE),
        Piece(box((-0.28, -0.17, 0.3), (-0.03, 0.17, 1.2), 0.06), m.WHITE),
        Piece(tube([(-0.1, 0, 1.2), (-0.04, 0, CAMERA_HEIGHT - 0.1)], 0.05), _GREY),
    ]
    head = [
        Piece(box((-0.14, -0.14, -0.17), (0.04, 0.14, -0.03), 0.03), m.WHITE),
        Piece(box((-0.04, -0.13, -0.03), (0.03, 0.13, 0.02), 0.01), m.BLACK),
    ]
    gaze = base @ placed(z=CAMERA_HEIGHT, yaw=state.pan)
    return [Body("robot", trunk, base), Body("robot", head, gaze), *(_arm(state, arm) for arm in Arm)]


def _arm(state: State, arm: Arm) -> Body:
    hand = state.hands[arm]
    shoulder = transform(state.base.matrix(), PR2.shoulder_of(arm))
    wrist = transform(hand.pose, np.array([-0.18, 0, 0]))
    outwards = heading(state.base.yaw + (np.pi / 2 if arm is Arm.LEFT else -np.pi / 2))
    slack = np.sqrt(max(0.42**2 - np.sum((wrist - shoulder) ** 2) / 4, 0))
    elbow: Floats = (shoulder + wrist) / 2 + slack * normalized(0.5 * outwards - UP)
    finger = box(*FINGER).moved(placed(y=hand.gap / 2))
    gripper = [box(*PALM, 0.015), finger, finger.moved(placed(tilt=np.pi))]
    limbs = [Piece(tube([shoulder, elbow], 0.055), _GREY), Piece(tube([elbow, wrist], 0.04), _GREY)]
    return Body("robot", [*limbs, *(Piece(mesh.moved(hand.pose), _ORANGE) for mesh in gripper)])
