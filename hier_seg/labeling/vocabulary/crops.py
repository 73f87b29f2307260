"""The picture of a candidate that the crop model sees."""

import cv2
import numpy as np

from hier_seg.arrays import Image
from hier_seg.labeling.encoders.graph import resized
from hier_seg.labeling.encoders.siglip import SIDE
from hier_seg.labeling.vocabulary.candidates import Candidate

_CONTEXT = 1.3  # The crop's side over the object's.
_HALO = 21  # Pixels of the crop that stay sharp around the mask, whose outline is rough.


def crop(color: Image, candidate: Candidate) -> Image:
    """A square around a candidate, blurred outside it so that it does not take a neighbour's name."""
    left, top, right, bottom = candidate.box
    side = round(_CONTEXT * max(candidate.mask.shape))
    centre = np.array([left + right - 1, top + bottom - 1]) / 2
    square = resized(np.asarray(cv2.getRectSubPix(color, (side, side), centre.tolist())), SIDE, SIDE)
    height, width = candidate.mask.shape
    rows, columns = (side - height) // 2, (side - width) // 2
    mask = np.pad(candidate.mask, ((rows, side - height - rows), (columns, side - width - columns)))
    halo = cv2.dilate(cv2.resize(mask.astype(np.float32), (SIDE, SIDE)), np.ones((_HALO, _HALO), np.uint8))
    sharp = cv2.blur(halo, (_HALO, _HALO))
    return np.asarray(cv2.blendLinear(square, cv2.blur(square, (SIDE // 3, SIDE // 3)), sharp, 1 - sharp))
