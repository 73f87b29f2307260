"""How many crops a live stream can afford while its picture keeps changing."""

import math

CROPS_PER_SECOND = 2.0
"""On two cores, about a seventh of the time with VNNI, and twice that without."""


class Pace:
    """Grants crops by the frames' stamps, so that a replay gets the same ones on any machine."""

    def __init__(self) -> None:
        self._granted_at = -math.inf

    def grant(self, stamp: float, budget: int) -> int:
        """The crops that have come due since the last were granted, up to `budget`."""
        due = int(min(abs(stamp - self._granted_at) * CROPS_PER_SECOND, budget))
        if due:
            self._granted_at = stamp
        return due
