"""Fitting the part heads. See docs/parts.md."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, replace

import cv2
import numpy as np

from hier_seg.arrays import Bools, Floats, Image
from hier_seg.datasets.folder import FrameFolder
from hier_seg.errors import InputError
from hier_seg.frame import Frame, resample_ids
from hier_seg.labeling.fitting import fit_mlp
from hier_seg.labeling.head import Head
from hier_seg.labeling.parts.boxes import DOOR_HANDLES
from hier_seg.labeling.parts.examples import DOORS, FURNITURE, MUGS, NAMES, Example, examples
from hier_seg.labeling.parts.grids import stretched
from hier_seg.labeling.parts.heads import REST, PartHeads, share_of
from hier_seg.labeling.parts.outline import CANDIDATE, bridged, candidate_cues, working_frame
from hier_seg.labeling.training.train import Progress

_REST_KEPT = {"boxes": 1.0, "parts": 0.3, "classes": 0.1}  # Photos are the scarcest, so all of them count.
_PIXELS_PER_VIEW = 1500
_OUTLINE_DRAWS = 8_000_000
_AROUND = np.ones((3, 3), np.uint8)


@dataclass(frozen=True, eq=False)
class View:
    """An example as the token heads see it."""

    tokens: Floats
    shares: Floats
    """(rows, columns, `NAMES`): what fills each token."""
    source: str
    half: int
    """0 or 1, the same for all views of a frame."""

    def of(self, names: Sequence[str]) -> Floats:
        return self.shares[..., [NAMES.index(name) for name in names]].astype(np.float32)


Rows = tuple[Floats, Floats]
"""Features and shares."""


@dataclass(frozen=True)
class Recipe:
    """How one token head is fitted."""

    classes: tuple[str, ...]
    rows: Callable[[View], tuple[Bools, Floats]]
    """Which of a view's tokens to learn from, and every token's shares."""
    hidden: int
    draws: int
    balance: float

    def fit(self, views: Iterable[View]) -> Head:
        rows = [
            (view.tokens[chosen], shares[chosen]) for view in views for chosen, shares in [self.rows(view)]
        ]
        return _fit(
            rows, self.classes, hidden=self.hidden, draws=self.draws, balance=self.balance, dropout=0.4
        )


def _door_rows(view: View) -> tuple[Bools, Floats]:
    parts = view.of(DOORS)
    luck = np.random.default_rng(view.tokens[0, 0].view(np.uint16)).random(parts.shape[:2])
    kept = luck < _REST_KEPT[view.source]
    chosen = (view.shares[..., 0] == 0) & (kept | view.of(DOOR_HANDLES).any(axis=-1))
    return chosen, np.dstack([parts, _remainder(parts)])


def _furniture_rows(view: View) -> tuple[Bools, Floats]:
    parts = view.of(FURNITURE)
    return parts.any(axis=-1), parts


def _mug_rows(view: View) -> tuple[Bools, Floats]:
    handle = view.of(MUGS[:1])
    near = cv2.dilate(view.of(MUGS).sum(axis=-1), _AROUND) > 0
    return near, np.dstack([handle, _remainder(handle)])


def _remainder(shares: Floats) -> Floats:
    return np.maximum(1 - shares.sum(axis=-1), 0)


DOOR_RECIPE = Recipe((*DOORS, REST), _door_rows, hidden=192, draws=1_200_000, balance=0.35)
FURNITURE_RECIPE = Recipe(FURNITURE, _furniture_rows, hidden=64, draws=400_000, balance=0.3)
MUG_RECIPE = Recipe(("mug_handle", REST), _mug_rows, hidden=64, draws=300_000, balance=0.5)


def train_parts(
    folders: Sequence[FrameFolder],
    backbone: Callable[[Image], Floats],
    progress: Progress = lambda items, _: items,
) -> PartHeads:
    """Fit every head. The folders hold boxes of doors and handles, part labels, or plain classes."""
    frames = [(folder, name) for folder in folders for name in folder.names]
    views = [
        [_view(example, backbone, number % 2) for example in examples(*frame)]
        for number, frame in enumerate(progress(frames, "parts"))
    ]
    flat = [view for group in views for view in group]
    doors = _Outliner(DOOR_RECIPE, DOOR_HANDLES, DOORS, flat)
    mugs = _Outliner(MUG_RECIPE, MUGS[:1], MUGS, flat)
    for frame, group in zip(progress(frames, "outlines"), views, strict=True):
        if group[0].source != "classes":
            for example, view in zip(examples(*frame), group, strict=True):
                doors.add(example, view)
                mugs.add(example, view)
    return PartHeads(
        DOOR_RECIPE.fit(flat), FURNITURE_RECIPE.fit(flat), MUG_RECIPE.fit(flat), doors.fit(48), mugs.fit(128)
    )


class _Outliner:
    """Gathers pixels for an outline head.

    Their coarse shares come from a token head that has not seen the frame, and so errs as it will in use.
    """

    def __init__(
        self, recipe: Recipe, handles: tuple[str, ...], wholes: tuple[str, ...], views: Sequence[View]
    ) -> None:
        self._handles, self._wholes = handles, wholes
        halved = replace(recipe, draws=recipe.draws // 2)
        self._heads = [halved.fit(view for view in views if view.half != half) for half in (0, 1)]
        self._rows: list[Rows] = []
        self._rng = np.random.default_rng(0)

    def add(self, example: Example, view: View) -> None:
        # Not every handle in a photo has a box, so only the pixels near boxes can be trusted.
        around, reach = (self._handles, 2) if view.source == "boxes" else (self._wholes, 1)
        near = cv2.dilate(view.of(around).sum(axis=-1), _AROUND, iterations=reach) > 0
        if not near.any():
            return
        head, frame = self._heads[view.half], self._degraded(working_frame(example.frame))
        shape = frame.depth.shape
        grid = bridged(share_of(head, head.predict(view.tokens.astype(np.float32)), self._handles))
        candidates = np.flatnonzero(stretched(grid * near, shape) > CANDIDATE)
        rows, columns = np.divmod(self._rng.permutation(candidates)[:_PIXELS_PER_VIEW], shape[1])
        truth = resample_ids(example.mask(self._handles).view(np.uint8), *shape[::-1])[rows, columns]
        cues = candidate_cues(frame, stretched(grid, shape), rows, columns)
        self._rows.append((cues, np.column_stack([truth, 1 - truth]).astype(np.float32)))

    def fit(self, hidden: int) -> Head:
        return _fit(self._rows, ("handle", REST), hidden=hidden, draws=_OUTLINE_DRAWS, balance=0, dropout=0)

    def _degraded(self, frame: Frame) -> Frame:
        """Real depth is sometimes absent, and sometimes so smooth that a handle hardly stands out."""
        luck = self._rng.random()
        if luck < 0.1:
            return replace(frame, depth=np.zeros_like(frame.depth))
        if luck < 0.3:
            sigma, measured = self._rng.uniform(2, 10), (frame.depth > 0).astype(np.float32)
            smooth, weight = (cv2.GaussianBlur(image, (0, 0), sigma) for image in (frame.depth, measured))
            return replace(frame, depth=smooth / np.maximum(weight, np.float32(1e-6)))
        return frame


def _view(example: Example, backbone: Callable[[Image], Floats], half: int) -> View:
    tokens = backbone(example.frame.color)
    rows, columns = tokens.shape[:2]
    height, width = example.truth.shape
    cells = (np.arange(height) * rows // height)[:, None] * columns + np.arange(width) * columns // width
    counts = np.bincount((cells * len(NAMES) + example.truth).ravel(), minlength=rows * columns * len(NAMES))
    by_token = counts.reshape(rows, columns, -1)
    shares = by_token / np.maximum(by_token.sum(axis=-1, keepdims=True), 1)
    return View(tokens.astype(np.float16), shares.astype(np.float16), example.source, half)


def _fit(
    rows: Sequence[Rows], classes: Sequence[str], *, hidden: int, draws: int, balance: float, dropout: float
) -> Head:
    if not any(shares[:, 0].any() for _, shares in rows):
        raise InputError(
            f"the folders show too little {classes[0]} to learn parts: add frames of `hier-seg sim render`"
        )
    features, shares = map(np.concatenate, zip(*rows, strict=True))
    return fit_mlp(features, shares, classes, hidden=hidden, draws=draws, balance=balance, dropout=dropout)
