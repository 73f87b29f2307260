"""Fitting heads with scikit-learn. A target row holds each class's share of the sample, Wu's w*."""

from collections.abc import Callable, Iterable, Sequence

import numpy as np
from sklearn.linear_model import Ridge
from sklearn.neural_network import MLPClassifier

from hier_seg.arrays import Floats, Ints
from hier_seg.labeling.head import Head

BATCH = 512
_CHUNK = 32 * BATCH
_STATISTICS_ROWS = 50_000
_RIDGE_ROWS = 100_000


def fit_ridge(features: Floats, shares: Floats, classes: Sequence[str], *, penalty: float = 100.0) -> Head:
    """Section IV-A: ridge regression from features to class shares."""
    rows = np.random.default_rng(0).permutation(len(features))[:_RIDGE_ROWS]
    mean, scale = _statistics(features)
    ridge = Ridge(alpha=penalty).fit((features[rows] - mean) / scale, shares[rows].astype(np.float32))
    return _folded(classes, [ridge.coef_.T], [ridge.intercept_], mean, scale, softmax=False)


def fit_mlp(
    features: Floats,
    shares: Floats,
    classes: Sequence[str],
    *,
    hidden: int = 512,
    draws: int = 2_000_000,
    balance: float = 0.5,
    dropout: float = 0.3,
    progress: Callable[[range], Iterable[int]] = iter,
) -> Head:
    """Fit one hidden layer to `draws` seeded samples.

    Each draw is a row and one class of it, so the loss is the cross-entropy with the shares. A class is
    drawn in proportion to its frequency to the power of `1 - balance`. `dropout` hides that share of the
    inputs. The weights are averaged over the later half of the run, which does the work of a falling rate.
    """
    rng = np.random.default_rng(0)
    mean, scale = _statistics(features)
    rows, targets = _draw(shares, draws, balance, rng)
    network = MLPClassifier((hidden,), alpha=1e-2, learning_rate_init=1e-3, shuffle=False, random_state=0)
    # A spare class keeps scikit-learn on softmax when there are only two.
    outputs = np.arange(len(classes) + 1)
    keep = (rng.random((_CHUNK + BATCH, features.shape[1]), np.float32) >= dropout) / np.float32(1 - dropout)
    keep /= scale
    total: list[Floats] = []
    averaged = 0
    for start in progress(range(0, draws, _CHUNK)):
        inputs = features[rows[start : start + _CHUNK]].astype(np.float32)
        inputs -= mean
        inputs *= keep[rng.integers(BATCH) :][: len(inputs)]
        network.batch_size = min(BATCH, len(inputs))
        network.partial_fit(inputs, targets[start : start + _CHUNK], classes=outputs)
        if start + _CHUNK > draws // 2:
            current = [*network.coefs_, *network.intercepts_]
            total = [a + b for a, b in zip(total or [np.zeros(1)] * 4, current, strict=True)]
            averaged += 1
    w0, w1, b0, b1 = (array / averaged for array in total)
    return _folded(classes, [w0, w1[:, :-1]], [b0, b1[:-1]], mean, scale, softmax=True)


def _draw(shares: Floats, draws: int, balance: float, rng: np.random.Generator) -> tuple[Ints, Ints]:
    rows, targets = np.nonzero(shares)
    mass = shares[rows, targets].astype(np.float64)
    mass /= np.bincount(targets, mass)[targets] ** balance
    chosen = rng.choice(len(rows), draws, p=mass / mass.sum())
    return rows[chosen], targets[chosen]


def _statistics(features: Floats) -> tuple[Floats, Floats]:
    sample = features[:: len(features) // _STATISTICS_ROWS + 1].astype(np.float32)
    spread = sample.std(axis=0)
    return sample.mean(axis=0), np.where(spread > 1e-3, spread, 1).astype(np.float32)


def _folded(
    classes: Sequence[str],
    weights: list[Floats],
    biases: list[Floats],
    mean: Floats,
    scale: Floats,
    *,
    softmax: bool,
) -> Head:
    """Fold the standardisation into the first layer, so that the head takes raw features."""
    weights[0] = weights[0] / scale[:, None]
    biases[0] = biases[0] - mean @ weights[0]
    return Head(
        tuple(classes),
        tuple(weight.astype(np.float32) for weight in weights),
        tuple(bias.astype(np.float32) for bias in biases),
        softmax,
    )
