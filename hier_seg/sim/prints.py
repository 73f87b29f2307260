"""Printed packaging, lettered with OpenCV's stroke fonts. A can shows its design twice."""

from collections.abc import Callable

import cv2
import numpy as np
from numpy.random import Generator

from hier_seg.arrays import Floats, Image
from hier_seg.sim.textures import SIZE

Color = tuple[int, ...]
_WIDTH, _HEIGHT = 320, 384
"""Half of a can's circumference by its height, in proportion."""
_WHITE = (250, 250, 250)
_SANS, _SERIF, _SCRIPT = cv2.FONT_HERSHEY_DUPLEX, cv2.FONT_HERSHEY_TRIPLEX, cv2.FONT_HERSHEY_SCRIPT_COMPLEX


def coke(rng: Generator) -> Floats:
    face = _blank((215, 18, 28))
    y = np.arange(_WIDTH + 1)
    ribbon = np.column_stack([y, 300 + 14 * np.sin(y * 2 * np.pi / _WIDTH)]).astype(np.int32)
    cv2.polylines(face, [ribbon], False, _WHITE, 12, cv2.LINE_AA)
    font = _SCRIPT if rng.random() < 0.7 else _SERIF
    _write(face, "Coca", 125, 190, _WHITE, font)
    _write(face, "Cola", 215, 190, _WHITE, font)
    return _wrapped(face, 2)


def pepsi(rng: Generator) -> Floats:
    face = _blank((10, int(rng.integers(55, 85)), 175))
    y, x = (np.mgrid[:_HEIGHT, :_WIDTH] - np.reshape([140, _WIDTH / 2], (2, 1, 1))) / 78
    wave = y + 0.2 * np.sin(3 * x)
    face[np.hypot(x, y) < 1.1] = _WHITE
    face[(np.hypot(x, y) < 1) & (wave < -0.2)] = (225, 25, 40)
    face[(np.hypot(x, y) < 1) & (wave > 0.2)] = (10, 60, 165)
    _write(face, "PEPSI" if rng.random() < 0.5 else "pepsi", 275, 195, _WHITE)
    return _wrapped(face, 2)


def sprite(rng: Generator) -> Floats:
    face = _blank((0, int(rng.integers(135, 165)), 70))
    cv2.ellipse(face, (178, 108), (42, 32), -20, 0, 360, (150, 210, 50), -1, cv2.LINE_AA)
    cv2.ellipse(face, (150, 100), (42, 32), -20, 0, 360, (250, 225, 30), -1, cv2.LINE_AA)
    _write(face, "Sprite", 195, 205, _WHITE, _SANS | cv2.FONT_ITALIC)
    _write(face, "lemon-lime", 270, 150, (250, 225, 30))
    return _wrapped(face, 2)


def _product(
    names: tuple[str, ...], paper: Color | None, ink: Color, repeats: int
) -> Callable[[Generator], Floats]:
    def draw(rng: Generator) -> Floats:
        face = _blank(paper or tuple(rng.integers(70, 240, 3).tolist()))
        cv2.rectangle(face, (0, 0), (_WIDTH, 45), ink, -1)
        cv2.circle(face, (_WIDTH // 2, 240), 62, ink, -1, cv2.LINE_AA)
        cv2.circle(face, (_WIDTH // 2, 240), 50, (245, int(rng.integers(140, 230)), 60), -1, cv2.LINE_AA)
        _write(face, str(rng.choice(names)), 110, 270 - 35 * repeats, ink)
        _write(face, "net wt 12 oz 340 g", 340, 170, ink)
        return _wrapped(face, repeats)

    return draw


def _blank(color: Color) -> Image:
    return np.full((_HEIGHT, _WIDTH, 3), color, np.uint8)


def _write(face: Image, text: str, middle: int, width: int, color: Color, font: int = _SANS) -> None:
    (unit_width, unit_height), _ = cv2.getTextSize(text, font, 1.0, 1)
    scale = width / unit_width
    origin = ((_WIDTH - width) // 2, round(middle + scale * unit_height / 2))
    cv2.putText(face, text, origin, font, scale, color, max(1, round(2.9 * scale)), cv2.LINE_AA)


def _wrapped(face: Image, repeats: int) -> Floats:
    """Repeat a design around a container, with one copy in the middle."""
    wrap = np.roll(np.tile(face, (1, repeats, 1)), (repeats - 1) * _WIDTH // 2, axis=1)
    return np.asarray(cv2.resize(wrap, (SIZE, SIZE), interpolation=cv2.INTER_AREA) / 255)


PRINTS: dict[str, Callable[[Generator], Floats]] = {
    "coke": coke,
    "pepsi": pepsi,
    "sprite": sprite,
    "milk": _product(("MILK",), _WHITE, (30, 80, 180), 1),
    "juice": _product(("JUICE",), (250, 165, 30), (30, 100, 40), 1),
    "water": _product(("WATER",), (200, 228, 245), (20, 90, 170), 2),
    "carton": _product(("CEREAL", "PASTA", "FLAKES", "RICE", "CRACKERS"), None, (70, 25, 20), 1),
    "jar": _product(("JAM", "HONEY", "PICKLES", "MAYO"), (235, 225, 190), (90, 50, 20), 2),
}
