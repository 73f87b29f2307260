"""Camera calibrations in the YAML format of ROS's camera_calibration."""

from pathlib import Path

import numpy as np
import yaml

from hier_seg.arrays import Floats
from hier_seg.errors import InputError
from hier_seg.frame import Intrinsics

CALIBRATION_FILE = "camera.yaml"


def camera_matrix(camera: Intrinsics) -> Floats:
    """The 3x3 matrix K."""
    return np.array([[camera.fx, 0, camera.cx], [0, camera.fy, camera.cy], [0, 0, 1]], float)


def read_calibration(file: Path) -> Intrinsics:
    """The intrinsics in a calibration file."""
    try:
        entries = yaml.safe_load(file.read_bytes())
        fx, _, cx, _, fy, cy, _, _, _ = map(float, entries["camera_matrix"]["data"])
        return Intrinsics(int(entries["image_width"]), int(entries["image_height"]), fx, fy, cx, cy)
    except InputError as error:
        raise InputError(f"{file}: {error}") from error
    except yaml.YAMLError as error:
        raise InputError(f"{file} is not valid YAML: {' '.join(str(error).split())}") from error
    except (KeyError, TypeError, ValueError) as error:
        raise InputError(
            f"{file} is not a ROS camera calibration: it needs image_width, image_height "
            "and a camera_matrix with nine numbers under data"
        ) from error


def write_calibration(file: Path, camera: Intrinsics) -> None:
    """Save an undistorted camera."""
    k = camera_matrix(camera)
    entries = {
        "image_width": camera.width,
        "image_height": camera.height,
        "camera_name": "camera",
        "camera_matrix": {"rows": 3, "cols": 3, "data": k.ravel().tolist()},
        "distortion_model": "plumb_bob",
        "distortion_coefficients": {"rows": 1, "cols": 5, "data": [0, 0, 0, 0, 0]},
        "rectification_matrix": {"rows": 3, "cols": 3, "data": [1, 0, 0, 0, 1, 0, 0, 0, 1]},
        "projection_matrix": {"rows": 3, "cols": 4, "data": (k @ np.eye(3, 4)).ravel().tolist()},
    }
    file.write_text(yaml.safe_dump(entries, default_flow_style=None, sort_keys=False))
