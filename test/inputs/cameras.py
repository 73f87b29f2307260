"""One known scene, as each kind of camera sends it: a red card a metre away, before a slanted wall.

`GOOD` must give the frame that a clean stream gives, and `BAD` a message. The library, the command line
and the nodes are all tested on these two tables.
"""

import struct
from dataclasses import replace

import cv2
import numpy as np

from hier_seg.datasets.bag_writer import (
    CAMERA_FRAME,
    header,
    image_message,
    info_message,
    message,
    tf_message,
)
from hier_seg.datasets.calibration import camera_matrix
from hier_seg.datasets.images import to_millimetres
from hier_seg.datasets.poses import pose_matrix
from hier_seg.datasets.recording import Record
from hier_seg.frame import Frame, Intrinsics

CAMERA = Intrinsics(320, 240, 260.0, 262.0, 161.0, 118.0)
DEPTH_CAMERA = Intrinsics(320, 240, 215.0, 215.0, 157.0, 122.0)
DEPTH_OFFSET = pose_matrix((0.03, 0.004, 0.0), (0.0, 0.01, 0.005, 1.0))
CARD_CENTRE, CARD_HALF_SIZE, RED = (0.15, -0.1, 1.0), (0.2, 0.15), (200, 40, 30)
COLOR, DEPTH, INFO, DEPTH_INFO = "cam/a/image", "cam/b/image", "cam/a/camera_info", "cam/b/camera_info"


def render(camera=CAMERA, pose=None, distortion=None):
    """The scene from a camera at `pose` in the colour camera's frame."""
    pose = np.eye(4) if pose is None else pose
    rays = camera.backproject(
        *np.meshgrid(np.arange(camera.width), np.arange(camera.height)),
        1.0 + np.zeros((camera.height, camera.width)),
    )
    if distortion is not None:
        pixels = camera.project(rays).reshape(-1, 1, 2)
        rays[..., :2] = cv2.undistortPoints(pixels, camera_matrix(camera), distortion).reshape(
            rays[..., :2].shape
        )
    rays, origin = rays @ pose[:3, :3].T, pose[:3, 3]
    to_wall = (2 + 0.3 * origin[0] - origin[2]) / (rays[..., 2] - 0.3 * rays[..., 0])
    to_card = (CARD_CENTRE[2] - origin[2]) / rays[..., 2]
    on_card = (np.abs(origin + rays * to_card[..., None] - CARD_CENTRE)[..., :2] < CARD_HALF_SIZE).all(
        axis=-1
    )
    color = np.where(on_card[..., None], RED, (90, 140, 190)).astype(np.uint8)
    return Frame(color, np.where(on_card, to_card, to_wall).astype(np.float32), camera)


SCENE = render()
MILLIMETRES = to_millimetres(SCENE.depth)


def assert_is_the_scene(frame):
    """Right to a few millimetres and grey levels, except along the card's edge."""
    height, width = frame.depth.shape
    truth = render(CAMERA.resized(width, height))
    np.testing.assert_allclose(camera_matrix(frame.intrinsics), camera_matrix(truth.intrinsics), atol=0.05)
    measured = frame.depth > 0
    assert measured.mean() > 0.93
    assert np.isfinite(frame.depth).all()
    assert frame.depth.max() < 3
    assert (np.abs(frame.depth - truth.depth)[measured] < 0.004).mean() > 0.993
    assert (np.abs(frame.color.astype(int) - truth.color).max(axis=-1) <= 6).mean() > 0.96


def clean(stamp):
    return {
        INFO: info_message(CAMERA, stamp),
        COLOR: image_message(SCENE.color, "rgb8", stamp),
        DEPTH: image_message(MILLIMETRES, "16UC1", stamp),
    }


def records(camera, stamps=(10.0, 10.1)):
    return [Record(f"/{topic}", t, content) for t in stamps for topic, content in camera(t).items()]


def with_color(pixels, encoding):
    return lambda t: clean(t) | {COLOR: image_message(pixels, encoding, t)}


def with_depth(pixels, encoding):
    return lambda t: clean(t) | {DEPTH: image_message(pixels, encoding, t)}


def changed(topic, camera=clean, **fields):
    return lambda t: camera(t) | {topic: replace(camera(t)[topic], **fields)}


def without(topic, camera):
    return lambda t: {name: content for name, content in camera(t).items() if name != topic}


def compressed(topic, transport, format, data):
    def camera(t):
        content = message("sensor_msgs/CompressedImage", header(t), format, np.frombuffer(data, np.uint8))
        return without(topic, clean)(t) | {f"{topic}/{transport}": content}

    return camera


def encoded(suffix, pixels):
    return cv2.imencode(suffix, pixels)[1].tobytes()


def holed(depth, *values):
    depth = depth.copy()
    for row, value in enumerate(values):
        depth[row] = value
    return depth


def padded(t):
    color, depth = (
        np.pad(pixels, [(0, 0), (0, 7), (0, 0)][: pixels.ndim]) for pixels in (SCENE.color, MILLIMETRES)
    )
    images = {COLOR: image_message(color, "rgb8", t), DEPTH: image_message(depth, "16UC1", t)}
    return clean(t) | {topic: replace(image, width=CAMERA.width) for topic, image in images.items()}


def sized(color_size, depth_size):
    color, depth = (render(CAMERA.resized(*size)) for size in (color_size, depth_size))
    return lambda t: {
        INFO: info_message(color.intrinsics, t),
        COLOR: image_message(color.color, "rgb8", t),
        DEPTH: image_message(to_millimetres(depth.depth), "16UC1", t),
    }


def unregistered(frame_id="depth_optical_frame", offset=DEPTH_OFFSET, rendered_from=DEPTH_OFFSET):
    depth = to_millimetres(render(DEPTH_CAMERA, rendered_from).depth)
    return lambda t: {
        "tf_static": tf_message(CAMERA_FRAME, "depth_optical_frame", offset, t),
        DEPTH_INFO: info_message(DEPTH_CAMERA, t, frame_id),
        **clean(t),
        DEPTH: image_message(depth, "16UC1", t, frame_id),
    }


def distorted():
    coefficients = np.array([-0.12, 0.02, 0.001, 0.0, 0.0])
    seen = render(distortion=coefficients)
    return lambda t: {
        INFO: replace(info_message(CAMERA, t), d=coefficients),
        COLOR: image_message(seen.color, "rgb8", t),
        DEPTH: image_message(seen.depth, "32FC1", t),
    }


def packed_points(frame=SCENE, order="<"):
    """Points laid out as PCL does, with NaN where there is no depth."""
    layout = {
        "names": [*"xyz", "rgb"],
        "formats": [f"{order}f4"] * 3 + [f"{order}u4"],
        "offsets": [0, 4, 8, 16],
    }
    points = np.zeros(frame.depth.shape, np.dtype(layout | {"itemsize": 32}))
    for axis, values in zip("xyz", np.moveaxis(frame.points(), -1, 0), strict=True):
        points[axis] = holed(values, np.nan)
    points["rgb"] = frame.color.astype(np.uint32) @ np.array([1 << 16, 1 << 8, 1])
    return points


def cloud(points, names=("x", "y", "z", "rgb")):
    fields = [
        message("sensor_msgs/PointField", n, at, 7, 1) for n, at in zip(names, (0, 4, 8, 16), strict=True)
    ]
    (height, width), big_endian = points.shape, points.dtype["x"].byteorder == ">"
    layout = (height, width, fields, big_endian, 32, 32 * width, points.ravel().view(np.uint8), False)
    return lambda t: {"cam/points": message("sensor_msgs/PointCloud2", header(t), *layout)}


def mosaic(pattern):
    raw = np.zeros(SCENE.depth.shape, np.uint8)
    for index, channel in enumerate(pattern):
        cells = np.s_[index // 2 :: 2, index % 2 :: 2]
        raw[cells] = SCENE.color[cells][..., "rgb".index(channel)]
    return raw


def inverse_depth(scale=10100.0, offset=-1009.0):
    raw = holed(np.rint(scale / SCENE.depth + offset).astype(np.uint16), 0)
    return struct.pack("<iff", 0, scale, offset) + encoded(".png", raw)


BGR = SCENE.color[..., ::-1]
GREY_DEPTH = (MILLIMETRES >> 4).astype(np.uint8)
SIDEWAYS = pose_matrix((0, 0, 0), (0.5, -0.5, 0.5, 0.5))

GOOD = {
    "clean": clean,
    "mono16 depth": with_depth(holed(MILLIMETRES, 0, 65535), "mono16"),
    "float depth": with_depth(holed(SCENE.depth, 0, np.nan, np.inf, -np.inf, 65535), "32FC1"),
    "big-endian depth": with_depth(MILLIMETRES.astype(">u2"), "16UC1"),
    "bgra8": with_color(cv2.cvtColor(SCENE.color, cv2.COLOR_RGB2BGRA), "bgra8"),
    "Kinect's Bayer": with_color(mosaic("grbg"), "bayer_grbg8"),
    "padded rows": padded,
    "compressed": compressed(COLOR, "compressed", "rgb8; jpeg compressed bgr8", encoded(".jpg", BGR)),
    "compressedDepth": compressed(
        DEPTH, "compressedDepth", "16UC1; compressedDepth png", bytes(12) + encoded(".png", MILLIMETRES)
    ),
    "float compressedDepth": compressed(DEPTH, "compressedDepth", "32FC1; compressedDepth", inverse_depth()),
    "smaller depth": sized((640, 480), (320, 240)),
    "larger depth": sized((320, 240), (640, 480)),
    "unregistered": unregistered(),
    "unregistered under one frame id": unregistered(CAMERA_FRAME, rendered_from=None),
    "lens distortion": distorted(),
    "cloud": cloud(packed_points()),
    "stamps 40 ms apart": lambda t: clean(t) | {DEPTH: clean(t + 0.04)[DEPTH]},
    "CameraInfo without a header": changed(INFO, header=header(0, "")),
    "binned": lambda t: (
        clean(t) | {INFO: replace(info_message(CAMERA.resized(640, 480), t), binning_x=2, binning_y=2)}
    ),
}

# Each with a pattern for its message.
BAD = {
    "8-bit depth": (
        lambda t: without(DEPTH, clean)(t) | {"cam/depth/image": image_message(GREY_DEPTH, "mono8", t)},
        "cam/depth/image: the encoding 'mono8' does not hold depth: use .*depth_registered/image_raw",
    ),
    "JPEG depth": (
        compressed(DEPTH, "depth/compressed", "16UC1; jpeg compressed mono8", encoded(".jpg", GREY_DEPTH)),
        "8-bit JPEG picture does not hold depth: .*/compressedDepth",
    ),
    "millimetres as floats": (with_depth(SCENE.depth * 1000, "32FC1"), "floats must be metres"),
    "zero intrinsics": (changed(INFO, k=np.zeros(9)), f"{INFO}: .*zero or not finite: calibrate"),
    "NaN intrinsics": (changed(INFO, k=np.full(9, np.nan)), f"{INFO}: .*zero or not finite: calibrate"),
    "CameraInfo of another size": (
        changed(INFO, width=640, height=480),
        "320x240.*calibration is for 640x480",
    ),
    "another aspect": (
        with_depth(MILLIMETRES[:180], "16UC1"),
        "320x180.*turn on the driver's depth registration",
    ),
    "unregistered without tf": (without("tf_static", unregistered()), "not registered.*no transform between"),
    "unregistered without CameraInfo": (
        without(DEPTH_INFO, unregistered()),
        "not registered.*no calibration",
    ),
    "frames that are not both optical": (unregistered(offset=SIDEWAYS), "both must be optical frames"),
    "unorganised cloud": (cloud(packed_points().reshape(1, -1)), "cam/points: the cloud is unorganised"),
    "cloud without colour": (cloud(packed_points(), (*"xyz", "intensity")), "needs .* an rgb field"),
    "cloud in another frame": (cloud(packed_points(), (*"yzx", "rgb")), "not in the camera's optical frame"),
    "truncated image": (changed(COLOR, data=np.zeros(1000, np.uint8)), f"{COLOR}: 1000 bytes .* truncated"),
    "truncated JPEG": (
        compressed(COLOR, "compressed", "jpeg", encoded(".jpg", BGR)[:1500]),
        "truncated or corrupt",
    ),
    "enormous image": (changed(DEPTH, width=60000, height=45000), "60000x45000 is outside the limits"),
    "streams that never pair": (
        lambda t: clean(t) | {DEPTH: clean(t + 100)[DEPTH]},
        r"never pair: their stamps are (99|100)\.\d+ s apart",
    ),
}
