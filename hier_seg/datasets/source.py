"""One way to open every kind of input."""

from collections.abc import Iterator
from pathlib import Path
from typing import Protocol

from hier_seg.datasets.calibration import read_calibration
from hier_seg.datasets.clouds import read_pcd
from hier_seg.datasets.folder import FrameFolder
from hier_seg.datasets.image_pair import read_pair
from hier_seg.datasets.images import IMAGE_SUFFIXES
from hier_seg.datasets.topics import Topics
from hier_seg.errors import InputError
from hier_seg.frame import Frame

_BAG_SUFFIXES = (".bag", ".mcap", ".db3")


class Frames(Protocol):
    """Frames that can be read any number of times. An iterator can go on after one frame's `InputError`."""

    def __len__(self) -> int: ...

    def __iter__(self) -> Iterator[Frame]: ...


def attempts(frames: Frames) -> Iterator[Frame | InputError]:
    """Each frame, or why it cannot be used, for readers that carry on regardless."""
    iterator = iter(frames)
    while True:
        try:
            yield next(iterator)
        except StopIteration:
            return
        except InputError as error:
            yield error


def open_frames(
    path: Path,
    *,
    depth: Path | None = None,
    camera: Path | None = None,
    topics: Topics | None = None,
    fixed_frame: str | None = None,
) -> Frames:
    """Open a frame folder, a colour image with its `depth`, an organised PCD cloud, or a bag.

    `camera` replaces the input's calibration. `topics` and `fixed_frame` settle what a bag leaves open.
    """
    if not path.exists():
        raise InputError(f"{path} does not exist")
    intrinsics = read_calibration(camera) if camera else None
    suffix = path.suffix.lower() if path.is_file() else ""
    if suffix in IMAGE_SUFFIXES:
        return [read_pair(path, depth, intrinsics)]
    if depth:
        raise InputError(f"{path} is not a colour image, so it takes no depth image: leave out {depth}")
    if suffix == ".pcd":
        return [read_pcd(path)]
    if (path / "rgb").is_dir():
        return FrameFolder(path, intrinsics)
    if suffix in _BAG_SUFFIXES or (path / "metadata.yaml").is_file():
        from hier_seg.datasets.bag import Bag  # rosbags takes a while to load.

        return Bag(path, topics, intrinsics, fixed_frame)
    if bags := sorted(str(file) for file in path.glob("*") if file.suffix in _BAG_SUFFIXES):
        raise InputError(
            f"{path} has no metadata.yaml: run `ros2 bag reindex` on it, or name a file such as {bags[0]}"
        )
    raise InputError(
        f"{path} is not a frame folder (rgb/, depth/ and camera.yaml), a colour image, a .pcd cloud "
        "or a bag (.bag, .mcap, .db3, or a folder with metadata.yaml)"
    )
