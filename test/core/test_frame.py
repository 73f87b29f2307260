import os

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from hier_seg.errors import InputError
from hier_seg.files import write_atomically
from hier_seg.frame import Frame, Intrinsics

CAMERA = Intrinsics(640, 480, 525.0, 520.0, 319.5, 239.5)


@given(st.floats(0, 639), st.floats(0, 479), st.floats(0.2, 10))
def test_projecting_undoes_backprojecting(u, v, depth):
    assert CAMERA.project(CAMERA.backproject(u, v, depth)) == pytest.approx([u, v], abs=1e-3)


@given(st.integers(16, 1920), st.integers(16, 1080))
def test_resizing_keeps_the_field_of_view(width, height):
    corner = CAMERA.resized(width, height).backproject(width - 0.5, -0.5, 1)
    assert corner == pytest.approx(CAMERA.backproject(639.5, -0.5, 1), abs=1e-5)


def test_resizing_invents_no_depth():
    depth = np.random.default_rng(0).choice(np.float32([0, 1, 3]), (480, 640))
    small = Frame(np.zeros((480, 640, 3), np.uint8), depth, CAMERA).resized(300, 200)
    assert set(np.unique(small.depth)) == {0, 1, 3}


def test_a_much_smaller_frame_averages_fine_detail_away():
    color = np.random.default_rng(0).integers(0, 256, (480, 640, 3), np.uint8)
    small = Frame(color, np.ones((480, 640), np.float32), CAMERA).resized(70, 50)
    assert small.color.std() < color.std() / 6


def test_the_cloud_holds_each_pixel_backprojected():
    depth = np.random.default_rng(0).random((480, 640), np.float32)
    expected = CAMERA.backproject(np.arange(640), np.arange(480)[:, None], depth)
    np.testing.assert_allclose(Frame(np.zeros((480, 640, 3), np.uint8), depth, CAMERA).points(), expected)


def test_depth_in_millimetres_is_refused():
    with pytest.raises(InputError, match="float32 depth in metres"):
        Frame(np.zeros((480, 640, 3), np.uint8), np.zeros((480, 640), np.uint16), CAMERA)


def test_a_failed_write_keeps_the_old_file(tmp_path, monkeypatch):
    def fail(_):
        raise OSError("disk full")

    write_atomically(tmp_path / "kept", b"old")
    monkeypatch.setattr(os, "fsync", fail)
    with pytest.raises(OSError, match="disk full"):
        write_atomically(tmp_path / "kept", b"new")
    assert [file.read_bytes() for file in tmp_path.iterdir()] == [b"old"]
