import numpy as np
from hypothesis import given
from hypothesis import strategies as st
from hypothesis.extra.numpy import array_shapes, arrays
from scipy import ndimage

from hier_seg.labeling.masks import Mask, boxes_of, piece_image, pieces

images = arrays(np.int32, array_shapes(min_dims=2, max_dims=2, max_side=9), elements=st.integers(0, 2))


@given(images)
def test_pieces_are_scipys_connected_pieces(ids):
    found = [np.add(np.argwhere(x.pixels), x.box[1::-1]).tolist() for x in pieces(ids, 2, 20, 10)]
    expected = []
    for number in (1, 2):
        numbers, count = ndimage.label(ids == number, np.ones((3, 3)))
        pixels = [np.add(np.argwhere(numbers == n + 1), (10, 20)).tolist() for n in range(count)]
        expected += sorted((piece for piece in pixels if len(piece) >= 2), key=len, reverse=True)
        assert len(np.unique(piece_image(ids)[ids == number])) == count
    assert found == expected


@given(images)
def test_a_mask_keeps_its_pixels_and_its_box(ids):
    for number in np.unique(ids):
        mask, numbered = Mask.of(ids == number), np.arange(ids.size).reshape(ids.shape)
        assert np.array_equal(mask.under(numbered), numbered[ids == number])
        assert list(mask.box) == boxes_of(ids, 3)[number].tolist()
        assert mask.resized(ids.shape, np.multiply(ids.shape, (2, 3))).area == 6 * mask.area
