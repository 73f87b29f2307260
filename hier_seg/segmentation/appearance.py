"""The paper's bag of features, size, elongation and colour, merged bottom-up through the tree.

Those three suit a table top. In a room, much is grey and of one size, so flatness, brightness and contrast
are added.
"""

from __future__ import annotations

import math
from dataclasses import dataclass

import cv2
import numpy as np

from hier_seg.arrays import Floats, Image, Ints
from hier_seg.frame import MIN_SIDE, Frame
from hier_seg.segmentation.kernel import f32, f64, kernel
from hier_seg.segmentation.tree import SegmentTree

BINS = 11
"""Bins across the hue-saturation disc. On a disc, the arbitrary hue of a grey pixel does no harm."""
DARK = 25
"""Added to a pixel's value, so that the noise in a dark pixel counts as neither saturation nor contrast."""
SMOOTHING = 0.5
"""The Gaussian over the histogram, in bins."""
RANGES = {"size": 2.4, "elongation": 0.8, "flatness": 0.6, "brightness": 1.4, "contrast": 0.5}
"""The difference in each feature that is a distance of 1: about five times what most second views show."""
_POINT, _PRODUCTS, _SHADE, _SHADE_SQUARE, _HISTOGRAM = 1, 4, 13, 14, 15


@dataclass(frozen=True, eq=False)
class Appearances:
    """The features of some segments, a row for each."""

    size: Floats
    """The logarithm of the bounding sphere's volume in cubic metres, as estimated by PCA."""
    elongation: Floats
    flatness: Floats
    """The second and the third principal length over the first."""
    brightness: Floats
    contrast: Floats
    """The mean and the standard deviation of the logarithm of the pixels' values."""
    histogram: Floats

    @classmethod
    def of(cls, sums: Floats) -> Appearances:
        """From rows of `leaf_sums`, added up over each segment's leaves."""
        means = sums / np.maximum(sums[:, :1], 1)
        centres, shade = means[:, _POINT:_PRODUCTS], means[:, _SHADE]
        scatter = means[:, _PRODUCTS:_SHADE].reshape(-1, 3, 3) - centres[:, :, None] * centres[:, None]
        thin, middle, long = np.sqrt(np.maximum(np.linalg.eigvalsh(scatter), 1e-8)).T
        radius = np.sqrt(3) * long  # An even spread over [-r, r] has the variance r² / 3.
        blur = np.exp(-0.5 * ((np.arange(BINS) - np.arange(BINS)[:, None]) / SMOOTHING) ** 2)
        blur /= blur.sum(axis=1, keepdims=True)
        histogram = blur.T @ means[:, _HISTOGRAM:].reshape(-1, BINS, BINS) @ blur
        return cls(
            size=np.log(4 / 3 * np.pi * radius**3),
            elongation=middle / long,
            flatness=thin / long,
            brightness=shade,
            contrast=np.sqrt(np.abs(means[:, _SHADE_SQUARE] - shade**2)),
            histogram=histogram.reshape(-1, BINS**2),
        )

    def distances(self, others: Appearances) -> Floats:
        """(these, others): the largest of the features' distances, each from 0 to 1."""
        overlaps = np.sqrt(self.histogram, dtype=np.float32) @ np.sqrt(others.histogram, dtype=np.float32).T
        return _largest_distances(overlaps, self._scaled(), others._scaled())

    def _scaled(self) -> Floats:
        return np.array([getattr(self, name) / span for name, span in RANGES.items()], np.float32)


@kernel
def _largest_distances(overlaps: Floats, these: Floats, others: Floats) -> Floats:
    """From the overlaps of histograms, which give Hellinger's distance, and a row for each other feature."""
    largest, one = np.empty_like(overlaps), f32(1)
    for i in range(overlaps.shape[0]):
        for j in range(overlaps.shape[1]):
            largest[i, j] = math.sqrt(abs(one - overlaps[i, j]))
        for feature in range(len(these)):
            for j in range(overlaps.shape[1]):
                largest[i, j] = min(max(largest[i, j], abs(these[feature, i] - others[feature, j])), one)
    return largest


def leaf_sums(frame: Frame, tree: SegmentTree) -> Floats:
    """Sums over every other row and column of each leaf, the count first. A node's are its children's."""
    height, width = (max(side // 2, MIN_SIDE) for side in tree.leaves.shape)
    return region_sums(frame.resized(width, height), tree.leaf_image(width, height), tree.leaf_count)


def region_sums(frame: Frame, ids: Ints, count: int) -> Floats:
    """The same for each id from 0 in an image of the frame's size."""
    return _sums(ids, count, frame.points(), *_color_images(frame.color))


def _color_images(color: Image) -> tuple[Ints, Floats]:
    """Each pixel's bin, with hue as the angle and saturation as the radius, and its shade."""
    hue, saturation, value = cv2.split(cv2.cvtColor(color.astype(np.float32), cv2.COLOR_RGB2HSV))
    x, y = cv2.polarToCart(saturation * value / (value + DARK), hue, angleInDegrees=True)
    column, row = (((axis + 1) * (BINS / 2)).astype(np.int32) for axis in (x, y))
    return row * BINS + column, np.log(value + DARK)


@kernel
def _sums(leaves: Ints, count: int, points: Floats, bins: Ints, shade: Floats) -> Floats:
    sums = np.zeros((count, _HISTOGRAM + BINS**2))
    for v in range(leaves.shape[0]):
        for u in range(leaves.shape[1]):
            leaf = leaves[v, u]
            if leaf >= 0 and points[v, u, 2] > 0:
                sums[leaf, 0] += 1
                for i in range(3):
                    sums[leaf, _POINT + i] += points[v, u, i]
                    for j in range(3):
                        sums[leaf, _PRODUCTS + 3 * i + j] += f64(points[v, u, i]) * points[v, u, j]
                sums[leaf, _SHADE] += shade[v, u]
                sums[leaf, _SHADE_SQUARE] += shade[v, u] ** 2
                sums[leaf, _HISTOGRAM + bins[v, u]] += 1
    return sums
