"""Whether a proposal's measured size, thickness and height fit a label, whatever it looks like."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from hier_seg.arrays import Floats, Ints
from hier_seg.hierarchy import Hierarchy, Role
from hier_seg.labeling.evidence import Evidence
from hier_seg.labeling.leaves import JUMP
from hier_seg.labeling.proposals.objects import RIM, Proposals, border_sums
from hier_seg.labeling.scorers.space import LabelSpace
from hier_seg.labeling.scorers.surfaces import find_surfaces

_MEASURED = 0.5  # The share of a proposal that must have depth for its size to be known.
_SIZE_SLACK = 0.25  # The standard deviation of the logarithm of a measured length.
_HEIGHT_SLACK = 0.1  # Metres.
_GLIMPSE = 0.3  # Of a label's least size: what must show of a thing that is partly hidden or out of view.
_HIDDEN = 0.1  # The share of its outline along which something nearer must lie for a thing to be hidden.
_FLUSH = (0.7, 0.9)  # The share of a proposal and of its surroundings in one plane: from solid to flat.
_ANYTHING = 0.003  # The share of the catch-all classes, however sure the head is of a class that cannot be.


@dataclass(frozen=True, eq=False)
class Shapes:
    """By proposal. A bound that depth does not give is 0 or infinite."""

    least_size: Floats
    greatest_size: Floats
    """Bounds on the longest side, in metres."""
    least_height: Floats
    """Of its middle above the floor, which is no higher than the lowest surface in view."""
    flush: Floats
    """From 0 to 1: how surely it lies in the plane of the wall or floor around it."""
    tolerance: Floats
    """The metres by which a flush proposal may still stand out."""
    upright: Floats
    reflected: Floats
    """The share of it that is seen in a mirror or through a window."""


def measure_shapes(evidence: Evidence, proposals: Proposals, surface_shares: Floats) -> Shapes:
    """`surface_shares` says by leaf how much it looks like a wall, floor or ceiling."""
    leaves, sums, camera = evidence.leaves, evidence.sums, evidence.geometry.frame.intrinsics
    centres, measured = sums.centres, sums.measured
    coverage = proposals.mean(measured)
    by_leaf = np.column_stack([sums.depths, centres, np.square(centres), np.abs(sums.normals[:, 2])])
    means = proposals.mean(by_leaf * measured[:, None]) / np.maximum(coverage, 1e-6)[:, None]
    depth, middle, squares, level = means[:, 0], means[:, 1:4], means[:, 4:7], means[:, 7]
    low, high = proposals.boxes[:, :2], proposals.boxes[:, 2:]
    across = (high - low).max(axis=1) * depth / camera.fx
    # An even spread over a length L has a variance of L^2 / 12. This also sees what recedes from the camera.
    spread = np.sqrt(12 * (squares - np.square(middle)).clip(0).sum(axis=1))

    surfaces = find_surfaces(evidence, surface_shares)
    a, b = leaves.pairs.T
    jumps = leaves.borders[:, JUMP]
    in_plane = (surfaces.plane[a] >= 0) & (surfaces.plane[a] == surfaces.plane[b])
    by_border = np.column_stack([np.ones(len(a)), in_plane]) * leaves.lengths[:, None]
    outline, continued = border_sums(proposals, by_border.astype(np.float32))[1].T
    behind = np.where(sums.depths[a] > sums.depths[b], a, b)
    hidden = proposals.sum(np.bincount(behind, jumps * leaves.lengths, len(leaves)).astype(np.float32))
    size = np.array([camera.width, camera.height])
    partial = (
        (hidden > _HIDDEN * outline) | (low < RIM * size).any(axis=1) | (high > (1 - RIM) * size).any(axis=1)
    )
    # What fills the image has no surroundings. It is flush if most of it is the wall itself.
    around = np.where(outline > 0, continued / np.maximum(outline, 1), proposals.mean(surface_shares) > 0.5)
    flat = np.minimum(proposals.mean((surfaces.plane >= 0).astype(np.float32)), around)

    known = coverage > _MEASURED
    return Shapes(
        least_size=across * known,
        greatest_size=np.where(known, np.maximum(across, spread) / np.where(partial, _GLIMPSE, 1), np.inf),
        least_height=(middle[:, 2] - sums.lowest) * known,
        flush=np.interp(flat, _FLUSH, (0, 1)),
        tolerance=proposals.mean(surfaces.tolerance),
        upright=level < 0.5,
        reflected=proposals.mean(surfaces.beyond.astype(np.float32)),
    )


class Fit:
    """The measures that a hierarchy states for some labels."""

    def __init__(self, hierarchy: Hierarchy, labels: Sequence[str]) -> None:
        self._size, self._thickness, self._height = (
            np.array(
                [hierarchy.inherited(name, setting) or (0, np.inf) for name in labels], np.float32
            ).reshape(-1, 2)
            for setting in ("size", "thickness", "height")
        )
        building = hierarchy.with_role(Role.SURFACE, Role.GLASS)
        self._is_thing = np.array([not any(hierarchy.is_a(name, x) for x in building) for name in labels])

    def __call__(self, shapes: Shapes, rows: Ints | slice = slice(None)) -> tuple[Floats, Floats, Floats]:
        """(rows, labels), from 0 to 1: the fit by size and height, by thickness, and by being real."""
        least, greatest, height, flush, tolerance, reflected = (
            getattr(shapes, name)[rows, None].astype(np.float32)
            for name in ("least_size", "greatest_size", "least_height", "flush", "tolerance", "reflected")
        )
        excess = np.maximum(np.maximum(least / self._size[:, 1], self._size[:, 0] / (greatest + 1e-6)), 1)
        errors = np.square(np.log(excess) / _SIZE_SLACK)
        errors += np.square((height - self._height[:, 1]).clip(0) / _HEIGHT_SLACK)
        solid = 1 - flush * (self._thickness[:, 0] > tolerance)
        return np.exp(-errors / 2), solid, 1 - reflected * self._is_thing


class ShapeScorer:
    """Moves each proposal's shares from the classes that it cannot be to those that it can."""

    def __init__(self, space: LabelSpace) -> None:
        self._fit = Fit(space.hierarchy, space.objects)
        catch_alls = space.hierarchy.with_role(Role.OTHER, Role.SMALL)
        self._others = np.isin(space.objects, catch_alls).astype(np.float32)
        self.surfaces, self._picture, self._glass = (
            space.under(space.hierarchy.with_role(role)).astype(np.float32)
            for role in (Role.SURFACE, Role.PICTURE, Role.GLASS)
        )

    def score(self, shares: Floats, shapes: Shapes) -> Floats:
        """What lacks the thickness of what it shows is a picture, and a reflection is its mirror."""
        sized, solid, real = self._fit(shapes)
        shares = (shares + _ANYTHING * self._others) * sized
        flattened, mirrored = ((shares * (1 - fit)).sum(axis=1, keepdims=True) for fit in (solid, real))
        plane = np.where(shapes.upright[:, None], self._picture, self.surfaces)
        shares = (
            shares * solid * real + flattened * _among(shares, plane) + mirrored * _among(shares, self._glass)
        )
        return np.asarray((shares + 1e-12) / (shares + 1e-12).sum(axis=1, keepdims=True), np.float32)


def _among(shares: Floats, classes: Floats) -> Floats:
    own = (shares + 1e-9) * classes
    return np.asarray(own / np.maximum(own.sum(axis=1, keepdims=True), 1e-12))
