import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from hier_seg.labeling.parts.cues import RADII, pixel_cues
from hier_seg.labeling.parts.furniture import surface_height
from hier_seg.labeling.parts.grids import stretched


def plain_cues(color, depth, coarse, v, u):
    angles = np.arange(8).reshape(2, 4) * np.pi / 4  # Side and axis.
    y = np.clip(v + np.rint(np.multiply.outer(RADII, np.sin(angles))).astype(int), 0, len(depth) - 1)
    x = np.clip(u + np.rint(np.multiply.outer(RADII, np.cos(angles))).astype(int), 0, depth.shape[1] - 1)
    far = np.clip((depth[y, x] - depth[v, u]) / 0.1, -1, 1) * (depth[y, x] > 0) * (depth[v, u] > 0)
    steps = (color[y, x].astype(float) - color[v, u]) / 255
    unlike, own, shares = np.abs(steps).mean(axis=-1), coarse[v, u], coarse[y, x]
    peak = max(own, shares.max()) + 1e-6
    votes = [1 / (1 + distance**2) for distance in (unlike / 0.06, far / 0.15)]
    voted = [(own + (vote * shares).sum()) / (1 + vote.sum()) / peak for vote in votes]
    rings = [
        far.min(axis=1).max(axis=1),
        far.sum(axis=1).max(axis=1).clip(min=-1),
        far.sum(axis=1).min(axis=1).clip(max=1),
        unlike.min(axis=1).max(axis=1) ** 0.5,
        unlike.max(axis=1).min(axis=1) ** 0.5,
        steps.mean(axis=-1).sum(axis=(1, 2)),
        (depth[y, x] == 0).sum(axis=(1, 2)),
    ]
    overall = [peak, own / peak, (own + shares.sum()) / peak, *voted, depth[v, u] > 0, min(depth[v, u], 4)]
    return np.concatenate([overall, np.transpose(rings).ravel()])


@given(st.integers(0, 1000), st.integers(0, 39), st.integers(0, 49))
def test_the_kernel_agrees_with_numpy(seed, v, u):
    rng = np.random.default_rng(seed)
    color, coarse = rng.integers(256, size=(40, 50, 3), dtype=np.uint8), rng.random((40, 50), np.float32)
    depth = (rng.uniform(1, 1.2, (40, 50)) * (rng.random((40, 50)) > 0.2)).astype(np.float32)
    cues = pixel_cues(color, depth, coarse, np.array([v]), np.array([u]))
    assert cues[0] == pytest.approx(plain_cues(color, depth, coarse, v, u), abs=1e-3)


@given(st.integers(0, 40), st.integers(0, 60), st.integers(1, 30))
def test_stretching_a_window_equals_cutting_it_from_the_whole(top, left, side):
    grid = np.random.default_rng(0).random((6, 8), np.float32)
    window = np.s_[top : top + side, left : left + side]
    assert stretched(grid, (48, 70), window) == pytest.approx(stretched(grid, (48, 70))[window], abs=1e-5)


def test_the_seat_is_the_largest_level_layer_and_none_from_behind():
    heights = np.concatenate([np.full(100, 0.45), np.full(40, 0.7), np.linspace(0, 1, 300)])
    upness = (np.arange(440) < 140).astype(float)
    assert surface_height(heights, upness, np.ones(440)) == 0.45
    assert surface_height(heights, 0 * upness, np.ones(440)) is None
