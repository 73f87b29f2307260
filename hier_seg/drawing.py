"""Pictures for people: tinted regions, their outlines, and captions that keep clear of each other."""

import zlib
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import lru_cache

import cv2
import numpy as np
import PIL.Image
import PIL.ImageDraw
import PIL.ImageFont
from numpy.typing import ArrayLike

from hier_seg.arrays import Image, Ints

_TINT = 0.4
"""Enough to tell regions apart, while what they cover stays recognisable."""
_GOLDEN_RATIO = 0.6180339887
_LINES_PER_PICTURE = 40
_SMALLEST_FONT = 10


@dataclass(frozen=True)
class Caption:
    """A text, and the pixel (u, v) that it is about."""

    text: str
    pixel: tuple[int, int]


def palette(ids: ArrayLike) -> Image:
    """An RGB colour for each id. Ids that are close get colours that are far apart."""
    flat = np.ravel(ids).astype(np.int64)
    hsv = np.stack([flat * _GOLDEN_RATIO % 1 * 180, 255 - flat % 3 * 45, 255 - flat // 3 % 3 * 40], axis=-1)
    return np.asarray(cv2.cvtColor(hsv[None].astype(np.uint8), cv2.COLOR_HSV2RGB)).reshape(*np.shape(ids), 3)


def name_colors(names: Sequence[str]) -> Image:
    """An RGB colour for each name, the same in every picture and with every hierarchy."""
    return palette([zlib.crc32(name.encode()) for name in names])


def draw_ids(color: Image, ids: Ints, captions: Iterable[Caption] = (), colors: Image | None = None) -> Image:
    """Tint and outline the regions of an id image. Ids of 0 and below stay plain.

    `colors` has a row per id. Captions come most important first: those that find no room are left out.
    """
    ids = np.maximum(ids, 0)
    tint = (palette(np.arange(int(ids.max()) + 1)) if colors is None else colors).take(ids, axis=0)
    tinted = cv2.addWeighted(color, 1 - _TINT, tint, _TINT, 0)
    picture = np.asarray(cv2.copyTo(tinted, (ids > 0).view(np.uint8), color.copy()), np.uint8)
    outline = np.zeros(ids.shape, bool)
    outline[1:] = ids[1:] != ids[:-1]
    outline[:, 1:] |= ids[:, 1:] != ids[:, :-1]
    cv2.copyTo(np.full_like(picture, 255), outline.view(np.uint8), picture)
    _draw_captions(picture, captions)
    return picture


def _draw_captions(picture: Image, captions: Iterable[Caption]) -> None:
    taken = np.zeros(picture.shape[:2], bool)
    placed = []
    font_size = max(_SMALLEST_FONT, picture.shape[0] // _LINES_PER_PICTURE)
    for caption in captions:
        plate = _plate(caption.text, font_size)[: picture.shape[0], : picture.shape[1]]
        (height, width), (u, v) = plate.shape[:2], caption.pixel
        left = min(max(u - width // 2, 0), picture.shape[1] - width)
        for wanted_top in (v - height - 3, v + 4, v - 2 * height - 4, v + height + 5):
            top = min(max(wanted_top, 0), picture.shape[0] - height)
            spot = np.s_[top : top + height, left : left + width]
            if not taken[spot].any():
                cv2.line(picture, (u, v), (u, min(max(v, top), top + height)), (0, 0, 0))
                cv2.circle(picture, (u, v), 2, (0, 0, 0), cv2.FILLED)
                taken[spot] = True
                placed.append((spot, plate))
                break
    for spot, plate in placed:
        picture[spot] = plate


@lru_cache(maxsize=512)
def _plate(text: str, font_size: int) -> Image:
    """White text on a dark ground, which can be read over anything."""
    font = PIL.ImageFont.load_default(font_size)
    plate = PIL.Image.new("RGB", (round(font.getlength(text)) + 6, font_size + 4), (24, 24, 24))
    PIL.ImageDraw.Draw(plate).text((3, 0), text, font=font)
    return np.asarray(plate)
