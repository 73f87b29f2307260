"""Where the target is likely, by the hierarchy: a part is on its whole, and things are in or on others."""

from dataclasses import dataclass

import numpy as np

from hier_seg.arrays import Floats
from hier_seg.scene.snapshot import Remembered, Snapshot

HALF_VIEW = np.radians(29.0)  # A Kinect's, less a margin.
SUPPORT_DISTANCE = 1.2
LEEWAY = 0.45  # On either side of the best distance.
MIN_LEAD_CONFIDENCE = 0.25
SIDES = 4  # A part may face away, so its whole is looked at from up to this many sides.


@dataclass(frozen=True, eq=False)
class Lead:
    """A place that deserves a look from close by."""

    point: Floats
    distance: float
    """The best level distance to look from."""
    source: Remembered
    likelihood: float
    sides: int = 1

    def well_seen(self, eye: Floats, forward: Floats) -> bool:
        offset = self.point - eye
        centred = offset @ forward > np.cos(0.8 * HALF_VIEW) * np.linalg.norm(offset)
        # From too near, a large thing is only a blank surface.
        return bool(centred and abs(np.linalg.norm(offset[:2]) - self.distance) < LEEWAY)


def viewing_distance(thing: Remembered) -> float:
    """From where the whole object fits in the image."""
    return float(np.clip(0.65 + 0.6 * thing.box.size.max(), 0.8, 1.6))


def lead_to(thing: Remembered, likelihood: float, sides: int = 1) -> Lead:
    return Lead(thing.box.center, viewing_distance(thing), thing, likelihood * thing.confidence, sides)


def leads(snapshot: Snapshot, target: str) -> list[Lead]:
    """What in memory hints at the target: itself, its wholes, things that may be it, and where it is kept."""
    hierarchy = snapshot.hierarchy

    def known(kind: str) -> list[Remembered]:
        return [t for t in snapshot.recall(kind) if t.measurement and t.confidence > MIN_LEAD_CONFIDENCE]

    found = [lead_to(thing, 1.5) for thing in known(target)]
    wholes = hierarchy.wholes(target)
    found += [lead_to(thing, 0.7, SIDES) for whole in wholes[-1:] for thing in known(whole)]
    outermost = wholes[-1] if wholes else target
    for parent in hierarchy[outermost].type_of:
        found += [lead_to(thing, 0.3) for thing in known(parent) if thing.label == parent]
    for support in hierarchy.inherited(outermost, "found_on"):
        for thing in known(support):
            points = thing.points
            tops = points[points[:, 2] > np.quantile(points[:, 2], 0.75) - 0.05]
            found += [Lead(point, SUPPORT_DISTANCE, thing, 0.25 * thing.confidence) for point in tops]
    return found
