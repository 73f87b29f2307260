"""Frame folders: `rgb/`, `depth/` and `camera.yaml`, with optional ground truth. See docs/inputs.md."""

from __future__ import annotations

import json
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, replace
from functools import cached_property
from pathlib import Path

import numpy as np

from hier_seg.arrays import Floats, Ints
from hier_seg.datasets.alignment import aligned_frame
from hier_seg.datasets.calibration import CALIBRATION_FILE, read_calibration, write_calibration
from hier_seg.datasets.images import (
    IMAGE_SUFFIXES,
    decode,
    read_color,
    read_depth,
    to_millimetres,
    write_image,
)
from hier_seg.datasets.naming import naming
from hier_seg.datasets.poses import pose_matrix, pose_parts
from hier_seg.errors import InputError
from hier_seg.frame import Frame, Intrinsics

SECONDS_PER_VIEW = 1.0
"""poses.txt has no times. Views a second apart share a memory but are never smoothed together."""


@dataclass(frozen=True)
class Box:
    """One entry of boxes.json."""

    label: str
    box: tuple[int, int, int, int]
    """Left, top, right and bottom."""
    instance: int = 0
    """Its id in `instance/`, if the entry gives one."""


class FrameFolder:
    """The frames of a folder in name order, each read when it is asked for."""

    def __init__(self, path: Path, camera: Intrinsics | None = None) -> None:
        self.path = path
        self._colors = images_by_name(path / "rgb")
        self._depths = images_by_name(path / "depth")
        if not self._colors:
            raise InputError(
                f"{path} has no images in rgb/: a frame folder holds rgb/, depth/ and camera.yaml"
            )
        if camera is None and not (path / CALIBRATION_FILE).is_file():
            raise InputError(f"{path} has no {CALIBRATION_FILE}: add it, or name a calibration with --camera")
        self.names = tuple(self._colors)
        self.intrinsics = camera or read_calibration(path / CALIBRATION_FILE)
        self.poses = _read_poses(path / "poses.txt")
        for name in self.names:
            if self._depths and name not in self._depths:
                raise InputError(
                    f"{self._colors[name]} has no depth image: add depth/{name}.png, or remove it"
                )
            if self.poses and name not in self.poses:
                raise InputError(f"{path / 'poses.txt'} has no line for the frame {name}: add one")

    def __len__(self) -> int:
        return len(self.names)

    def __iter__(self) -> Iterator[Frame]:
        return map(self.__getitem__, range(len(self)))

    def __getitem__(self, key: int | str) -> Frame:
        """A frame, by position or by name."""
        name = key if isinstance(key, str) else self.names[key]
        color = read_color(self._colors[name])
        depth = read_depth(self._depths[name]) if self._depths else None
        with naming(self._colors[name]):
            frame = aligned_frame(color, depth, self.intrinsics)
        stamp = self.names.index(name) * SECONDS_PER_VIEW if self.poses else None
        return replace(frame, name=name, stamp=stamp, pose=self.poses.get(name))

    def label(self, name: str, kind: str = "label") -> Ints:
        """A frame's image of true ids, from the subfolder `kind`."""
        file = self.path / kind / f"{name}.png"
        if not file.is_file():
            raise InputError(f"{file} is missing: every frame needs its ground truth in {kind}/")
        ids = np.array(decode(file))
        if ids.ndim != 2:
            raise InputError(f"{file} is a colour picture: save ground truth as one channel of ids")
        return ids

    @cached_property
    def boxes(self) -> dict[str, tuple[Box, ...]]:
        """The true boxes by frame name; empty where the folder has no boxes.json."""
        file = self.path / "boxes.json"
        if not file.is_file():
            return {}
        try:
            entries = json.loads(file.read_bytes())
            return {name: tuple(_box(**box) for box in boxes) for name, boxes in entries.items()}
        except (ValueError, TypeError, AttributeError) as error:
            raise InputError(
                f'{file} is not of the form {{"NAME": [{{"label": "mug", "box": [l, t, r, b]}}]}}: {error}'
            ) from error


def write_frame(folder: Path, frame: Frame, truth: Mapping[str, Ints] | None = None) -> None:
    """Add a named frame to a frame folder, with its id images by subfolder, such as `{"label": ids}`."""
    images: dict[str, Ints] = {f"rgb/{frame.name}.jpg": frame.color}
    images[f"depth/{frame.name}.png"] = to_millimetres(frame.depth)
    images |= {f"{kind}/{frame.name}.png": ids for kind, ids in (truth or {}).items()}
    for file, pixels in images.items():
        (folder / file).parent.mkdir(parents=True, exist_ok=True)
        write_image(folder / file, pixels)
    write_calibration(folder / CALIBRATION_FILE, frame.intrinsics)
    if frame.pose is not None:
        with (folder / "poses.txt").open("a", encoding="utf-8") as poses:
            poses.write(" ".join([frame.name, *map(str, np.concatenate(pose_parts(frame.pose)))]) + "\n")


def images_by_name(folder: Path) -> dict[str, Path]:
    """The images in a folder by file stem, in name order, without hidden files."""
    images: dict[str, Path] = {}
    for file in sorted(folder.glob("[!.]*")):
        if file.suffix.lower() in IMAGE_SUFFIXES and images.setdefault(file.stem, file) != file:
            raise InputError(f"{images[file.stem]} and {file.name} are the same frame: remove one")
    return images


def _box(label: str, box: list[float], instance: int = 0, **_: object) -> Box:
    left, top, right, bottom = map(round, box)
    return Box(label, (left, top, right, bottom), int(instance))


def _read_poses(file: Path) -> dict[str, Floats]:
    poses = {}
    lines = file.read_text(encoding="utf-8-sig", errors="replace").splitlines() if file.is_file() else []
    for number, line in enumerate(lines, start=1):
        if not line.strip() or line.lstrip().startswith("#"):
            continue
        try:
            name, *values = line.strip().rsplit(maxsplit=7)
            x, y, z, qx, qy, qz, qw = map(float, values)
            poses[name] = pose_matrix((x, y, z), (qx, qy, qz, qw))
        except (ValueError, InputError) as error:
            raise InputError(
                f"{file}, line {number}: expected `name tx ty tz qx qy qz qw` with a unit quaternion"
            ) from error
    return poses
