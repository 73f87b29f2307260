"""Frame folders, image pairs and PCD clouds."""

import struct
import zlib
from dataclasses import replace

import cv2
import numpy as np
import pytest
from numpy.lib.recfunctions import repack_fields

from hier_seg.datasets.folder import Box, FrameFolder, write_frame
from hier_seg.datasets.prefetch import background, prefetch
from hier_seg.datasets.source import open_frames
from hier_seg.errors import InputError
from hier_seg.scene.shapes import upright_pose

from .cameras import BGR, GREY_DEPTH, MILLIMETRES, SCENE, assert_is_the_scene, packed_points

POSE = upright_pose((1, 2, 3), 0.5)


@pytest.fixture
def folder(tmp_path):
    for name in ("b 2", "a.1"):
        write_frame(tmp_path, replace(SCENE, name=name, pose=POSE), {"label": MILLIMETRES})
    return tmp_path


def test_a_folder_gives_back_what_was_written_in_name_order(folder):
    frames = FrameFolder(folder)
    assert [(frame.name, frame.stamp) for frame in frames] == [("a.1", 0), ("b 2", 1)]
    assert_is_the_scene(frames["b 2"])
    np.testing.assert_allclose(frames[0].pose, POSE, atol=1e-9)
    assert (frames.label("a.1") == MILLIMETRES).all()


def test_frames_without_poses_are_unrelated(folder):
    (folder / "poses.txt").unlink()
    assert [(frame.stamp, frame.pose) for frame in open_frames(folder)] == [(None, None)] * 2


def test_a_folder_that_has_been_through_windows_and_macos_reads_the_same(folder):
    (folder / "boxes.json").write_text('{"a.1": [{"label": "mug", "box": [1, 2, 3.0, 4], "score": 1}]}')
    for file in ("camera.yaml", "poses.txt", "boxes.json"):
        (folder / file).write_text((folder / file).read_text(), encoding="utf-8-sig", newline="\r\n")
    (folder / "rgb" / "a.1.jpg").rename(folder / "rgb" / "a.1.JPG")
    for litter in ("._a.1.jpg", "Thumbs.db"):
        (folder / "rgb" / litter).write_bytes(b"\0")
    frames = FrameFolder(folder)
    assert frames.names == ("a.1", "b 2")
    assert frames.boxes == {"a.1": (Box("mug", (1, 2, 3, 4)),)}
    assert_is_the_scene(frames[0])
    np.testing.assert_allclose(frames[0].pose, POSE, atol=1e-9)


def enormous_png():
    chunks = (b"IHDR" + struct.pack(">IIBBBBB", 9000, 9000, 16, 0, 0, 0, 0), b"IDAT")
    framed = (struct.pack(">I", len(c) - 4) + c + struct.pack(">I", zlib.crc32(c)) for c in chunks)
    return b"\x89PNG\r\n\x1a\n" + b"".join(framed)


@pytest.mark.parametrize(
    ("file", "damage", "message"),
    [
        ("rgb/a.1.jpg", lambda old: old[:-600], r"a\.1\.jpg: the image is truncated"),
        ("depth/a.1.png", lambda old: old[: len(old) // 2], r"a\.1\.png: the image is truncated"),
        ("depth/a.1.png", lambda _: cv2.imencode(".png", GREY_DEPTH)[1], "8-bit picture.*16-bit PNG"),
        ("depth/a.1.png", lambda _: enormous_png(), "9000x9000 is outside the limits"),
        ("depth/a.1.png", None, r"has no depth image: add depth/a\.1\.png"),
        ("camera.yaml", None, r"has no camera\.yaml"),
        ("camera.yaml", lambda old: old.replace(b"260.0", b".nan"), r"camera\.yaml: .*zero or not finite"),
        ("camera.yaml", lambda old: old.replace(b"width: 320", b"width: 640"), "calibration is for 640x240"),
        ("camera.yaml", lambda _: b"fx: 525", "not a ROS camera calibration"),
        ("camera.yaml", lambda old: old.replace(b"  rows", b"\trows"), "not valid YAML: .*line 5"),
        ("poses.txt", lambda old: old + b"c 1 2 3 0 0 0 0", "line 3: .*unit quaternion"),
        ("poses.txt", lambda old: old.splitlines()[0], r"no line for the frame a\.1"),
    ],
)
def test_damage_to_a_folder_is_named(folder, file, damage, message):
    old = (folder / file).read_bytes()
    (folder / file).unlink()
    if damage:
        (folder / file).write_bytes(damage(old))
    with pytest.raises(InputError, match=message):
        list(open_frames(folder))


def test_one_image_of_a_folder_finds_its_depth_and_calibration(folder):
    (frame,) = open_frames(folder / "rgb" / "a.1.jpg")
    assert frame.name == "a.1"
    assert_is_the_scene(frame)


@pytest.mark.parametrize(
    ("name", "depth"), [("d.png", MILLIMETRES), ("d.pgm", MILLIMETRES), ("d.tiff", SCENE.depth)]
)
def test_an_image_pair_needs_a_calibration(tmp_path, folder, name, depth):
    pair = tmp_path / "pair"
    pair.mkdir()
    cv2.imwrite(str(pair / "c.png"), BGR)
    cv2.imwrite(str(pair / name), depth)
    with pytest.raises(InputError, match="name one with --camera"):
        open_frames(pair / "c.png", depth=pair / name)
    assert_is_the_scene(*open_frames(pair / "c.png", depth=pair / name, camera=folder / "camera.yaml"))


def test_a_photo_is_a_frame_without_depth(tmp_path):
    cv2.imwrite(str(tmp_path / "photo.png"), BGR)
    (frame,) = open_frames(tmp_path / "photo.png")
    assert (frame.color == SCENE.color).all()
    assert not frame.depth.any()


def write_pcd(file, points, form):
    height, width = points.shape
    rows = repack_fields(points).ravel()
    text = (
        f"VERSION 0.7\nFIELDS x y z rgba\nSIZE 4 4 4 4\nTYPE F F F U\nCOUNT 1 1 1 1\nWIDTH {width}\n"
        f"HEIGHT {height}\nVIEWPOINT 0 0 0 1 0 0 0\nPOINTS {width * height}\nDATA {form}\n"
    )
    if form == "ascii":
        body = "".join("{:.6f} {:.6f} {:.6f} {}\n".format(*row) for row in rows.tolist()).encode()
    elif form == "binary":
        body = rows.tobytes()
    else:  # LZF of nothing but literal runs, over one field after another.
        plain = b"".join(rows[name].tobytes() for name in rows.dtype.names)
        runs = b"".join(b"\x1f" + plain[at : at + 32] for at in range(0, len(plain), 32))
        body = struct.pack("<II", len(runs), len(plain)) + runs
    file.write_bytes(text.encode() + body)


@pytest.mark.parametrize("form", ["ascii", "binary", "binary_compressed"])
def test_a_pcd_cloud_gives_the_scene_unless_it_is_truncated(tmp_path, form, capfd):
    file = tmp_path / "scan.pcd"
    write_pcd(file, packed_points(), form)
    assert_is_the_scene(*open_frames(file))
    file.write_bytes(file.read_bytes()[:100_000])
    with pytest.raises(InputError, match=r"scan\.pcd: the cloud is truncated"):
        open_frames(file)
    assert capfd.readouterr() == ("", "")


def test_an_unorganised_pcd_cloud_is_refused(tmp_path):
    write_pcd(tmp_path / "scan.pcd", packed_points().reshape(1, -1), "binary")
    with pytest.raises(InputError, match="unorganised"):
        open_frames(tmp_path / "scan.pcd")


def test_anything_else_lists_the_kinds_of_input(tmp_path):
    with pytest.raises(InputError, match=r"not a frame folder .* or a bag"):
        open_frames(tmp_path)


def test_work_in_the_background_keeps_its_order_and_raises_its_errors():
    done = []
    with background() as submit:
        for number in prefetch(range(20)):
            submit(done.append, number)
    assert done == list(range(20))
    with pytest.raises(ZeroDivisionError), background() as submit:
        submit(divmod, 1, 0)
    with pytest.raises(ZeroDivisionError):
        list(prefetch(1 / number for number in (1, 0)))
