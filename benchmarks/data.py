"""The frames that are timed: real ones from DATA, or rendered ones in their place."""

import json
import tempfile
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import cycle, islice
from pathlib import Path

import numpy as np

from hier_seg.datasets.folder import FrameFolder, write_frame
from hier_seg.datasets.truth import class_names
from hier_seg.hierarchy_file import load_hierarchy
from hier_seg.report.results import write_labels
from hier_seg.sim.floor import Floor
from hier_seg.sim.render import Renderer
from hier_seg.sim.rooms import kitchen
from hier_seg.sim.views import optical_pose, training_views, view_of

OBJECTS, ROOMS, TRAINING, TABLE, WALK = "osd/val", "nyu/val", "nyu/train", "table", "walk"
USUAL, SMALL, LARGE = (640, 480), (320, 240), (1920, 1080)
SEED = 1000
"""Nothing was trained or tuned on seeds from here on."""
_MOST_DISTINCT = 100
"""A longer folder repeats this many frames, which no cache holds."""


def named(size):
    return "{}x{}".format(*size)


def pixel_ratio(size):
    """How many times as long a size may take as the usual one. A smaller one has no goal."""
    return None if size < USUAL else size[0] * size[1] / (USUAL[0] * USUAL[1])


@dataclass(frozen=True)
class Data:
    root: Path | None
    scratch: Path
    quick: bool

    @property
    def description(self):
        source = f"Real frames from {self.root}" if self.root else "RENDERED frames, for want of DATA"
        return source + ("; a quick run, too short to rely on." if self.quick else ".")

    def name(self, kind):
        return kind if self.root else "rendered walk" if kind == WALK else "rendered views"

    def count(self, usual):
        return min(max(usual // 10, 2), usual) if self.quick else usual

    def folder(self, kind):
        return FrameFolder(self.root / kind if self.root else self._walk if kind == WALK else self._views)

    def frames(self, kind, count, size=USUAL):
        """At most `count` distinct frames, spread over a set."""
        folder = self.folder(kind)
        return [folder[name].resized(*size) for name in _spread(folder.names, self.count(count))]

    def still_camera(self, count):
        """One view at 30 Hz, each time with new noise, as a sensor gives it."""
        frame, rng = self.folder(WALK)[0], np.random.default_rng(0)
        return [
            replace(
                frame,
                color=rng.normal(frame.color, 2).clip(0, 255).astype(np.uint8),
                depth=rng.normal(frame.depth, 0.001 * frame.depth**2).astype(np.float32),
                stamp=index / 30,
            )
            for index in range(self.count(count))
        ]

    def new_folder(self):
        return Path(tempfile.mkdtemp(dir=self.scratch))

    def copy(self, kind, count, size=USUAL, labelled=False):
        """A folder of `count` unrelated frames."""
        source, path = self.folder(kind), self.new_folder()
        for index, name in enumerate(_spread(source.names, min(count, _MOST_DISTINCT))):
            frame = replace(source[name].resized(*size), name=f"{index:06d}", pose=None)
            write_frame(path, frame, {"label": source.label(name)} if labelled else None)
        if labelled:
            names = [{"id": number, "name": name} for number, name in class_names(source.path).items()]
            (path / "labels.json").write_text(json.dumps(names))
        return self._cycled(path, count)

    def tenfold(self, kind, count, size=USUAL, labelled=False):
        """Two folders: one of a tenth of `count` frames, and one of all, which begins alike."""
        many = self.copy(kind, self.count(count), size, labelled)
        return self._cycled(many, max(self.count(count) // 10, 1)), many

    def _cycled(self, source, count):
        path = self.new_folder()
        for entry in source.iterdir():
            if entry.is_file():
                (path / entry.name).symlink_to(entry)
                continue
            (path / entry.name).mkdir()
            for index, file in enumerate(islice(cycle(sorted(entry.iterdir())), count)):
                (path / entry.name / f"{index:06d}{file.suffix}").symlink_to(file)
        return path

    @cached_property
    def _views(self):
        path, hierarchy = self.new_folder(), load_hierarchy()
        for seed in range(SEED, SEED + (1 if self.quick else 3)):
            for frame, truth in training_views(seed):
                write_frame(path, frame, {"label": truth.labels(hierarchy)})
        write_labels(path, hierarchy)
        return path

    @cached_property
    def _walk(self):
        """The head turns from a kitchen's table to its fridge."""
        path, scene, rng = self.new_folder(), kitchen(SEED), np.random.default_rng(SEED)
        table, fridge = (scene.bodies[scene.find(label)[0]] for label in ("table", "fridge"))
        renderer, eye = Renderer(scene), view_of(table, Floor(scene.bodies), rng, (1.7, 2.2))[:3, 3]
        for index, target in enumerate(np.linspace(table.centre(), fridge.centre(), self.count(25))):
            write_frame(path, renderer.render(optical_pose(eye, target), rng, f"{index:06d}")[0])
        return path


def _spread(names, count):
    return [names[int(index)] for index in np.linspace(0, len(names) - 1, min(count, len(names)))]
