"""Pixels and numbers out of sensor messages.

Messages are read by attribute only, so those of rclpy and those of a bag take the same path.
"""

import struct
from typing import Any, TypeAlias

import cv2
import numpy as np
from numpy.typing import NDArray

from hier_seg.arrays import Floats, Image
from hier_seg.datasets.images import decode, read_color, to_metres
from hier_seg.datasets.poses import pose_matrix
from hier_seg.errors import InputError
from hier_seg.frame import check_size

Message: TypeAlias = Any

DEPTH_ENCODINGS = {"16uc1": "u2", "mono16": "u2", "32fc1": "f4"}
_LAYOUTS = {  # Channels, and OpenCV's conversion to RGB.
    "rgb": (3, None),
    "bgr": (3, cv2.COLOR_BGR2RGB),
    "rgba": (4, cv2.COLOR_RGBA2RGB),
    "bgra": (4, cv2.COLOR_BGRA2RGB),
    "mono": (1, cv2.COLOR_GRAY2RGB),
    "bayer_rggb": (1, cv2.COLOR_BayerRGGB2RGB),
    "bayer_bggr": (1, cv2.COLOR_BayerBGGR2RGB),
    "bayer_gbrg": (1, cv2.COLOR_BayerGBRG2RGB),
    "bayer_grbg": (1, cv2.COLOR_BayerGRBG2RGB),
}
_COLOR_ENCODINGS = {
    **{f"{name}{8 * size}": (f"u{size}", *layout) for name, layout in _LAYOUTS.items() for size in (1, 2)},
    "8uc1": ("u1", *_LAYOUTS["mono"]),
    "8uc3": ("u1", *_LAYOUTS["bgr"]),
    "8uc4": ("u1", *_LAYOUTS["bgra"]),
    **dict.fromkeys(("yuv422", "uyvy"), ("u1", 2, cv2.COLOR_YUV2RGB_UYVY)),
    **dict.fromkeys(("yuv422_yuy2", "yuyv"), ("u1", 2, cv2.COLOR_YUV2RGB_YUY2)),
    "nv12": ("u1", 1, cv2.COLOR_YUV2RGB_NV12),
    "nv21": ("u1", 1, cv2.COLOR_YUV2RGB_NV21),
}
_DEPTH_HEADER = struct.Struct("<iff")
"""What compressedDepth puts before its PNG: a format code, and the two constants of its inverse depth."""
_REAL_DEPTH = (
    "use the driver's 16UC1 or 32FC1 topic, such as depth_registered/image_raw or "
    "aligned_depth_to_color/image_raw, or the /compressedDepth topic below it"
)


def stamp_of(message: Message) -> float:
    """The header's stamp in seconds."""
    return float(message.header.stamp.sec + 1e-9 * message.header.stamp.nanosec)


def frame_id_of(message: Message) -> str:
    """The header's frame, without the leading slash of ROS 1."""
    return str(message.header.frame_id).lstrip("/")


def encoding_of(image: Message) -> str:
    """The pixel encoding of an Image, or the one that a CompressedImage was made from, in lower case."""
    return str(image.encoding if hasattr(image, "encoding") else image.format).split(";")[0].strip().lower()


def transform_parts(transform: Message) -> tuple[tuple[float, ...], tuple[float, ...]]:
    """The translation and the quaternion of a geometry_msgs/Transform."""
    t, q = transform.translation, transform.rotation
    return (t.x, t.y, t.z), (q.x, q.y, q.z, q.w)


def transform_matrix(transform: Message) -> Floats:
    """A geometry_msgs/Transform as a 4x4 matrix."""
    return pose_matrix(*transform_parts(transform))


def decode_color(image: Message) -> Image:
    """The RGB pixels of an Image or a CompressedImage."""
    if hasattr(image, "format"):
        return _decompress_color(image)
    encoding = encoding_of(image)
    if encoding not in _COLOR_ENCODINGS:
        raise InputError(
            f"{image.encoding[:32]!r} is not a colour encoding: use a topic in RGB, BGR, grey, YUV or Bayer"
        )
    kind, channels, conversion = _COLOR_ENCODINGS[encoding]
    planar = encoding.startswith("nv")
    if (planar or channels == 2) and (image.width % 2 or (planar and image.height % 2)):
        raise InputError(f"a {encoding} image cannot be {image.width}x{image.height}: check its publisher")
    pixels = _pixels(image, kind, channels, rows=image.height * 3 // 2 if planar else image.height)
    if pixels.itemsize == 2:
        pixels = (pixels >> 8).astype(np.uint8)
    return pixels.copy() if conversion is None else np.asarray(cv2.cvtColor(pixels, conversion))


def decode_depth(image: Message) -> Floats:
    """The metres in an Image or a CompressedImage, with 0 where nothing was measured."""
    if hasattr(image, "format"):
        return _decompress_depth(image)
    kind = DEPTH_ENCODINGS.get(encoding_of(image))
    if kind is None:
        raise InputError(f"the encoding {image.encoding[:32]!r} does not hold depth: {_REAL_DEPTH}")
    return to_metres(_pixels(image, kind, 1, rows=image.height)[..., 0])


def _pixels(image: Message, kind: str, channels: int, rows: int) -> NDArray[Any]:
    """A view (rows, width, channels) of the message's bytes, without the padding of its rows."""
    check_size(image.width, image.height)
    dtype = np.dtype((">" if image.is_bigendian else "<") + kind)
    pixel_bytes = channels * dtype.itemsize
    if image.step < image.width * pixel_bytes or len(image.data) < rows * image.step:
        raise InputError(
            f"{len(image.data)} bytes in rows of {image.step} cannot hold a {image.width}x{image.height} "
            f"{image.encoding} image: it is truncated, or its publisher sets the wrong step or encoding"
        )
    shape, strides = (rows, image.width, channels), (image.step, pixel_bytes, dtype.itemsize)
    return np.ndarray(shape, dtype, buffer=image.data, strides=strides)


def _decompress_color(image: Message) -> Image:
    color = read_color(bytes(image.data))
    encoding = encoding_of(image)
    _, _, conversion = _COLOR_ENCODINGS.get(encoding, (None, None, None))
    if encoding.startswith("bayer") and conversion and "compressed bgr" not in image.format:
        return np.asarray(cv2.cvtColor(color[..., 0], conversion), np.uint8)
    # OpenCV's encoders expect BGR, so a publisher that says it handed them RGB has swapped red and blue.
    return color[..., ::-1].copy() if "compressed rgb" in image.format else color


def _decompress_depth(image: Message) -> Floats:
    if "rvl" in image.format:
        raise InputError("RVL depth is not supported: set the publisher's compressedDepth.format to png")
    data = bytes(image.data)
    has_header = "compressedDepth" in image.format and not data.startswith(b"\x89PNG")
    picture = decode(data[_DEPTH_HEADER.size :] if has_header else data)
    if not picture.mode.startswith(("I", "F")):
        raise InputError(f"an 8-bit {picture.format} picture does not hold depth: {_REAL_DEPTH}")
    raw = np.asarray(picture)
    if encoding_of(image) != "32fc1" or picture.mode == "F":
        return to_metres(raw)
    if not has_header:
        raise InputError(f"float depth lost its scale when it was compressed: {_REAL_DEPTH}")
    _, scale, offset = _DEPTH_HEADER.unpack_from(data)
    with np.errstate(all="ignore"):
        return to_metres(np.where(raw > 0, scale / (raw.astype(np.float32) - offset), 0))
