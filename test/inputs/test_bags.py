"""Bag formats, time, tf and the choice of topics."""

from dataclasses import replace
from itertools import pairwise

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from rosbags.convert import convert
from rosbags.typesys import Stores, get_typestore

from hier_seg.datasets.bag_writer import (
    CAMERA_FRAME,
    image_message,
    info_message,
    message,
    tf_message,
    write_bag,
    write_records,
)
from hier_seg.datasets.calibration import write_calibration
from hier_seg.datasets.pairing import MAX_SKEW, pair
from hier_seg.datasets.recording import Record
from hier_seg.datasets.source import open_frames
from hier_seg.datasets.topics import Topics
from hier_seg.errors import InputError
from hier_seg.scene.shapes import upright_pose

from . import cameras
from .cameras import CAMERA, COLOR, DEPTH, INFO, SCENE, assert_is_the_scene, clean, records, without

POSE = upright_pose((1, 2, 1.5), 0.3) @ cameras.SIDEWAYS


@pytest.fixture
def read(tmp_path):
    def read(messages, **options):
        write_records(tmp_path / "bag", sorted(messages, key=lambda record: record.arrival))
        return list(open_frames(tmp_path / "bag", **options))

    return read


def bag_in(form, folder):
    """The path that a user would name, and the file that holds the messages."""
    write_bag(folder / "bag", [replace(SCENE, pose=POSE)] * 3, "sqlite3" if "db3" in form else "mcap")
    if form == "ROS 1":
        ros_1 = get_typestore(Stores.ROS1_NOETIC)
        convert([folder / "bag"], folder / "old.bag", None, None, "lz4", "file", None, ros_1, (), (), (), ())
        return folder / "old.bag", folder / "old.bag"
    file = next(folder.glob(f"bag/*.{form.split()[0]}"))
    return file if "file" in form else folder / "bag", file


FORMS = ["ROS 1", "mcap folder", "mcap file", "db3 folder", "db3 file"]


@pytest.mark.parametrize("form", FORMS)
def test_every_format_gives_back_what_was_written(form, tmp_path):
    frames = open_frames(bag_in(form, tmp_path)[0])
    assert len(frames) == len(list(frames)) == 3
    for frame in frames:
        assert_is_the_scene(frame)
        np.testing.assert_allclose(frame.pose, POSE, atol=1e-9)


@pytest.mark.parametrize("form", FORMS)
def test_a_truncated_bag_is_named_and_left_as_it_is(form, tmp_path):
    path, file = bag_in(form, tmp_path)
    content = file.read_bytes()[: file.stat().st_size // 2]
    file.write_bytes(content)
    with pytest.raises(InputError, match=r"is truncated or corrupt .*reindex"):
        list(open_frames(path))
    assert file.read_bytes() == content


def test_reading_goes_on_after_a_bad_frame(tmp_path):
    write_records(tmp_path / "bag", records(cameras.BAD["truncated image"][0], [1]) + records(clean, [2]))
    frames = iter(open_frames(tmp_path / "bag"))
    with pytest.raises(InputError, match="frame 0"):
        next(frames)
    assert next(frames).name == "000001"


def test_camera_info_sent_once_and_late_serves_the_frames_before_it(read):
    frames = read([*records(without(INFO, clean), [1, 2, 3]), Record(f"/{INFO}", 2.5, info_message(CAMERA))])
    assert [frame.intrinsics for frame in frames] == [CAMERA] * 3


def test_a_change_of_camera_mode_is_followed(read):
    frames = read(records(clean, [1]) + records(cameras.GOOD["smaller depth"], [2]))
    assert [frame.intrinsics.width for frame in frames] == [320, 640]


def test_a_bag_without_camera_info_needs_a_calibration_file(read, tmp_path):
    with pytest.raises(InputError, match=r"no CameraInfo.*--camera"):
        read(records(without(INFO, clean)))
    write_calibration(tmp_path / "camera.yaml", CAMERA)
    assert_is_the_scene(next(iter(open_frames(tmp_path / "bag", camera=tmp_path / "camera.yaml"))))


def test_streams_at_different_rates_pair_the_nearest_images(read):
    colors = [Record(f"/{COLOR}", t, clean(t)[COLOR]) for t in 1 + np.arange(12) / 30]
    frames = read(colors + records(without(COLOR, clean), [1.04, 1.16, 1.29]))
    assert [frame.stamp for frame in frames] == pytest.approx(1 + np.array([1, 5, 9]) / 30)


@given(st.lists(st.tuples(st.booleans(), st.integers(1, 80)), max_size=60))
def test_pairs_are_close_in_order_and_use_no_image_twice(gaps):
    stamps = np.cumsum([1] + [gap / 1000 for _, gap in gaps])
    images = [(False, 1.0, (False, 1.0))] + [
        (d, t, (d, t)) for (d, _), t in zip(gaps, stamps[1:], strict=True)
    ]
    pairs = list(pair([(True, 1.0, (True, 1.0)), *images], Topics()))
    assert all(not color[0] and depth[0] and abs(color[1] - depth[1]) <= MAX_SKEW for color, depth in pairs)
    assert all(a[0] < b[0] and a[1] < b[1] for a, b in pairwise(pairs))


def moving(stamp, x, arrival=None):
    return Record("/tf", arrival or stamp, tf_message("odom", "base_link", upright_pose((x, 0, 0), x), stamp))


MOUNT = Record("/tf_static", 0.5, tf_message("/base_link", CAMERA_FRAME, POSE, 0))


def test_a_moving_camera_gets_the_pose_at_each_stamp_and_none_outside_tf(read):
    frames = read([MOUNT, moving(1, 0.0), moving(2, 0.8, arrival=2.7), *records(clean, [1.25, 2.5])])
    np.testing.assert_allclose(frames[0].pose, upright_pose((0.2, 0, 0), 0.2) @ POSE, atol=1e-6)
    assert frames[1].pose is None


def test_after_a_jump_back_in_time_neither_images_nor_poses_mix(read):
    messages = [MOUNT]
    for run, start in enumerate((100, 110)):
        for t in (1, 2, 3):
            depth = image_message(np.full_like(SCENE.depth, 1 + run), "32FC1", t)
            sent = clean(t) | {DEPTH: depth}
            if (run, t) == (0, 3):
                del sent[COLOR]
            messages += [
                moving(t, run, start + t),
                *(Record(f"/{name}", start + t, m) for name, m in sent.items()),
            ]
    seen = [(f.stamp, f.depth[0, 0], (f.pose @ np.linalg.inv(POSE))[0, 3].round(6)) for f in read(messages)]
    assert seen == [(1, 1, 0), (2, 1, 0), (1, 2, 1), (2, 2, 1), (3, 2, 1)]


def test_depth_from_before_the_first_sample_of_tf_is_registered_too(read):
    camera = cameras.unregistered()
    late = Record("/tf", 12, camera(12)["tf_static"])
    assert_is_the_scene(read([late, *records(without("tf_static", camera))])[0])


def test_a_camera_s_own_tf_tree_gives_no_pose(read):
    own = Record("/tf_static", 0.5, tf_message("camera_link", CAMERA_FRAME, cameras.SIDEWAYS, 0))
    assert read([own, *records(clean)])[0].pose is None


def test_a_fixed_frame_that_tf_lacks_lists_those_it_has(read):
    with pytest.raises(
        InputError, match=r"no transform .* to 'map': set --fixed-frame to one of base_link, odom"
    ):
        read([MOUNT, moving(10, 0), *records(clean)], fixed_frame="map")


@pytest.mark.parametrize("unit", [0.001, 0.00025])
def test_a_recording_of_the_realsense_sdk_is_registered_and_scaled(unit, tmp_path):
    color, depth = "/device_0/sensor_1/Color_0", "/device_0/sensor_0/Depth_0"
    steps = (
        (cameras.render(cameras.DEPTH_CAMERA, cameras.DEPTH_OFFSET).depth / unit).round().astype(np.uint16)
    )
    sent = {
        "/device_0/sensor_0/option/Depth Units/value": message("std_msgs/Float32", unit),
        f"{depth}/tf/0": tf_message("", "", np.eye(4), 0).transforms[0].transform,
        f"{color}/tf/0": tf_message("", "", cameras.DEPTH_OFFSET, 0).transforms[0].transform,
        f"{depth}/info/camera_info": info_message(cameras.DEPTH_CAMERA, 0, ""),
        f"{color}/info/camera_info": info_message(CAMERA, 0, ""),
        f"{depth}/image/data": image_message(steps, "mono16", 1, "0"),
        f"{color}/image/data": image_message(SCENE.color, "rgb8", 1, "0"),
    }
    write_records(tmp_path / "bag", [Record(topic, 1, content) for topic, content in sent.items()])
    assert_is_the_scene(next(iter(open_frames(tmp_path / "bag"))))


def test_the_real_realsense_bag_has_the_depth_edge_of_its_yellow_bag_on_the_colour_edge(data):
    (frame,) = open_frames(data / "bags" / "realsense_unregistered.bag")
    assert frame.intrinsics.fx == pytest.approx(613.2, abs=0.01)
    window = np.s_[205:225, 265:320]
    depth_edge = np.diff(frame.depth[window].mean(axis=0)).argmin()
    colors = frame.color[window].mean(axis=0)
    color_edge = (np.abs(colors - colors[0]).sum(axis=1) > 50).argmax()
    assert abs(depth_edge - color_edge) <= 12  # Stereo matching fattens what is in front by several pixels.
