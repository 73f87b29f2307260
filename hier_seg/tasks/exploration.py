"""Where to look next. Wu's section VIII: go where the target is most likely, and backtrack."""

import networkx as nx
import numpy as np

from hier_seg.arrays import Bools, Floats, Ints
from hier_seg.frame import Frame
from hier_seg.scene.shapes import heading
from hier_seg.tasks.leads import HALF_VIEW, Lead
from hier_seg.tasks.site import Site, Viewpoint
from hier_seg.tasks.space import turn_between

SIGHT = 3.5  # Furniture is labelled reliably up to here.
PATCH = 0.3  # The floor is tracked in patches of this size.
MIN_NEW_PATCHES = 5  # A look that shows less new floor is not worth its time.
RING = 1.5  # Without a map, each viewpoint is looked around from: the "floor" is a ring of this radius.
_HEADINGS = np.radians(np.arange(0, 360, 10))


class Exploration:
    """What a search has looked at, and where it has been."""

    def __init__(self, site: Site, start: Floats) -> None:
        self._site = site
        self._graph = site.viewpoints
        if site.grid:
            self._unseen = site.grid.sample(PATCH)
        else:
            ring = RING * np.array([heading(angle)[:2] for angle in np.radians(np.arange(0, 360, 5))])
            self._unseen = np.concatenate([ring + at for at in (start[:2], *map(_position, self._graph))])
        self._looks: list[tuple[Floats, Floats]] = []
        self._given_up: list[Floats] = []
        self._trail: list[Viewpoint] = []
        self._visited: set[Viewpoint] = set()

    def record(self, frame: Frame) -> None:
        assert frame.pose is not None
        eye, forward = frame.pose[:3, 3], frame.pose[:3, 2]
        self._looks.append((eye, forward))
        if forward[2] > -0.6:  # A steep look shows little of the room.
            self._unseen = self._unseen[~self._shown(eye[:2], np.arctan2(forward[1], forward[0]))]

    def shows(self, lead: Lead) -> bool:
        """Whether the last look was a good one at a lead."""
        return bool(self._looks) and lead.well_seen(*self._looks[-1])

    def sides_seen(self, lead: Lead) -> list[Floats]:
        """The places from which a lead has been looked at well."""
        eyes: list[Floats] = []
        for eye, forward in self._looks:
            if lead.well_seen(eye, forward) and all(np.linalg.norm(eye - other) > 0.4 for other in eyes):
                eyes.append(eye)
        return eyes

    def tried(self, lead: Lead) -> None:
        """Count an attempt, which may have shown nothing, so that no lead is followed for ever."""
        self._given_up.append(lead.point)

    def best_lead(self, candidates: list[Lead], here: Floats) -> Lead | None:
        """The likeliest lead that is still open, the nearer the better."""

        def promise(lead: Lead) -> float:
            return float(lead.likelihood / (1 + 0.15 * np.linalg.norm(lead.point[:2] - here[:2])))

        for lead in sorted(candidates, key=promise, reverse=True):
            attempts = sum(
                np.linalg.norm(lead.point - point) < 0.35 * lead.distance for point in self._given_up
            )
            if max(attempts, len(self.sides_seen(lead))) < lead.sides:
                return lead
        return None

    def next_direction(self, here: Floats) -> float | None:
        """The heading that shows the most new floor from here, if any is worth a look."""
        headings = here[2] + _HEADINGS
        gains = self._gains(here[:2], headings)
        return float(headings[np.argmax(gains)]) if gains.any() else None

    def skip_direction(self, here: Floats, direction: float) -> None:
        """Stop asking for a direction, whether or not the head got there."""
        self._unseen = self._unseen[~self._shown(here[:2], direction)]

    def next_route(self, here: Floats, candidates: list[Lead]) -> list[Viewpoint]:
        """The viewpoints to pass on the way to the next one to look from; none when all is seen."""
        likelihoods = {v: self._likelihood(v, candidates) for v in self._graph if v not in self._visited}
        worthwhile = {viewpoint for viewpoint, likelihood in likelihoods.items() if likelihood > 0}
        if not worthwhile:
            return []
        for earlier in reversed(self._trail):
            if neighbours := [v for v in self._graph[earlier] if v in worthwhile]:
                back = nx.shortest_path(self._graph, self._trail[-1], earlier)[1:]
                return self._enter([*back, max(neighbours, key=likelihoods.__getitem__)])
        self._trail.clear()
        return self._enter([min(worthwhile, key=lambda v: (np.linalg.norm(_position(v) - here[:2]), v.name))])

    def unreachable(self, viewpoint: Viewpoint) -> None:
        """Take back the last route, whose goal the robot could not get to."""
        self._trail.remove(viewpoint)

    def _enter(self, route: list[Viewpoint]) -> list[Viewpoint]:
        self._trail.append(route[-1])
        self._visited.add(route[-1])
        return route

    def _likelihood(self, viewpoint: Viewpoint, candidates: list[Lead]) -> float:
        """The new floor in sight of a viewpoint, worth more where there are hints near it."""
        new = self._gains(_position(viewpoint), _HEADINGS).sum()
        hints = (
            c.likelihood * np.exp(-np.linalg.norm(c.point[:2] - _position(viewpoint))) for c in candidates
        )
        return float(new * (1 + 4 * max(hints, default=0.0)))

    def _gains(self, eye: Floats, headings: Floats) -> Ints:
        """The patches of new floor that a look along each heading shows; 0 where too few."""
        x, y = (self._unseen[self._in_sight(eye)] - eye).T
        gains = (np.abs(turn_between(headings[:, None], np.arctan2(y, x))) < HALF_VIEW).sum(axis=1)
        return np.where(gains >= MIN_NEW_PATCHES, gains, 0)

    def _in_sight(self, eye: Floats) -> Bools:
        distances = np.linalg.norm(self._unseen - eye, axis=1)
        if self._site.grid is None:
            return np.asarray(np.abs(distances - RING) < 0.3)
        near = distances < SIGHT
        near[near] = self._site.grid.sees(eye, self._unseen[near])
        return np.asarray(near)

    def _shown(self, eye: Floats, direction: float) -> Bools:
        offsets = self._unseen - eye
        ahead = np.abs(turn_between(direction, np.arctan2(offsets[:, 1], offsets[:, 0]))) < HALF_VIEW
        return np.asarray(self._in_sight(eye) & (ahead | (np.linalg.norm(offsets, axis=1) < 0.6)))


def _position(viewpoint: Viewpoint) -> Floats:
    return np.array([viewpoint.x, viewpoint.y])
