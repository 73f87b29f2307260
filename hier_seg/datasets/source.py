"""One way to open every kind of input."""

from collections.abc import Iterator
from pathlib import Path
from typing import Protocol

from hier_seg.datasets.calibration import read_calibration
from hier_seg.datasets.folder import FrameFolder
from hier_seg.datasets.topics import Topics
from hier_seg.frame import Frame


class Frames(Protocol):
    """Frames that can be counted, and read any number of times."""

    def __len__(self) -> int: ...

    def __iter__(self) -> Iterator[Frame]: ...


def open_frames(
    path: Path,
    *,
    depth: Path | None = None,
    camera: Path | None = None,
    topics: Topics | None = None,
    fixed_frame: str | None = None,
) -> Frames:
    """Open a frame folder."""
    return FrameFolder(path, read_calibration(camera) if camera else None)
