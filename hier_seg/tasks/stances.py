"""Where to put the base in order to see or reach something. A stance is a row of x, y and yaw."""

from collections.abc import Iterator, Sequence

import numpy as np

from hier_seg.arrays import Floats
from hier_seg.scene.gripper import Grasp
from hier_seg.tasks.robot import Arm, Body
from hier_seg.tasks.space import MARGIN, Space, turn_between

REACH_MARGIN = 0.04  # Inside the arm's limits, for where the base really ends up.
MAX_WRIST_TURN = np.radians(50.0)  # Between a level approach and the line from the shoulder.
DISTINCT = 0.2  # Where the robot failed to go, it will fail this near too.
OTHER_SIDE = np.radians(45.0)


def stances_around(point: Floats, distances: Floats, turns: Floats) -> Floats:
    """Stances on rings around a point, facing it or turned aside by each of `turns`."""
    distance, side, turn = (
        a.ravel() for a in np.meshgrid(distances, np.radians(np.arange(0, 360, 5)), turns)
    )
    x, y = point[0] + distance * np.cos(side), point[1] + distance * np.sin(side)
    return np.column_stack([x, y, turn_between(0.0, side + np.pi + turn)])


def from_shoulder(body: Body, arm: Arm, stances: Floats, points: Floats) -> Floats:
    """The vectors (stances, points, 3) from a shoulder to points, in the base's axes."""
    offsets = (points[:, 0] - stances[:, :1]) + 1j * (points[:, 1] - stances[:, 1:2])
    local = offsets * np.exp(-1j * stances[:, 2:])
    heights = np.broadcast_to(points[:, 2], local.shape)
    return np.asarray(np.stack([local.real, local.imag, heights], axis=-1) - body.shoulder_of(arm))


def reach_margin(body: Body, arm: Arm, stances: Floats, points: Floats) -> Floats:
    """By how much each stance has all of the points within the arm's reach."""
    vectors = from_shoulder(body, arm, stances, points)
    lengths = np.linalg.norm(vectors, axis=-1)
    ahead = vectors[..., 0] + 0.1  # An arm works poorly behind its shoulder.
    return np.asarray(
        np.minimum(np.minimum(lengths - body.min_reach, body.max_reach - lengths), ahead).min(axis=1)
    )


def grasp_margin(body: Body, arm: Arm, stances: Floats, grasp: Grasp, lift: float) -> Floats:
    """The reach margin for a grasp, its approach and a lift; negative if the wrist must bend too far."""
    point, approach = grasp.pose[:3, 3], grasp.pose[:3, 0]
    margin = reach_margin(body, arm, stances, np.array([point, grasp.pregrasp[:3, 3], point + (0, 0, lift)]))  # noqa: RUF005
    x, y, _ = from_shoulder(body, arm, stances, point[None])[:, 0].T
    usable = np.abs(np.arctan2(y, x)) < MAX_WRIST_TURN
    if abs(approach[2]) < 0.7:
        bend = turn_between(stances[:, 2] + np.arctan2(y, x), np.arctan2(approach[1], approach[0]))
        usable &= np.abs(bend) < MAX_WRIST_TURN
    return np.where(usable, margin, -1.0)


def best_first(space: Space, stances: Floats, costs: Floats, margin: float = MARGIN) -> Iterator[Floats]:
    """The stances of finite cost that are free, cheapest first, each well away from those before."""
    stances, costs = stances[np.isfinite(costs)], costs[np.isfinite(costs)]
    room = space.clearance(stances)
    costs = costs + 2 * np.maximum(3 * MARGIN - room, 0)
    stances = stances[room >= margin][np.argsort(costs[room >= margin], kind="stable")]
    while len(stances):
        yield stances[0]
        stances = stances[np.linalg.norm(stances[:, :2] - stances[0, :2], axis=1) > DISTINCT]


def viewing_stances(
    space: Space, point: Floats, distance: float, side: Floats, tried: Sequence[Floats] = ()
) -> Iterator[Floats]:
    """Stances about `distance` from a point, preferably towards `side`, and not towards those tried."""
    stances = stances_around(point, distance + np.arange(-0.2, 0.9, 0.1), np.zeros(1))
    offsets = stances[:, :2] - point[:2]

    def angle_to(position: Floats) -> Floats:
        return np.abs(turn_between(stances[:, 2], np.arctan2(*(point[:2] - position[:2])[::-1])))

    costs = 2 * np.abs(np.linalg.norm(offsets, axis=1) - distance) + 0.6 * angle_to(side)
    for position in tried:
        costs[angle_to(position) < OTHER_SIDE] = np.inf
    return best_first(space, stances, costs, margin=2 * MARGIN)


def reaching_stances(
    space: Space, arm: Arm, grasps: Sequence[Grasp], lift: float, here: Floats
) -> Iterator[Floats]:
    """Stances from which an arm reaches one of the grasps: with room to spare, and near `here`."""
    stances, margins = grasping_candidates(space.body, arm, grasps, lift)
    costs = 0.15 * np.linalg.norm(stances[:, :2] - here[:2], axis=1) - 4 * np.minimum(margins, 0.2)
    return best_first(space, stances, costs)


def grasping_candidates(body: Body, arm: Arm, grasps: Sequence[Grasp], lift: float) -> tuple[Floats, Floats]:
    """Every stance from which one of the grasps is in reach, and the best margin there."""
    center = np.mean([grasp.pose[:3, 3] for grasp in grasps], axis=0)
    distances = np.arange(0.5, 1.15, 0.05) * body.max_reach
    stances = stances_around(center, distances, np.radians(np.arange(-45.0, 46.0, 15.0)))
    margins = np.max([grasp_margin(body, arm, stances, grasp, lift) for grasp in grasps], axis=0)
    return stances[margins > REACH_MARGIN], margins[margins > REACH_MARGIN]
