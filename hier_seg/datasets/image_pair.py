"""One colour image, with or without its depth image."""

from dataclasses import replace
from pathlib import Path

from hier_seg.datasets.alignment import aligned_frame, nominal_camera
from hier_seg.datasets.calibration import CALIBRATION_FILE, read_calibration
from hier_seg.datasets.folder import images_by_name
from hier_seg.datasets.images import read_color, read_depth
from hier_seg.datasets.naming import naming
from hier_seg.errors import InputError
from hier_seg.frame import Frame, Intrinsics


def read_pair(color_file: Path, depth_file: Path | None = None, camera: Intrinsics | None = None) -> Frame:
    """The frame of an image pair. An image in a frame folder's rgb/ finds its own depth and calibration."""
    folder = color_file.absolute().parent
    if folder.name == "rgb":
        folder = folder.parent
        depth_file = depth_file or images_by_name(folder / "depth").get(color_file.stem)
    color = read_color(color_file)
    depth = read_depth(depth_file) if depth_file else None
    with naming(color_file):
        if camera is None and depth is None:
            camera = nominal_camera(color.shape[1], color.shape[0])
        if camera is None and not (folder / CALIBRATION_FILE).is_file():
            raise InputError(
                f"depth needs a calibration: name one with --camera, or add {folder / CALIBRATION_FILE}"
            )
        frame = aligned_frame(color, depth, camera or read_calibration(folder / CALIBRATION_FILE))
    return replace(frame, name=color_file.stem)
