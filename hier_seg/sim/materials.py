"""What surfaces look like, and the palettes that rooms are furnished from."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cache
from typing import TypeVar

import cv2
import numpy as np
from numpy.random import Generator

from hier_seg.arrays import Image
from hier_seg.sim.prints import PRINTS
from hier_seg.sim.textures import PATTERNS

T = TypeVar("T")
VARIANTS = 4
"""Drawings of each texture. They are shared by all scenes, which differ in colour and scale."""
BLURS = 4
"""Copies of a texture, each twice as blurred as the last, for surfaces that are far away."""


@dataclass(frozen=True)
class Material:
    color: tuple[float, ...] = (1.0, 1.0, 1.0)
    """Multiplies the texture."""
    texture: str = "paint"
    variant: int = 0
    repeat: float = 1.0
    """Copies of the texture per unit of the mesh's texture coordinates."""
    gloss: float = 0.1
    metal: float = 0.0
    glow: float = 0.0


CHROME = Material((0.8, 0.8, 0.82), "steel", gloss=0.9, metal=1.0)
BLACK = Material((0.07, 0.07, 0.08), gloss=0.5)
WHITE = Material((0.93, 0.93, 0.9), gloss=0.3)
GAP = Material((0.16, 0.14, 0.12), gloss=0.0)
"""A crack around a door, which is too narrow for the sampled shadows."""
WOODS = (0xD8B078, 0xC08A50, 0xA06838, 0x7A4626, 0x503020, 0xE0C8A0)
PAINTS = (0xF0EEE6, 0xE8DFC8, 0xDAD8D2, 0xE6D8B0, 0xC8D4D8, 0xCDD6BE, 0xF4F2EE)
CLOTHS = (0x8A8580, 0xB8A488, 0x6A4A36, 0x44546E, 0x8A3430, 0x5A6A4A, 0xD8D0C0, 0x48484C, 0xC09040)
GLAZES = (0xF4F2EC, 0xF4F2EC, 0x3A62A8, 0xC03A30, 0xE8C050, 0x5A9A70, 0x303034, 0x88B8D0, 0xD88040)
STONES = (0x404044, 0xD8CCB4, 0xB09878, 0xECE8E0, 0x8A8A88)


def pick(rng: Generator, options: Sequence[T]) -> T:
    return options[rng.integers(len(options))]


def finish(
    rng: Generator, texture: str, palette: Sequence[int], repeat: float = 1.0, gloss: float = 0.1
) -> Material:
    """A texture in about one of the palette's colours."""
    color = np.array(list(pick(rng, palette).to_bytes(3))) / 255 * rng.uniform(0.92, 1.05)
    tint = tuple((color + rng.normal(0, 0.01, 3)).clip(0.02, 1).tolist())
    return Material(tint, texture, int(rng.integers(VARIANTS)), repeat, gloss)


def timber(rng: Generator) -> Material:
    return finish(rng, "wood", WOODS, rng.uniform(1.2, 2.2), gloss=0.25)


def joinery(rng: Generator) -> Material:
    """Wood, bare or painted."""
    return timber(rng) if rng.random() < 0.6 else finish(rng, "paint", PAINTS, gloss=0.25)


def cloth(rng: Generator, patterned: float = 0.2) -> Material:
    return finish(rng, "patterned" if rng.random() < patterned else "fabric", CLOTHS, 2.5, gloss=0.0)


def glaze(rng: Generator) -> Material:
    return finish(rng, "paint", GLAZES, gloss=0.7)


def hardware(rng: Generator) -> Material:
    return pick(rng, (CHROME, CHROME, BLACK, Material((0.72, 0.58, 0.3), gloss=0.8, metal=0.9)))


def printed(rng: Generator, texture: str, gloss: float = 0.2, glow: float = 0.0) -> Material:
    return Material(texture=texture, variant=int(rng.integers(VARIANTS)), gloss=gloss, glow=glow)


@cache
def texels(texture: str, variant: int) -> Image:
    """A texture at each level of blur."""
    rng = np.random.default_rng([variant, *texture.encode()])
    sharp = ((PATTERNS | PRINTS)[texture](rng).clip(0, 1) * 255).astype(np.uint8)
    return np.stack([sharp, *(cv2.GaussianBlur(sharp, (0, 0), 0.45 * 2**i) for i in range(1, BLURS))])
