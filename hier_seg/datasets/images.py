"""Colour and depth pixels out of image files, whether on disk or inside a message."""

from io import BytesIO
from pathlib import Path
from typing import Any

import cv2
import numpy as np
import PIL.Image
from numpy.typing import NDArray

from hier_seg.arrays import Floats, Image
from hier_seg.datasets.naming import naming
from hier_seg.errors import InputError
from hier_seg.frame import check_size

IMAGE_SUFFIXES = (".png", ".jpg", ".jpeg", ".tif", ".tiff", ".bmp", ".webp", ".pgm", ".ppm")
_FORMATS = ("PNG", "JPEG", "TIFF", "BMP", "WEBP", "PPM")
_JPEG_QUALITY = 92
_SATURATED_MM = 65535
_FARTHEST_M = _SATURATED_MM / 1000


def decode(file: Path | bytes) -> PIL.Image.Image:
    """Decode a whole image file. Its size is checked from the header, before any pixel is allocated."""
    content = file.read_bytes() if isinstance(file, Path) else file
    with naming(file if isinstance(file, Path) else None):
        try:
            image = PIL.Image.open(BytesIO(content), formats=_FORMATS)
            check_size(*image.size)
            image.load()
        except PIL.Image.DecompressionBombError as error:
            raise InputError("the image is far outside the limit of 4096x3072: scale it down") from error
        except (OSError, SyntaxError, ValueError) as error:
            raise InputError("the image is truncated or corrupt: copy or record it again") from error
    return image


def read_color(file: Path | bytes) -> Image:
    """The RGB pixels of an image file in any colour mode."""
    image = decode(file)
    if image.mode.startswith("I"):  # 16-bit grey, which Pillow would clip rather than scale.
        image = PIL.Image.fromarray((np.asarray(image) >> 8).astype(np.uint8))
    return np.array(image if image.mode == "RGB" else image.convert("RGB"))


def read_depth(file: Path) -> Floats:
    """The metres in a depth file, which holds 16-bit millimetres or float metres."""
    image = decode(file)
    if not image.mode.startswith(("I", "F")):
        raise InputError(
            f"{file} is an 8-bit picture, which cannot hold depth: "
            "save depth as a 16-bit PNG in millimetres, or a float TIFF in metres"
        )
    with naming(file):
        return to_metres(np.asarray(image))


def to_metres(raw: NDArray[Any]) -> Floats:
    """Integer millimetres or float metres as float32 metres, with 0 for every spelling of "no data"."""
    if raw.dtype.kind == "f":
        valid = (raw > 0) & (raw < _FARTHEST_M)
        if not valid.any() and ((raw >= _FARTHEST_M) & (raw < _SATURATED_MM)).any():
            raise InputError("all depth is beyond 65 m: floats must be metres, and millimetres 16-bit")
        return np.where(valid, raw, 0).astype(np.float32, copy=False)
    metres = np.divide(raw, np.float32(1000), dtype=np.float32)
    metres[raw >= _SATURATED_MM] = 0
    return metres


def to_millimetres(depth: Floats) -> NDArray[np.uint16]:
    """Depth as cameras send it and frame folders store it."""
    return np.rint(np.where(depth < _FARTHEST_M, depth, 0) * 1000).astype(np.uint16)


def write_image(file: Path, pixels: NDArray[Any]) -> None:
    """Save RGB pixels, or one channel in 16 bits, in the format that the suffix names."""
    if file.suffix.lower() not in IMAGE_SUFFIXES:
        raise InputError(f"{file} names no image format: end it in .png or .jpg")
    stored = cv2.cvtColor(pixels, cv2.COLOR_RGB2BGR) if pixels.ndim == 3 else pixels.astype(np.uint16)
    quality = [cv2.IMWRITE_JPEG_QUALITY, _JPEG_QUALITY] if file.suffix.lower() in (".jpg", ".jpeg") else []
    file.write_bytes(cv2.imencode(file.suffix, stored, quality)[1].data)  # Twice as fast as Pillow.
