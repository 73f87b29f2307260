import numpy as np
from hypothesis import given
from hypothesis import strategies as st
from hypothesis.extra.numpy import array_shapes, arrays
from scipy import ndimage

from hier_seg.labeling.blobs import ID, blobs, runs_of


@given(arrays(np.int32, array_shapes(min_dims=2, max_dims=2, max_side=9), elements=st.integers(0, 4)))
def test_blobs_are_scipys_connected_pieces_even_of_merged_ids(ids):
    runs = runs_of(ids, 20, 10)
    runs[:, ID] = (runs[:, ID] + 1) // 2
    found = [np.add(np.argwhere(mask), (top, left)).tolist() for (left, top, _, _), mask in blobs(runs, 2)]
    expected = []
    for number in (1, 2):
        pieces, count = ndimage.label((ids + 1) // 2 == number, np.ones((3, 3)))
        pixels = [np.add(np.argwhere(pieces == n + 1), (10, 20)).tolist() for n in range(count)]
        expected += sorted((piece for piece in pixels if len(piece) >= 2), key=len, reverse=True)
    assert found == expected
