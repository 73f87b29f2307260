"""Choosing a camera's topics, on what real drivers advertise."""

from pathlib import Path

import pytest
import yaml

from hier_seg.datasets.topics import CLOUD_TYPE, IMAGE_TYPES, INFO_TYPE, Stream, Topics, choose_topics
from hier_seg.errors import InputError


def streams(prefix, table):
    """Lines of a name, an encoding and a frame."""
    kinds = {"info": INFO_TYPE, "cloud": CLOUD_TYPE, "jpeg": IMAGE_TYPES[1]}
    rows = map(str.split, table.strip().splitlines())
    return [
        Stream(f"{prefix}/{name}", kinds.get(form, IMAGE_TYPES[0]), form, prefix + frame)
        for name, form, frame in rows
    ]


KINECT = """
    rgb/image_raw bayer_grbg8 rgb
    rgb/image_color bgr8 rgb
    rgb/image_rect_color bgr8 rgb
    rgb/image_rect_color/compressed jpeg rgb
    rgb/image_rect_mono mono8 rgb
    rgb/camera_info info rgb
    ir/image_raw mono16 depth
    depth/image_raw 16UC1 depth
    depth/camera_info info depth
    depth_registered/image 32FC1 rgb
    depth_registered/image_raw 16UC1 rgb
    depth_registered/camera_info info rgb
    depth_registered/points cloud rgb
"""
OPENNI2 = """
    rgb/image_raw rgb8 rgb
    rgb/camera_info info rgb
    depth/image 32FC1 rgb
    depth/image_raw 16UC1 rgb
    depth/camera_info info rgb
"""
REALSENSE = """
    color/image_raw rgb8 color
    color/camera_info info color
    infra1/image_rect_raw mono8 infra1
    infra1/camera_info info infra1
    depth/image_rect_raw 16UC1 depth
    depth/camera_info info depth
    depth/color/points cloud depth
"""
AZURE = """
    rgb/image_raw bgra8 rgb
    rgb/camera_info info rgb
    rgb_to_depth/image_raw bgra8 depth
    rgb_to_depth/camera_info info depth
    depth/image_raw 32FC1 depth
    depth/camera_info info depth
    depth_to_rgb/image_raw 32FC1 rgb
    depth_to_rgb/camera_info info rgb
    ir/image_raw mono16 depth
"""
ORBBEC = """
    color/image_raw rgb8 color
    color/camera_info info color
    depth/image_raw 16UC1 depth
    depth/camera_info info depth
    left_ir/image_raw mono16 ir
"""
DRIVERS = {
    "pr2_kinect": streams("/head_mount_kinect", KINECT),
    "openni2": streams("/camera", OPENNI2),
    "realsense": streams("/camera/camera", REALSENSE),
    "azure_kinect": streams("", AZURE),
    "orbbec": streams("/camera", ORBBEC),
}


@pytest.mark.parametrize("driver", DRIVERS)
def test_the_choice_among_a_driver_s_topics_is_its_preset(driver):
    preset = yaml.safe_load((Path(__file__).parents[2] / "config" / "cameras" / f"{driver}.yaml").read_text())
    named = {
        key.removesuffix("_topic"): name for key, name in preset["/**/segmenter"]["ros__parameters"].items()
    }
    assert choose_topics(DRIVERS[driver], Topics()) == Topics(**named)


TWO_CAMERAS = streams("/head", ORBBEC) + streams("/wrist", REALSENSE)


def test_two_cameras_are_listed_for_the_user_to_choose():
    with pytest.raises(
        InputError, match="--color-topic to one of /head/color/image_raw, /wrist/color/image_raw"
    ):
        choose_topics(TWO_CAMERAS, Topics())


def test_naming_the_colour_topic_settles_the_rest():
    chosen = choose_topics(TWO_CAMERAS, Topics(color="wrist/color/image_raw"))
    assert chosen == choose_topics(streams("/wrist", REALSENSE), Topics())


def test_a_misspelt_topic_lists_the_right_ones():
    with pytest.raises(InputError, match=r"no messages on /camera/dept: .*/camera/depth/image_raw"):
        choose_topics(DRIVERS["openni2"], Topics(depth="/camera/dept"))


def test_a_named_cloud_wins_over_images():
    name = "/head_mount_kinect/depth_registered/points"
    assert choose_topics(DRIVERS["pr2_kinect"], Topics(cloud=name)) == Topics(cloud=name)


def test_no_camera_at_all_says_what_one_needs():
    with pytest.raises(InputError, match="a camera needs colour, depth and CameraInfo"):
        choose_topics([], Topics())
