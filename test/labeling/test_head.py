import numpy as np
import pytest

from hier_seg.errors import ModelError
from hier_seg.labeling.fitting import fit_mlp, fit_ridge
from hier_seg.labeling.head import Head, load_head, save_head

HEAD = Head(("a", "b"), (np.float32([[1, 0], [0, 2], [-1, 0.5]]),), (np.float32([0.1, 0]),))


@pytest.mark.parametrize(
    "fit", [fit_ridge, lambda *data: fit_mlp(*data, hidden=16, draws=300_000, dropout=0)]
)
def test_a_head_learns_each_class_share(fit):
    rng = np.random.default_rng(0)
    share = rng.random(20_000, np.float32)
    features = np.column_stack([50 + 3 * share, rng.random(20_000, np.float32)])
    head = fit(features, np.column_stack([share, 1 - share]), ["a", "b"])
    assert np.abs(head.predict(features)[:, 0] - share).mean() < 0.04


def test_a_saved_head_predicts_the_same(tmp_path):
    save_head(HEAD, tmp_path / "head.npz")
    loaded, features = load_head(tmp_path / "head.npz"), np.float32([[1, 2, 3]])
    assert loaded.classes == HEAD.classes
    assert loaded.predict(features) == pytest.approx(HEAD.predict(features))


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"format_version": 2}, "format 2: upgrade"),
        ({"classes": np.array([{}, {}])}, "cannot read"),  # It would take a pickle.
        ({"classes": ["a"]}, "one score per class"),
        ({"bias_0": [np.nan, 0]}, "one score per class"),
    ],
)
def test_a_file_that_is_not_a_head_of_this_format_is_refused(tmp_path, change, message):
    save_head(HEAD, tmp_path / "head.npz")
    with np.load(tmp_path / "head.npz") as arrays:
        np.savez(tmp_path / "changed.npz", **{**arrays, **change})
    with pytest.raises(ModelError, match=message):
        load_head(tmp_path / "changed.npz")


def test_a_truncated_file_is_refused(tmp_path):
    path = tmp_path / "head.npz"
    save_head(HEAD, path)
    path.write_bytes(path.read_bytes()[:-60])
    with pytest.raises(ModelError, match="restore it or train it again"):
        load_head(path)
