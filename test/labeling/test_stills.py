import numpy as np
from hypothesis import given, settings
from hypothesis import strategies as st

from hier_seg.labeling.encoders.stills import Stills

SCENE = np.random.default_rng(0).integers(60, 160, (480, 640, 3), np.uint8)


def showing(first):
    stills = Stills(np.copy)
    return stills, stills(first)


def test_sensor_noise_does_not_run_the_backbone_again():
    rng = np.random.default_rng(1)
    first, *later = ((SCENE + rng.normal(0, 6, SCENE.shape)).astype(np.uint8) for _ in range(4))
    stills, tokens = showing(first)
    assert all(stills(picture) is tokens for picture in later)


@settings(max_examples=20)
@given(st.integers(0, 470), st.integers(0, 630), st.integers(0, 2))
def test_a_small_change_in_one_colour_does(top, left, channel):
    stills, _ = showing(SCENE)
    changed = SCENE.copy()
    changed[top : top + 10, left : left + 10, channel] += 40
    assert np.array_equal(stills(changed), changed)


def test_a_slow_drift_adds_up():
    stills, _ = showing(SCENE)
    assert all(0 <= (SCENE + step - stills(SCENE + step)).max() <= 8 for step in range(30))
