"""The pieces of a frame that are worth a crop."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace
from functools import cached_property

import cv2
import numpy as np

from hier_seg.arrays import Bools, Floats, Ints
from hier_seg.frame import Frame
from hier_seg.labeling.blobs import ID, START, STOP, Box, blobs, count_under, runs_of
from hier_seg.labeling.result import Labeling, Region
from hier_seg.labeling.vocabulary.scope import CATCH_ALLS, OBJECT, PROP, Scope
from hier_seg.segmentation.kernel import kernel
from hier_seg.segmentation.tree import SegmentTree

MIN_PIXELS = 300
"""The crop model names nothing smaller."""
MIN_SIDE = 10
MAX_EXTENT = 0.5
"""Metres across, of something that a robot could carry."""
SAME_OBJECT = 0.75
"""The intersection over union from which two candidates would give the same crop."""
_CLOSE_UP_RELIEF = 0.25  # Metres of depth. A frame with less may be all one object, or a photo of one.
_PHOTO_RELIEF = 0.02
_BACKDROP = 0.08  # Of the frame's border: a region that holds more of it is not a close-up's subject.
_PIECES_PER_WHOLE = 10
_TOUCH = 15  # Pixels.
_MIN_SNAPPED = 0.3  # Of a region. With less of it in patches of its own, depth has missed the object.
_SLICE = 0.7  # Of the host's width.
_MIN_SOLIDITY = 0.8


@dataclass(frozen=True, eq=False)
class Candidate:
    """Pixels that may be one object or part."""

    box: Box
    mask: Bools
    """Within the box."""
    host: Region
    """The region that holds most of it."""
    is_host: bool = False
    """Whether it stands for that whole region."""
    is_photo: bool = False
    """Whether it is the subject of a frame with no relief, which the head may take for a picture."""

    @cached_property
    def area(self) -> int:
        return int(np.count_nonzero(self.mask))

    @property
    def is_compact(self) -> bool:
        """Whether it fills its convex hull, as single objects do and groups and scraps do not."""
        outlines, _ = cv2.findContours(self.mask.view(np.uint8), cv2.RETR_EXTERNAL, cv2.CHAIN_APPROX_SIMPLE)
        hull = cv2.convexHull(np.concatenate(outlines))
        return self.area > _MIN_SOLIDITY * cv2.contourArea(hull)

    def shared(self, other: "Candidate") -> int:
        """How many pixels are in both."""
        left, top = max(self.box[0], other.box[0]), max(self.box[1], other.box[1])
        right, bottom = min(self.box[2], other.box[2]), min(self.box[3], other.box[3])
        if left >= right or top >= bottom:
            return 0
        a, b = (
            x.mask[top - x.box[1] : bottom - x.box[1], left - x.box[0] : right - x.box[0]]
            for x in (self, other)
        )
        return int(np.count_nonzero(a & b))


def find_objects(
    scope: Scope, frame: Frame, tree: SegmentTree, labeling: Labeling, *, every_region: bool
) -> list[Candidate]:
    """The flat cut's small objects, the regions that an open label may refine, and a close-up's subject."""
    patches = tree.leaf_image(*frame.depth.shape[::-1]) + 1
    runs = runs_of(patches)
    patch_areas = np.bincount(runs[:, ID], runs[:, STOP] - runs[:, START], tree.leaf_count + 1)
    found = list(_regions(scope, frame, labeling, patches, patch_areas, every_region))
    runs[:, ID] = np.append(0, tree.objects)[runs[:, ID]]
    small = (piece for piece in _connected(runs) if 0 < _extent(frame, *piece) < MAX_EXTENT)
    found += [piece for piece in _hosted(small, labeling) if _is_promising(scope, piece)]
    if (relief := _relief(frame.depth)) < _CLOSE_UP_RELIEF:
        subjects = [replace(subject, is_photo=relief < _PHOTO_RELIEF) for subject in _subject(labeling)]
        # Without depth to outline the regions, the subject is the better of two like candidates.
        found = subjects + found if relief < _PHOTO_RELIEF else found + subjects
    return _distinct(found)


def find_pieces(tree: SegmentTree, labeling: Labeling, whole: Region) -> list[Candidate]:
    """What may be an object's parts: its largest smooth patches, and the nameless regions that touch it."""
    height, width = labeling.instances.shape
    inside = labeling.instances == whole.id
    patches = list(candidates_in((tree.leaf_image(width, height) + 1) * inside, labeling))
    near = np.unique(
        labeling.instances[cv2.dilate(inside.view(np.uint8), np.ones((_TOUCH, _TOUCH), np.uint8)) > 0]
    )
    nameless = [
        r.id
        for r in labeling.regions
        if r.id in near and r is not whole and r.label in (*CATCH_ALLS, OBJECT, PROP)
    ]
    beside = candidates_in(labeling.instances * np.isin(labeling.instances, nameless), labeling)
    pieces = [*beside, *(patches if len(patches) > 1 else ())]
    return sorted(pieces, key=lambda piece: -piece.area)[:_PIECES_PER_WHOLE]


def _regions(
    scope: Scope, frame: Frame, labeling: Labeling, patches: Ints, patch_areas: Ints, every: bool
) -> Iterator[Candidate]:
    for region in labeling.regions:
        any_size = every or region.label in scope.small or scope.may_be_added(region.label)
        loose = scope.is_loose(region.label)
        if region.whole_id or not (any_size or loose or PROP in scope.kinds[region.label]):
            continue
        given = Candidate(region.box, labeling.mask(region), region, is_host=True)
        whole = _snapped(given, patches, patch_areas) if loose else given
        if whole and _is_legible(whole) and (any_size or _extent(frame, whole.box, whole.mask) < MAX_EXTENT):
            yield whole


def candidates_in(ids: Ints | Bools, labeling: Labeling) -> Iterator[Candidate]:
    """A candidate for each connected piece of each id from 1. Like cans that stand apart may share an id."""
    return _hosted(_connected(runs_of(ids)), labeling)


def _connected(runs: Ints) -> Iterator[tuple[Box, Bools]]:
    return ((box, mask) for box, mask in blobs(runs, MIN_PIXELS) if min(mask.shape) >= MIN_SIDE)


def _hosted(pieces: Iterable[tuple[Box, Bools]], labeling: Labeling) -> Iterator[Candidate]:
    regions = {region.id: region for region in labeling.regions}
    for box, mask in pieces:
        if host := regions.get(int(count_under(labeling.instances, box, mask).argmax())):
            yield Candidate(box, mask, host)


def _subject(labeling: Labeling) -> Iterator[Candidate]:
    """The largest connected stretch of regions that stay clear of the border, or else the central region."""
    ids = labeling.instances
    border = np.concatenate([ids[0], ids[-1], ids[:, 0], ids[:, -1]])
    inner = np.bincount(border, minlength=int(ids.max()) + 1) < _BACKDROP * len(border)
    inner[ids[ids.shape[0] // 2, ids.shape[1] // 2]] = True
    _, stretches = cv2.connectedComponents(inner[ids].view(np.uint8), connectivity=4)
    return candidates_in(stretches == stretches[ids.shape[0] // 2, ids.shape[1] // 2], labeling)


def _snapped(whole: Candidate, patches: Ints, patch_areas: Ints) -> Candidate | None:
    """A region with the outline that depth gives it: its patches in full, and no rim of the table."""
    inside = count_under(patches, whole.box, whole.mask, len(patch_areas))
    owned = 2 * inside > patch_areas
    owned[0] = False
    if inside[owned].sum() < _MIN_SNAPPED * whole.area:
        # A vague region that is only a stretch of some larger surface is no object.
        return None if whole.host.label == OBJECT and 2 * inside[0] < whole.area else whole
    left, top, right, bottom = whole.box
    margin = max(whole.mask.shape) // 2
    u, v = max(left - margin, 0), max(top - margin, 0)
    mask = owned.take(patches[v : bottom + margin, u : right + margin])
    mask[top - v : bottom - v, left - u : right - u] |= whole.mask & (patches[top:bottom, left:right] == 0)
    box, mask = next(_connected(runs_of(mask, u, v)), (whole.box, whole.mask))
    return replace(whole, box=box, mask=mask)


def _is_promising(scope: Scope, piece: Candidate) -> bool:
    """Whether a small object of the flat cut may be something that the head has missed or merged."""
    if scope.is_loose(piece.host.label):
        return not (piece.host.label in scope.small and _is_slice(piece))
    return piece.is_compact


def _is_slice(piece: Candidate) -> bool:
    """Whether a piece lies within its host and spans its width, as the inside of a bowl does."""
    left, top, right, bottom = piece.host.box
    width, height = right - left, bottom - top
    return _SLICE * width < piece.mask.shape[1] < width / _SLICE and piece.mask.shape[0] < height


def _is_legible(candidate: Candidate) -> bool:
    return candidate.area >= MIN_PIXELS and min(candidate.mask.shape) >= MIN_SIDE


def _extent(frame: Frame, box: Box, mask: Bools) -> float:
    """The longer side of the box in metres, or 0 without depth."""
    depth = _mean_depth(np.ascontiguousarray(frame.depth), box[0], box[1], np.ascontiguousarray(mask))
    return max(mask.shape) * depth / frame.intrinsics.fx


@kernel
def _mean_depth(depth: Floats, left: int, top: int, mask: Bools) -> float:
    """Over every third row and column."""
    total, count = 0.0, 0
    for v in range(0, mask.shape[0], 3):
        for u in range(0, mask.shape[1], 3):
            if mask[v, u] and depth[top + v, left + u] > 0:
                total, count = total + depth[top + v, left + u], count + 1
    return total / max(count, 1)


def _relief(depth: Floats) -> float:
    """From the tenth to the ninetieth percentile."""
    measured = np.sort(depth[::8, ::8][depth[::8, ::8] > 0])
    tenth = len(measured) // 10
    return float(measured[-1 - tenth] - measured[tenth]) if len(measured) else 0.0


def _distinct(candidates: list[Candidate]) -> list[Candidate]:
    """Of candidates that nearly coincide, keep the first."""
    kept: list[Candidate] = []
    for new in candidates:
        like_sized = (old for old in kept if SAME_OBJECT <= old.area / new.area <= 1 / SAME_OBJECT)
        overlaps = ((old, new.shared(old)) for old in like_sized)
        if all(shared < SAME_OBJECT * (new.area + old.area - shared) for old, shared in overlaps):
            kept.append(new)
    return kept
