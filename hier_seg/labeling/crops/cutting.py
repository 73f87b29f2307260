"""The pictures of a mask that the crop model sees."""

import cv2
import numpy as np

from hier_seg.arrays import Image
from hier_seg.labeling.encoders.graph import resized
from hier_seg.labeling.encoders.siglip import SIDE
from hier_seg.labeling.masks import Mask

_CONTEXT = 1.3  # The crop's side over the object's.
_HALO = 21  # Pixels of the crop that stay sharp around the mask, whose outline is rough.
_WIDE, _MOST_STRETCHED = 1.6, 1.5


def crop(color: Image, mask: Mask) -> Image:
    """A square around a mask, blurred outside it so that it does not take a neighbour's name."""
    height, width = mask.pixels.shape
    side = round(_CONTEXT * max(height, width))
    # The square stays inside the frame if it can, so an object that the frame cuts off looks cut off.
    room = np.subtract(color.shape[1::-1], side)
    centred = mask.box[:2] - np.array([side - width, side - height]) // 2
    corner = np.clip(centred, np.minimum(room, 0), np.maximum(room, 0))
    square = resized(
        np.asarray(cv2.getRectSubPix(color, (side, side), (corner + (side - 1) / 2).tolist())), SIDE, SIDE
    )
    columns, rows = mask.box[:2] - corner
    padded = np.pad(mask.pixels, ((rows, side - height - rows), (columns, side - width - columns)))
    halo = cv2.dilate(cv2.resize(padded.astype(np.float32), (SIDE, SIDE)), np.ones((_HALO, _HALO), np.uint8))
    sharp = cv2.blur(halo, (_HALO, _HALO))
    return np.asarray(cv2.blendLinear(square, cv2.blur(square, (SIDE // 3, SIDE // 3)), sharp, 1 - sharp))


def wide_crop(color: Image, mask: Mask) -> Image:
    """A mask and its surroundings, all sharp: the outline of a doubtful thing is itself in doubt."""
    size = np.array(mask.pixels.shape[::-1])
    centre, reach = mask.box[:2] + size / 2, _WIDE * np.maximum(size, size.max() / _MOST_STRETCHED) / 2
    left, top, right, bottom = np.maximum([*(centre - reach), *(centre + reach)], 0).astype(int)
    return resized(color[top:bottom, left:right], SIDE, SIDE)
