"""Fit hier_seg/data/affinity.npz, the judge of segmentation's edge weights. About six minutes on one core.

    python tools/train_affinity.py ../shared/data

The judge is asked about regions that its own answers made. So a first judge learns from merges that follow
the truth, and the final one also from the merges of the first.
"""

import itertools
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from pathlib import Path

import click
import numpy as np
from sklearn.neural_network import MLPClassifier
from tqdm import tqdm

from hier_seg.arrays import Bools, Floats, Ints
from hier_seg.datasets.folder import FrameFolder
from hier_seg.evaluation.segmentation import true_objects
from hier_seg.frame import Frame, resample_ids
from hier_seg.segmentation.affinity import SHIPPED, Affinity
from hier_seg.segmentation.borders import COPLANAR, LENGTH, TOUCHING, Borders
from hier_seg.segmentation.cues import pair_cues
from hier_seg.segmentation.regions import Regions
from hier_seg.segmentation.segmenter import Segmenter
from hier_seg.sim.clutter import clutter
from hier_seg.sim.views import training_views

CLUTTER_SEEDS, ROOM_SEEDS = range(850), range(16)
NYU_STRIDE = 3
COMPOSITES = 600
HIDDEN = (96, 48)
BATCH, CHUNK = 512, 65_536
WORTH_KEEPING = 100
"""Pixels. Pairs with a smaller region abound and matter little, so only some of them are kept."""


@dataclass(frozen=True, eq=False)
class Scene:
    frame: Frame
    ids: Ints
    """-1 where the truth is not known."""
    classes: bool = False
    """The ids are classes, so two regions of one id are one object only if they plainly join."""
    share: float = 1.0
    """Of its pairs, how many to keep."""


class Recorder:
    """A judge for one scene that notes each question and its true answer, and lets `judge` reply."""

    def __init__(self, scene: Scene, judge: Affinity | None, rng: np.random.Generator) -> None:
        self.scene, self.judge, self.rng = scene, judge, rng
        self.notes: list[tuple[Floats, Bools]] = []

    def __call__(self, regions: Regions, borders: Borders, everywhere: Borders) -> Floats:
        cues, (a, b) = pair_cues(regions, borders, everywhere), self._owners(regions)[borders.pairs].T
        known = (a >= 0) & (b >= 0)
        if self.scene.classes:
            known &= (
                (a != b)
                | (2 * borders.sums[:, TOUCHING] > borders.sums[:, LENGTH])
                | (borders.sums[:, COPLANAR] > 0)
            )
        chance = self.scene.share * np.minimum(np.sqrt(regions.sizes[borders.pairs[:, 1]] / WORTH_KEEPING), 1)
        kept = known & (self.rng.random(len(a)) < chance)
        self.notes.append((cues[kept].astype(np.float16), (a == b)[kept]))
        if self.judge:
            return self.judge.predict(cues)
        return np.where(known & (a == b), self.rng.uniform(0, 7, len(a)), -5.0)

    def _owners(self, regions: Regions) -> Ints:
        """The most frequent id of each region."""
        facets = regions.view.facets.ids
        truth = resample_ids(self.scene.ids, *facets.shape[::-1])[facets >= 0][::2] + 1
        count = int(truth.max()) + 1
        votes = np.bincount(
            regions.of_facet[facets[facets >= 0][::2]] * count + truth, minlength=len(regions) * count
        )
        return np.asarray(votes.reshape(-1, count).argmax(axis=1) - 1)


def mirrored(scene: Scene, rng: np.random.Generator) -> Scene:
    """The scene in a mirror, in other colours, and a little smaller or larger."""
    color = np.ascontiguousarray(scene.frame.color[:, ::-1, rng.permutation(3)])
    depth = scene.frame.depth[:, ::-1] * np.float32(rng.uniform(0.85, 1.15))
    if rng.random() < 0.15:  # As in the dark.
        color //= 16
    return replace(scene, frame=replace(scene.frame, color=color, depth=depth), ids=scene.ids[:, ::-1].copy())


def table_plane(scene: Scene) -> Floats:
    """The table's inverse depth as a linear function of row, column and 1."""
    v, u = np.argwhere((scene.ids == 0)[::8, ::8] & (scene.frame.depth[::8, ::8] > 0)).T * 8
    return np.linalg.lstsq(
        np.stack([v, u, np.ones_like(u)], axis=1), 1 / scene.frame.depth[v, u], rcond=None
    )[0]


def composite(real: Sequence[Scene], rng: np.random.Generator) -> Scene:
    """Clutter with real noise: the objects of several frames, slid over the table of one."""
    base = real[rng.integers(len(real))]
    color, depth, ids, plane = (
        base.frame.color.copy(),
        base.frame.depth.copy(),
        base.ids.copy(),
        table_plane(base),
    )
    for _ in range(rng.integers(4, 16)):
        other = real[rng.integers(len(real))]
        v, u = np.nonzero(other.ids > 0)
        r, s = v + rng.integers(-110, 70), u + rng.integers(-170, 170)
        if min(r.min(), s.min()) < 0 or r.max() >= ids.shape[0] or s.max() >= ids.shape[1]:
            continue
        (a, b, c), (d, e, f) = table_plane(other), plane
        z = 1 / (1 / other.frame.depth[v, u] - (a * v + b * u + c) + (d * r + e * s + f))
        clash = (ids[r, s] > 0) & (np.abs(depth[r, s] - z) < 0.02)
        if clash.sum() < 50:
            shown = (ids[r, s] <= 0) | (z < depth[r, s])
            at, source = (r[shown], s[shown]), (v[shown], u[shown])
            color[at], depth[at], ids[at] = other.frame.color[source], z[shown], other.ids[source] + ids.max()
    return Scene(replace(base.frame, color=color, depth=depth), ids)


def in_steps(scene: Scene) -> Scene:
    """The scene with its depth rounded as coarsely as NYU's."""
    return replace(scene, frame=replace(scene.frame, depth=np.round(scene.frame.depth * 50) / 50))


def scenes(data: Path, stride: int = 1) -> Iterator[Scene]:
    """All that is trained on, or one in `stride` of each kind."""
    osd, nyu, rng = FrameFolder(data / "osd/train"), FrameFolder(data / "nyu/train"), np.random.default_rng(0)
    real = [Scene(osd[name], true_objects(osd.label(name)).astype(np.int16)) for name in osd.names[::stride]]
    real += [mirrored(scene, rng) for scene in real for _ in range(3)]
    yield from real
    yield from (composite(real, rng) for _ in range(COMPOSITES // stride))
    for name in nyu.names[:: NYU_STRIDE * stride]:
        yield Scene(nyu[name], nyu.label(name, "fine").astype(np.int16) - 1, classes=True, share=0.5)
    for seed in ROOM_SEEDS[::stride]:
        for frame, truth in training_views(seed):
            scene = Scene(frame, truth.instances().astype(np.int16))
            yield from (scene, in_steps(mirrored(scene, rng)))
    for seed, variant in itertools.product(CLUTTER_SEEDS[::stride], range(2)):
        scene = Scene(*clutter(seed, variant))
        yield from (scene, in_steps(mirrored(scene, rng)) if rng.random() < 0.1 else mirrored(scene, rng))


def collect(labelled: Iterable[Scene], judge: Affinity | None) -> list[tuple[Floats, Bools]]:
    rng, notes = np.random.default_rng(0), []
    for scene in tqdm(labelled, "segment", unit="frame", disable=None):
        recorder = Recorder(scene, judge, rng)
        Segmenter(recorder).segment(scene.frame)
        notes += recorder.notes
    return notes


def fit(notes: list[tuple[Floats, Bools]], draws: int) -> Affinity:
    """Adam on random draws. Averaging the weights of the later half does the work of a falling rate."""
    cues, same = map(np.concatenate, zip(*notes, strict=True))
    rng, sample = np.random.default_rng(0), cues[::10].astype(np.float32)
    mean, scale = sample.mean(axis=0), sample.std(axis=0) + np.float32(1e-3)
    network = MLPClassifier(
        HIDDEN, alpha=0.02, batch_size=BATCH, learning_rate_init=3e-3, shuffle=False, random_state=0
    )
    history = []
    for _ in tqdm(range(draws // CHUNK), "fit", disable=None):
        rows = rng.integers(len(cues), size=CHUNK)
        network.partial_fit((cues[rows] - mean) / scale, same[rows], classes=[False, True])
        history.append([np.vstack(layer) for layer in zip(network.coefs_, network.intercepts_, strict=True)])
    layers = [np.mean(layer, axis=0) for layer in zip(*history[len(history) // 2 :], strict=True)]
    layers[0][:-1] /= scale[:, None]
    layers[0][-1] -= mean @ layers[0][:-1]
    # The weights of unused units decay into subnormal numbers, which some processors multiply slowly.
    return Affinity(tuple(layer * (np.abs(layer) > 1e-9) for layer in layers))


@click.command(help=__doc__)
@click.argument("data", type=click.Path(exists=True, file_okay=False, path_type=Path))
@click.option("--out", type=click.Path(dir_okay=False, path_type=Path), default=SHIPPED)
def main(data: Path, out: Path) -> None:
    notes = collect(scenes(data, 10), None)
    notes += collect(scenes(data), fit(notes, 2_000_000))
    fit(notes, 16_000_000).save(out)


if __name__ == "__main__":
    main()
