"""Sparing the backbone while a camera looks at a scene in which nothing happens."""

from collections.abc import Callable

import cv2
import numpy as np

from hier_seg.arrays import Floats, Image

_CELLS = (64, 48)
"""About four to each of the backbone's patches."""
_NOISE = 8
"""Of 255. A sensor's noise moves the mean of a cell by less, and any change that shows moves some by more."""


class Stills:
    """Gives the last tokens again for a picture that differs from theirs by noise alone."""

    def __init__(self, backbone: Callable[[Image], Floats]) -> None:
        self._backbone = backbone
        self._last: tuple[Image, Floats] | None = None
        self.changed = True
        """Whether the latest picture needed the backbone."""

    def __call__(self, color: Image) -> Floats:
        cells = np.asarray(cv2.resize(color, _CELLS, interpolation=cv2.INTER_AREA), np.uint8)
        # The comparison is with the picture that made the tokens, so a slow drift adds up to a change.
        self.changed = self._last is None or cv2.norm(cells, self._last[0], cv2.NORM_INF) > _NOISE
        if self._last is None or self.changed:
            self._last = cells, self._backbone(color)
        return self._last[1]
