"""Procedural surface patterns that tile. Each is drawn from a random generator as RGB in 0..1."""

from collections.abc import Callable

import cv2
import numpy as np
from numpy.random import Generator

from hier_seg.arrays import Bools, Floats

SIZE = 256
_V, _U = np.mgrid[:SIZE, :SIZE] / SIZE


def noise(rng: Generator, across: float, down: float | None = None) -> Floats:
    """Noise of unit variance whose features are about this many texels wide and tall."""
    fu, fv = np.fft.rfftfreq(SIZE) * across, np.fft.fftfreq(SIZE)[:, None] * (down or across)
    field = np.fft.irfft2(np.fft.rfft2(rng.normal(size=(SIZE, SIZE))) / (1 + 9 * (fu**2 + fv**2)) ** 1.5)
    return np.asarray((field - field.mean()) / field.std())


def _grey(values: Floats | Bools) -> Floats:
    return np.asarray(np.repeat(values[..., None], 3, axis=2), float)


def paint(rng: Generator) -> Floats:
    return _grey(0.95 + 0.008 * noise(rng, 90) + 0.006 * noise(rng, 2))


def wood(rng: Generator) -> Floats:
    rings = np.sin(2 * np.pi * 14 * _U + 2.5 * noise(rng, 40, 260))
    grain = 0.03 * rings + 0.04 * noise(rng, 2, 60) + 0.04 * noise(rng, 30, 200)
    return np.asarray(0.85 + grain[..., None] * (0.9, 1.1, 1.3))


def planks(rng: Generator) -> Floats:
    column = (_U * 8).astype(int)
    along = (_V + rng.random(8)[column]) % 1
    joints = (_U * 8 % 1 < 0.03) | (along < 0.004)
    shade = rng.uniform(0.82, 1.08, (8, 2))[column, (along > 0.5).astype(int)]
    return np.asarray(wood(rng) * _grey(shade * np.where(joints, 0.6, 1.0)))


def tiles(rng: Generator) -> Floats:
    grout = (_U * 4 % 1 < 0.03) | (_V * 4 % 1 < 0.03)
    shade = rng.uniform(0.84, 0.95, (4, 4))[(_V * 4).astype(int), (_U * 4).astype(int)]
    return _grey(np.where(grout, rng.uniform(0.5, 0.7), shade + 0.025 * noise(rng, 20)))


def granite(rng: Generator) -> Floats:
    return _grey(0.8 + rng.uniform(0.03, 0.14) * noise(rng, 2.5) + 0.04 * noise(rng, 25))


def steel(rng: Generator) -> Floats:
    return _grey(0.9 + 0.015 * noise(rng, 120, 1) + 0.015 * noise(rng, 50, 300))


def fabric(rng: Generator) -> Floats:
    return _grey(0.85 + 0.05 * noise(rng, 1.5) + 0.035 * noise(rng, 70, 35))


def patterned(rng: Generator) -> Floats:
    """Cloth with stripes, checks or blotches."""
    count = rng.integers(3, 9)
    stripes = (_U * count % 1 < 0.4).astype(float)
    mask = [stripes, (stripes + stripes.T) / 2, noise(rng, 30) > 0.4][rng.integers(3)]
    return np.asarray(fabric(rng) * (1 - _grey(mask) * rng.uniform(0.25, 0.7, 3)))


def landscape(rng: Generator) -> Floats:
    """Hills under a sky, for pictures and the view from a window."""
    image = np.array([0.55, 0.7, 0.9]) + _grey(0.4 * _V + 0.06 * noise(rng, 70, 25))
    for horizon in (0.45, 0.6, 0.78):
        ground = rng.uniform((0.1, 0.2, 0.05), (0.6, 0.55, 0.3)) + _grey(0.06 * noise(rng, 8))
        image = np.where(_grey(horizon + 0.06 * noise(rng, 90)[0] < _V), ground, image)
    return np.asarray(image)


def seams(rng: Generator) -> Floats:
    """White leather with a baseball's red stitches."""
    offset = _V - 0.5 - 0.33 * np.sin(4 * np.pi * _U)
    stitches = (np.abs(offset) < 0.06) & ((_U * 44 + np.abs(offset) * 12) % 1 < 0.5) | (
        np.abs(offset) < 0.012
    )
    return np.where(_grey(stitches), (0.72, 0.08, 0.1), paint(rng) * (1.0, 0.98, 0.92))


def surroundings(rng: Generator) -> Floats:
    """What polished things mirror, by azimuth and elevation."""
    return np.asarray(cv2.resize(1 + 0.3 * noise(rng, 14, 160) + 0.5 * (0.5 - _V), (1024, 128)).clip(0.25))


PATTERNS: dict[str, Callable[[Generator], Floats]] = {
    draw.__name__: draw
    for draw in (paint, wood, planks, tiles, granite, steel, fabric, patterned, landscape, seams)
}
