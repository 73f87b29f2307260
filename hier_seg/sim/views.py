"""Camera poses like those that the tasks meet, and frame folders rendered from them."""

from collections.abc import Iterator
from dataclasses import replace

import numpy as np
from numpy.random import Generator

from hier_seg.arrays import Floats
from hier_seg.frame import Frame
from hier_seg.scene.shapes import UP, heading, pose_from_axes, transform
from hier_seg.sim.floor import Floor
from hier_seg.sim.items import SODAS
from hier_seg.sim.materials import pick
from hier_seg.sim.render import Renderer, Truth
from hier_seg.sim.rooms import kitchen, living_room
from hier_seg.sim.world import Body, Scene

CAMERA_HEIGHT = 1.55
"""A PR2's Kinect, with the torso raised."""
_NEAR, _MIDDLE, _FAR = (0.65, 1.1), (1.0, 1.9), (1.9, 3.8)
_TRIES = 200


def optical_pose(eye: Floats, target: Floats) -> Floats:
    """The pose of a camera that looks at a point without rolling."""
    right = np.cross(target - eye, UP)
    return pose_from_axes(eye, right, np.cross(target - eye, right))


def view_of(
    body: Body,
    floor: Floor,
    rng: Generator,
    distances: tuple[float, float],
    part: str = "",
    spread: float = 0.7,
) -> Floats:
    """A camera that looks at a body from a free spot, if possible within `spread` radians of its front."""
    target = body.centre(part)
    front = transform(body.pose, np.array([0.0, -1, 0])) - body.pose[:3, 3]
    for attempt in range(_TRIES):
        yaw = np.arctan2(front[1], front[0]) + rng.uniform(-1, 1) * (spread + np.pi * attempt / _TRIES)
        eye = target + heading(yaw) * rng.uniform(*distances)
        if floor.clearance(eye[:2]) > 0.35:
            break
    eye[2] = CAMERA_HEIGHT + rng.uniform(-0.15, 0.05)
    return optical_pose(eye, target + rng.uniform(-0.14, 0.14, 3) * np.linalg.norm(target - eye))


def training_views(seed: int) -> Iterator[tuple[Frame, Truth]]:
    """Ten unrelated views of a seed's kitchen and living room, from far and from near."""
    rng = np.random.default_rng([seed, 2])
    sodas = [str(brand) for brand in rng.permutation(SODAS)[: rng.integers(2, 4)]]
    shut = kitchen(seed, sodas)
    visits: dict[Scene, list[tuple[str, tuple[str, ...], str, tuple[float, float]]]] = {
        shut: [
            ("fridge_far", ("fridge",), "", _FAR),
            ("fridge_handle", ("fridge_door",), "fridge_handle", pick(rng, (_NEAR, _NEAR, _MIDDLE))),
            ("counter", ("bowl",), "", _NEAR),
            ("kitchen", pick(rng, (("counter",), ("door",), ("counter",))), "", pick(rng, (_MIDDLE, _FAR))),
            ("dining", ("table", "chair"), "", _MIDDLE),
        ],
        shut.with_fridge_opened(rng.uniform(1.3, 1.9)): [("fridge_open", SODAS, "", _NEAR)],
        living_room(seed): [
            ("sofa", ("sofa",), "", _MIDDLE),
            ("chair", ("chair",), "", pick(rng, (_NEAR, _MIDDLE))),
            ("things", ("mug", "baseball"), "", _NEAR),
            ("living_room", ("sofa", "chair", "door"), "", _FAR),
        ],
    }
    for scene, views in visits.items():
        renderer, floor = Renderer(scene), Floor(scene.bodies)
        for name, labels, part, distances in views:
            body = scene.bodies[pick(rng, scene.find(*labels) or scene.find("table"))]
            pose = view_of(body, floor, rng, distances, part, 0.25 if labels == SODAS else 0.7)
            frame, truth = renderer.render(pose, rng, f"{seed:04d}_{name}")
            yield replace(frame, pose=None), truth


def close_ups(seed: int) -> Iterator[tuple[Frame, Truth]]:
    """Three near views of upright planes that are no fridge, without which a head takes any such for one."""
    rng, scene = np.random.default_rng([seed, 5]), kitchen(seed)
    renderer, floor = Renderer(scene), Floor(scene.bodies)
    for label in ("wall", "door", "cabinet"):
        body = scene.bodies[pick(rng, scene.find(label) or scene.find("wall"))]
        pose = view_of(body, floor, rng, _NEAR, spread=0.9)
        frame, truth = renderer.render(pose, rng, f"{seed:04d}_close_{label}")
        yield replace(frame, pose=None), truth


def kitchen_views(seed: int = 1000) -> list[tuple[Frame, Truth]]:
    """Three posed frames, a second apart, of a kitchen with no sofa: its fridge, chairs and counter."""
    scene = kitchen(seed)
    renderer, floor, rng = Renderer(scene), Floor(scene.bodies), np.random.default_rng(seed)
    bodies = [scene.bodies[scene.find(label)[0]] for label in ("fridge", "table", "counter")]
    poses = [view_of(body, floor, rng, (1.7, 2.2), spread=0.3) for body in bodies]
    return [renderer.render(pose, rng, f"{index:06d}", float(index)) for index, pose in enumerate(poses)]
