"""Pairing, tf and the worker, without any process of their own."""

import threading
import time
from types import SimpleNamespace

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from sensor_msgs.msg import Image
from tf2_ros import StaticTransformBroadcaster, TransformBroadcaster

from hier_seg.datasets.messages import stamp_of
from hier_seg.datasets.pairing import MAX_SKEW
from hier_seg.datasets.topics import Topics
from hier_seg.errors import InputError
from hier_seg.ros.camera import Camera
from hier_seg.ros.geometry import to_header, to_transform
from hier_seg.ros.pairing import COLOR, DEPTH, Pairing
from hier_seg.ros.running import background_node
from hier_seg.ros.transforms import Transforms
from hier_seg.ros.worker import Worker
from hier_seg.scene.shapes import upright_pose

from ..waiting import LONG, until


def paired(images):
    pairs = []
    pairing = Pairing(lambda color, depth: pairs.append((stamp_of(color), stamp_of(depth))))
    for stream, stamp in images:
        pairing.add(stream, Image(header=to_header("camera", stamp)))
    return pairs


def streams(color_rate, depth_rate, offset=0.0, start=100.0):
    colors = [(COLOR, start + index / color_rate) for index in range(2 * color_rate)]
    depths = [(DEPTH, start + offset + index / depth_rate) for index in range(2 * depth_rate)]
    return sorted(colors + depths, key=lambda image: image[1])


@given(st.sets(st.integers(2, 119), max_size=6))
def test_a_lost_image_does_not_put_later_pairs_a_frame_apart(lost):
    pairs = paired(image for index, image in enumerate(streams(30, 30)) if index not in lost)
    assert len(pairs) >= 60 - len(lost)
    assert all(color == depth for color, depth in pairs)


@given(st.sampled_from([5, 6, 15, 30]), st.sampled_from([5, 6, 15, 30]), st.floats(-0.09, 0.09))
def test_free_running_streams_pair_in_order_and_within_the_skew(color_rate, depth_rate, offset):
    colors, depths = np.transpose(paired(streams(color_rate, depth_rate, offset)))
    assert len(colors) >= min(color_rate, depth_rate)
    assert (np.diff(colors) > 0).all()
    assert np.abs(colors - depths).max() < MAX_SKEW


def test_pairing_goes_on_after_time_jumps_back():
    unpaired = [(COLOR, 200 + index / 30) for index in range(30)]
    assert len(paired(unpaired + streams(30, 30))) == 60


@pytest.fixture
def node(domain):
    with background_node("test") as node:
        yield node


def test_a_silent_topic_is_named_with_its_cure(node):
    camera = Camera(node, Topics("cam/color", "cam/depth"), print)
    node.create_publisher(Image, "cam/depth", 1)
    until(lambda: "/cam/depth has a publisher, but is silent" in camera.why_silent())
    assert "nothing publishes /cam/color" in camera.why_silent()


def test_two_cameras_are_listed_rather_than_guessed_between(node):
    camera = Camera(node, Topics(), print)
    for name in ("left", "right"):
        image = Image(header=to_header(name, 1), encoding="rgb8")
        publisher = node.create_publisher(Image, f"{name}/image", 1)
        node.create_timer(0.1, lambda publisher=publisher, image=image: publisher.publish(image))
    until(lambda: "set color_topic to one of /left/image, /right/image" in camera.why_silent())


def test_a_moving_camera_is_placed_at_the_images_stamp_also_after_a_restart(node):
    transforms, tf = Transforms(node), TransformBroadcaster(node)
    mount = to_transform(to_header("base_link", 0), "camera", upright_pose((0, 0, 1.5), 0))
    StaticTransformBroadcaster(node).sendTransform(mount)
    until(lambda: transforms.upright_frame("camera") == "base_link")
    for start, speed in ((500, 1.0), (100, 2.0)):
        for second in (0, 1):
            tf.sendTransform(
                to_transform(
                    to_header("odom", start + second), "base_link", upright_pose((speed * second, 0, 0), 0)
                )
            )
        pose = transforms.lookup("odom", "camera", start + 0.25, wait=LONG)
        assert pose[:3, 3] == pytest.approx((speed / 4, 0, 1.5))
        assert transforms.lookup("odom", "camera", start + 1.5) is None
    assert transforms.upright_frame("camera") == "odom"


def test_the_worker_skips_to_the_newest_input_and_outlives_bad_ones():
    done, problems, busy, release = [], [], threading.Event(), threading.Event()
    status = SimpleNamespace(count=str, processed=done.append, reject=problems.append)

    def process(item, arrival):
        busy.set()
        release.wait()
        assert arrival <= time.monotonic()
        if item == "bad":
            raise InputError("a bad frame")
        return item

    worker = Worker(status, process)
    worker.submit("bad")
    busy.wait()
    for item in range(100):
        worker.submit(item)
    release.set()
    assert until(lambda: done) == [99]
    assert problems == ["a bad frame"]


def test_a_hurried_worker_takes_one_input_before_its_time():
    done = []
    status = SimpleNamespace(count=str, processed=done.append)
    worker = Worker(status, lambda item, _: item, max_rate=lambda: 1 / LONG / 2)
    worker.submit("first")
    until(lambda: done)
    for item in ("skipped", "second"):
        worker.submit(item)
    worker.hurry()
    until(lambda: len(done) == 2)
    worker.hurry()  # Ahead of its input.
    worker.submit("third")
    until(lambda: len(done) == 3)
    assert done == ["first", "second", "third"]


@pytest.mark.parametrize("newer", ["fresh", None])
def test_a_stale_input_gives_way_to_a_newer_one_but_is_not_lost_without(newer):
    done, waiting = [], threading.Event()
    status = SimpleNamespace(count=str, processed=done.append)

    def process(item, _):
        if item == "first":
            worker._newest = ("stale", time.monotonic() - 2 * LONG)
            waiting.set()
            worker.prefer_fresh(LONG if newer else 0.01)
        return item

    worker = Worker(status, process)
    worker.submit("first")
    waiting.wait()
    if newer:
        time.sleep(0.05)  # A worker that did not wait has taken the stale one by now.
        worker.submit(newer)
    until(lambda: len(done) == 2)
    assert done == ["first", newer or "stale"]
