"""What the boxes of a frame folder say about doors and their handles."""

from collections.abc import Sequence

import numpy as np

from hier_seg.arrays import Bools
from hier_seg.datasets.folder import Box

HANDLE_OF = {"fridge_door": "fridge_handle", "cabinet_door": "cabinet_handle", "door": "door_handle"}
DOOR_HANDLES = (*HANDLE_OF.values(), "handle")


def name_handles(boxes: Sequence[Box], reach: int | None = None) -> tuple[Box, ...]:
    """Name each plain `handle` after the door whose box holds its centre, or is within `reach` of its box."""

    def named(handle: Box) -> Box:
        left, top, right, bottom = handle.box
        u, v = (left + right) / 2, (top + bottom) / 2
        du, dv = (0.0, 0.0) if reach is None else (right - u + reach, bottom - v + reach)
        doors = {
            b.label
            for b in boxes
            if b.box[0] - du <= u <= b.box[2] + du and b.box[1] - dv <= v <= b.box[3] + dv
        }
        return Box(next((HANDLE_OF[door] for door in HANDLE_OF if door in doors), "handle"), handle.box)

    return tuple(named(box) if box.label == "handle" else box for box in boxes)


def box_mask(boxes: Sequence[Box], shape: tuple[int, ...], margin: int = 0) -> Bools:
    """The pixels inside any of the boxes, each grown by `margin`."""
    mask = np.zeros(shape, bool)
    for box in boxes:
        left, top, right, bottom = np.maximum(np.add(box.box, (-margin, -margin, margin, margin)), 0)
        mask[top:bottom, left:right] = True
    return mask
