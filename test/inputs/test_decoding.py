"""Encodings, sizes and damage, beyond the one of each kind in cameras.py."""

from contextlib import suppress
from dataclasses import replace

import cv2
import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from hier_seg.datasets.assembly import frame_from_images
from hier_seg.datasets.bag_writer import header, image_message, info_message, message
from hier_seg.datasets.clouds import frame_from_cloud
from hier_seg.datasets.messages import decode_color, decode_depth
from hier_seg.datasets.poses import pose_matrix
from hier_seg.datasets.registration import register
from hier_seg.datasets.topics import Topics
from hier_seg.errors import InputError
from hier_seg.frame import Intrinsics

from . import cameras
from .cameras import BGR, CAMERA, COLOR, DEPTH, INFO, MILLIMETRES, SCENE, assert_is_the_scene


def assemble(messages, topics=None):
    return frame_from_images(messages[COLOR], messages[DEPTH], messages[INFO], None, topics or Topics(), None)


def compressed_image(format, data):
    return message("sensor_msgs/CompressedImage", header(0), format, np.frombuffer(data, np.uint8))


def semi_planar(order):
    luma, chroma = np.split(cv2.cvtColor(SCENE.color, cv2.COLOR_RGB2YUV_I420), [CAMERA.height])
    rows = np.vstack([luma, chroma.reshape(2, -1)[::order].T.reshape(-1, CAMERA.width)])
    return replace(image_message(rows, "nv12" if order == 1 else "nv21", 0), height=CAMERA.height)


COLORS = {
    "bgr8": image_message(BGR, "bgr8", 0),
    "8UC3": image_message(BGR, "8UC3", 0),
    "rgba8": image_message(cv2.cvtColor(SCENE.color, cv2.COLOR_RGB2RGBA), "rgba8", 0),
    "rgb16": image_message(SCENE.color.astype("<u2") << 8, "rgb16", 0),
    "big-endian bgr16": image_message((BGR.astype("u2") << 8).astype(">u2"), "bgr16", 0),
    "uyvy": image_message(cv2.cvtColor(SCENE.color, cv2.COLOR_RGB2YUV_UYVY), "yuv422", 0),
    "yuyv": image_message(cv2.cvtColor(SCENE.color, cv2.COLOR_RGB2YUV_YUY2), "yuv422_yuy2", 0),
    "nv12": semi_planar(1),
    "nv21": semi_planar(-1),
    **{p: image_message(cameras.mosaic(p), f"bayer_{p}8", 0) for p in ("rggb", "bggr", "gbrg")},
    "plain png": compressed_image("png", cameras.encoded(".png", BGR)),
    "png of rgb": compressed_image("rgb8; png compressed rgb8", cameras.encoded(".png", SCENE.color)),
    "png of Bayer": compressed_image(
        "bayer_grbg8; png compressed ", cameras.encoded(".png", cameras.mosaic("grbg"))
    ),
}


@pytest.mark.parametrize("kind", COLORS)
def test_every_colour_encoding_gives_rgb(kind):
    assert_is_the_scene(replace(SCENE, color=decode_color(COLORS[kind])))


def test_grey_fills_all_three_channels():
    grey = SCENE.color[..., 0]
    assert (decode_color(image_message(grey, "mono8", 0)) == grey[..., None]).all()


@pytest.mark.parametrize(
    "image",
    [
        image_message(SCENE.depth.astype(">f4"), "32FC1", 0),
        compressed_image("16UC1; png compressed ", cameras.encoded(".png", MILLIMETRES)),
    ],
)
def test_rarer_forms_of_depth_give_metres(image):
    np.testing.assert_allclose(decode_depth(image), SCENE.depth, atol=6e-4)


def test_rvl_depth_names_the_setting_to_change():
    with pytest.raises(InputError, match="format to png"):
        decode_depth(compressed_image("16UC1; compressedDepth rvl", bytes(100)))


def test_full_hd_colour_takes_smaller_depth():
    frame = assemble(cameras.sized((1920, 1080), (848, 480))(0))
    assert frame.depth.shape == (1080, 1920)
    assert_is_the_scene(frame)


def test_enlarged_depth_has_no_stairs_and_no_invented_surfaces():
    messages = cameras.sized((640, 480), (320, 240))(0) | {DEPTH: image_message(SCENE.depth, "32FC1", 0)}
    depth = assemble(messages).depth
    assert (np.diff(depth[400, 2:-2]) > 0).all()
    assert not ((depth > 1.01) & (depth < 1.6)).any()


def test_a_rectified_topic_is_not_undistorted_again():
    messages = cameras.clean(0) | {INFO: cameras.distorted()(0)[INFO]}
    assert_is_the_scene(assemble(messages, Topics("rgb/image_rect_color", "depth/image_rect_raw")))


def test_a_region_of_interest_moves_the_principal_point():
    window = message("sensor_msgs/RegionOfInterest", 100, 50, 240, 320, False)
    info = replace(info_message(Intrinsics(640, 480, 260, 262, 261, 168)), roi=window)
    assert assemble(cameras.clean(0) | {INFO: info}).intrinsics == CAMERA


def test_a_big_endian_cloud_gives_the_scene():
    assert_is_the_scene(frame_from_cloud(cameras.cloud(cameras.packed_points(order=">"))(0)["cam/points"]))


def test_a_cloud_without_depth_keeps_its_colours():
    points = cameras.packed_points()
    points["z"] = np.nan
    frame = frame_from_cloud(cameras.cloud(points)(0)["cam/points"])
    assert (frame.color == SCENE.color).all()
    assert not frame.depth.any()


@given(st.integers(0, 1000))
def test_registration_is_a_z_buffer_of_the_moved_points(seed):
    random, camera = np.random.default_rng(seed), Intrinsics(24, 18, 20, 20, 11, 9)
    depth = (random.uniform(0.5, 3, (18, 24)) * (random.random((18, 24)) > 0.2)).astype(np.float32)
    offset = pose_matrix(random.normal(0, 0.05, 3), (*random.normal(0, 0.02, 3), 1))
    v, u = np.nonzero(depth)
    points = camera.backproject(u, v, depth[v, u]) @ offset[:3, :3].T + offset[:3, 3]
    grid = np.stack(np.meshgrid(np.arange(24), np.arange(18)), axis=-1)
    covers = (np.abs(grid[:, :, None] - camera.project(points)) <= 0.6).all(axis=-1)
    nearest = np.where(covers, points[:, 2], np.inf).min(axis=-1)
    np.testing.assert_allclose(
        register(depth, camera, camera, offset), np.nan_to_num(nearest, posinf=0), atol=1e-5
    )


SIZES = st.sampled_from([0, 1, 15, 17, 239, 240, 320, 640, 960, 10240, 2**32 - 1])
NUMBERS = st.floats() | st.sampled_from([0.0, 1.0, 260.0])
DAMAGE = {
    **dict.fromkeys(("width", "height", "step", "row_step", "point_step", "binning_x"), SIZES),
    "encoding": st.sampled_from(["", "nv21", "yuyv", "mono16", "32FC1", "bayer_rggb16", "rgba16", "64FC1"]),
    "format": st.sampled_from(["", "jpeg", "32FC1; compressedDepth", "bayer_rggb8; jpeg", "32FC1; png"]),
    "data": st.binary(max_size=40).map(lambda data: np.frombuffer(data, np.uint8)),
    "distortion_model": st.sampled_from(["", "equidistant"]),
    "d": st.lists(NUMBERS, max_size=8).map(np.array),
    "k": st.lists(NUMBERS, min_size=9, max_size=9).map(np.array),
    "p": st.lists(NUMBERS, min_size=12, max_size=12).map(np.array),
}


@settings(max_examples=300)
@given(st.sampled_from(list(cameras.GOOD)), st.data())
def test_a_malformed_message_gives_a_sound_frame_or_an_input_error(kind, data):
    messages = cameras.GOOD[kind](0)
    messages.pop("tf_static", None)
    topic = data.draw(st.sampled_from(sorted(messages)))
    fields = data.draw(
        st.sets(st.sampled_from([n for n in DAMAGE if hasattr(messages[topic], n)]), max_size=2)
    )
    messages[topic] = replace(messages[topic], **{name: data.draw(DAMAGE[name]) for name in sorted(fields)})
    parts = {
        name.removesuffix("/compressed").removesuffix("/compressedDepth"): m for name, m in messages.items()
    }
    with suppress(InputError):
        if "cam/points" in parts:
            frame = frame_from_cloud(parts["cam/points"])
        else:
            images = map(parts.get, (COLOR, DEPTH, INFO, cameras.DEPTH_INFO))
            frame = frame_from_images(*images, Topics(), lambda *_: cameras.DEPTH_OFFSET)
        assert np.isfinite(frame.depth).all()
        assert frame.depth.min() >= 0
