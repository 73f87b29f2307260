"""The paper's bag of features, size, elongation and colour, merged bottom-up through the tree."""

from __future__ import annotations

from dataclasses import dataclass

import cv2
import numpy as np

from hier_seg.arrays import Floats, Image, Ints
from hier_seg.frame import Frame
from hier_seg.segmentation.kernel import sum_rows
from hier_seg.segmentation.tree import SegmentTree

BINS = 11
"""Bins across the hue-saturation disc. On a disc, the arbitrary hue of a grey pixel does no harm."""
DARK = 25
"""Added to a pixel's value, so that the noise in a dark pixel does not count as saturation."""
SMOOTHING = 0.5
"""The Gaussian over the histogram, in bins."""
SIZE_RANGE = 8.0
BRIGHTNESS_RANGE = 6.0
"""The ratios at which volumes, and brightnesses, are at distance 1."""
_COUNT, _POINT, _PRODUCTS, _VALUE, _HISTOGRAM = 0, slice(1, 4), slice(4, 13), 13, slice(14, None)


@dataclass(frozen=True, eq=False)
class Appearances:
    """The features of some segments, a row for each."""

    volume: Floats
    """Of the bounding sphere, as estimated by PCA, in cubic metres."""
    elongation: Floats
    """The second largest eigenvalue over the largest."""
    brightness: Floats
    """Not in the paper, whose histogram cannot tell black from white. From 0 to 1."""
    histogram: Floats

    @classmethod
    def of(cls, sums: Floats) -> Appearances:
        """From rows of `leaf_sums`, added up over each segment's leaves."""
        means = sums / np.maximum(sums[:, _COUNT, None], 1)
        centres = means[:, _POINT]
        scatter = means[:, _PRODUCTS].reshape(-1, 3, 3) - centres[:, :, None] * centres[:, None]
        variances = np.maximum(np.linalg.eigvalsh(scatter), 1e-8)
        # An even spread over [-r, r] has the variance r² / 3.
        volume = 4 / 3 * np.pi * (3 * variances[:, 2]) ** 1.5
        blur = np.exp(-0.5 * ((np.arange(BINS) - np.arange(BINS)[:, None]) / SMOOTHING) ** 2)
        blur /= blur.sum(axis=1, keepdims=True)
        histogram = (blur.T @ means[:, _HISTOGRAM].reshape(-1, BINS, BINS) @ blur).reshape(-1, BINS * BINS)
        return cls(
            volume, variances[:, 1] / variances[:, 2], (means[:, _VALUE] + DARK) / (255 + DARK), histogram
        )

    def distances(self, others: Appearances) -> Floats:
        """(these, others): the largest of the features' distances, each from 0 to 1."""
        size = np.log(self.volume[:, None] / others.volume) / np.log(SIZE_RANGE)
        elongation = np.sqrt(self.elongation)[:, None] - np.sqrt(others.elongation)
        brightness = np.log(self.brightness[:, None] / others.brightness) / np.log(BRIGHTNESS_RANGE)
        hellinger = np.sqrt(np.abs(1 - np.sqrt(self.histogram) @ np.sqrt(others.histogram).T))
        return np.asarray(np.abs([size, elongation, brightness, hellinger]).max(axis=0).clip(0, 1))


def leaf_sums(frame: Frame, tree: SegmentTree) -> Floats:
    """For each leaf, sums over every other row and column of it. Those of a node are its children's total."""
    leaves = tree.leaf_image(*(max(side // 2, 16) for side in tree.leaves.shape[::-1]))
    small = frame.resized(*leaves.shape[::-1])
    seen = np.flatnonzero((leaves >= 0) & (small.depth > 0))
    ids, points = leaves.ravel()[seen], small.points().reshape(-1, 3)[seen].astype(np.float64)
    cells, value = (image.ravel()[seen] for image in _disc_cells(small.color))
    products = (points[:, :, None] * points[:, None]).reshape(-1, 9)
    moments = sum_rows(np.column_stack([np.ones(len(ids)), points, products, value]), ids, tree.leaf_count)
    histograms = np.bincount(ids * BINS**2 + cells, minlength=tree.leaf_count * BINS**2)
    return np.hstack([moments, histograms.reshape(-1, BINS**2)])


def _disc_cells(color: Image) -> tuple[Ints, Floats]:
    """Each pixel's bin, with hue as the angle and saturation as the radius, and its value."""
    hue, saturation, value = cv2.split(cv2.cvtColor(color.astype(np.float32), cv2.COLOR_RGB2HSV))
    x, y = cv2.polarToCart(saturation * value / (value + DARK), hue, angleInDegrees=True)
    return ((y + 1) * (BINS / 2)).astype(int) * BINS + ((x + 1) * (BINS / 2)).astype(int), value
