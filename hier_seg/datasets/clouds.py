"""Organised coloured clouds, as PointCloud2 messages or PCD files, back to the images they were made from."""

import re
from dataclasses import replace
from pathlib import Path
from typing import Any

import cv2
import numpy as np

from hier_seg.arrays import Floats, Image
from hier_seg.datasets.alignment import nominal_camera
from hier_seg.datasets.images import to_metres
from hier_seg.datasets.messages import Message, stamp_of
from hier_seg.datasets.naming import naming
from hier_seg.errors import InputError
from hier_seg.frame import Frame, Intrinsics, check_size

_FLOAT_FIELDS = {7: "f4", 8: "f8"}
_FIT_POINTS = 2000
_FIT_TOLERANCE = 0.01
"""Radians by which the typical point may miss its pixel's ray: mild lens distortion passes."""
_PCD_HEADER_BYTES = 4096
_NO_COLOR = "the cloud needs float x, y and z fields and an rgb field: use the driver's coloured cloud"


def frame_from_cloud(cloud: Message) -> Frame:
    """The frame in a PointCloud2, at its stamp and without a pose."""
    _check_shape(cloud.width, cloud.height)
    fields = {field.name: field for field in cloud.fields}
    packed = fields.get("rgb") or fields.get("rgba")
    if packed is None or not all(axis in fields and fields[axis].datatype in _FLOAT_FIELDS for axis in "xyz"):
        raise InputError(_NO_COLOR)
    order = ">" if cloud.is_bigendian else "<"
    layout: Any = {
        axis: (order + _FLOAT_FIELDS[fields[axis].datatype], fields[axis].offset) for axis in "xyz"
    }
    try:
        if cloud.row_step < cloud.width * cloud.point_step:
            raise ValueError("rows overlap")
        point = np.dtype(layout | {"rgb": (order + "u4", packed.offset)})
        strides = (cloud.row_step, cloud.point_step)
        points: Any = np.ndarray((cloud.height, cloud.width), point, buffer=cloud.data, strides=strides)
    except (TypeError, ValueError) as error:
        raise InputError(
            f"{len(cloud.data)} bytes cannot hold this {cloud.width}x{cloud.height} cloud: "
            "it is truncated, or its publisher sets the wrong steps"
        ) from error
    bgra = points["rgb"].astype("<u4")[..., None].view(np.uint8)
    color = np.asarray(cv2.cvtColor(bgra, cv2.COLOR_BGRA2RGB), np.uint8)
    return replace(_frame(color, points["x"], points["y"], points["z"]), stamp=stamp_of(cloud))


def read_pcd(file: Path) -> Frame:
    """The frame in a PCD file: ASCII, binary or compressed."""
    with file.open("rb") as stream:
        header = stream.read(_PCD_HEADER_BYTES)
    with naming(file):
        shape = re.search(rb"^WIDTH\s+(\d+)\s+HEIGHT\s+(\d+)[\s\S]*^POINTS\s+(\d+)", header, re.MULTILINE)
        if shape is None or int(shape[1]) * int(shape[2]) != int(shape[3]):
            raise InputError("the PCD header has no WIDTH and HEIGHT that fit its POINTS: save it again")
        width, height = int(shape[1]), int(shape[2])
        _check_shape(width, height)
        points, colors = _read_points(file, width * height, is_text=b"DATA ascii" in header)
        x, y, z = points.T.reshape(3, height, width)
        color = np.rint(colors * 255).astype(np.uint8).reshape(height, width, 3)
        return replace(_frame(color, x, y, z), name=file.stem)


def _read_points(file: Path, count: int, is_text: bool) -> tuple[Floats, Floats]:
    import open3d  # Large, and needed for no other input.

    with open3d.utility.VerbosityContextManager(open3d.utility.VerbosityLevel.Error):
        cloud = open3d.io.read_point_cloud(file, format="pcd")
    # Open3D pads a text file that ends early, so its lines are counted here.
    lines = len(file.read_bytes().partition(b"DATA ascii")[2].strip().splitlines()) if is_text else count
    if len(cloud.points) != count or lines < count:
        raise InputError("the cloud is truncated or corrupt: copy or save it again")
    if not cloud.has_colors():
        raise InputError(_NO_COLOR)
    return np.array(cloud.points), np.array(cloud.colors)


def _check_shape(width: int, height: int) -> None:
    if min(width, height) <= 1:
        raise InputError(
            f"the cloud is unorganised ({width}x{height}), so it holds no image: use the colour and depth "
            "images, or have the driver keep the cloud ordered (RealSense: pointcloud.ordered_pc)"
        )
    check_size(width, height)


def _frame(color: Image, x: Floats, y: Floats, z: Floats) -> Frame:
    """Recover the camera from the points, each of which lies on its pixel's ray."""
    height, width = z.shape
    depth = to_metres(z)
    measured = np.flatnonzero(depth)
    v, u = np.divmod(measured[:: max(len(measured) // _FIT_POINTS, 1)], width)
    if len(set(u)) < 2 or len(set(v)) < 2:
        if (z < 0).any():
            raise _not_optical()
        return Frame(color, np.zeros_like(depth), nominal_camera(width, height))
    with np.errstate(all="ignore"):
        (fx, cx), (fy, cy) = _fit_axis(u, x[v, u] / z[v, u]), _fit_axis(v, y[v, u] / z[v, u])
    return Frame(color, depth, Intrinsics(width, height, fx, fy, cx, cy))


def _fit_axis(pixels: Floats, slopes: Floats) -> tuple[float, float]:
    """The focal length and principal point, rounded so that every cloud of a stream gives the same."""
    if not np.isfinite(slopes).all():
        raise _not_optical()
    gain, offset = np.polyfit(pixels, slopes.astype(float), 1)
    if not (gain > 0 and np.median(np.abs(gain * pixels + offset - slopes)) < _FIT_TOLERANCE):
        raise _not_optical()
    return round(float(1 / gain), 2), round(float(-offset / gain), 2)


def _not_optical() -> InputError:
    return InputError(
        "the points are not in the camera's optical frame (z ahead, x right, y down): "
        "use the colour and depth images, or the cloud as it was before it was transformed"
    )
