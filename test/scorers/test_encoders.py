"""The encoders, against figures that `transformers` gives for the same inputs."""

import subprocess
import sys
from unittest.mock import patch

import huggingface_hub
import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from hier_seg.errors import ModelError
from hier_seg.labeling.encoders import cache, graph, int8, siglip
from hier_seg.labeling.encoders.dinov2 import Backbone
from hier_seg.labeling.encoders.runtime import Network, ops, ov
from hier_seg.labeling.encoders.weights import DINOV2, SIGLIP_TOKENIZER

PATCH_TOKEN = [0.26, 0.94, -0.83, -3.44, 0.04, -6.4, -0.43, -3.98, 3.51, 2.2]
CROP_EMBEDDING = [-0.002, 0.001, 0.021, -0.005, 0.009, -0.004, -0.018, 0.005, -0.001, 0.017]
MUG_EMBEDDING = [-0.01, 0.012, -0.014, 0.004, 0.319, 0.002, 0.004, 0.0, 0.021, -0.005]


@pytest.fixture
def disc():
    v, u = np.mgrid[:336, :448]
    return np.dstack([u // 2, v * 255 // 336, 255 * (np.hypot(u - 120, v - 110) < 70)]).astype(np.uint8)


@pytest.fixture
def own_cache(tmp_path, monkeypatch):
    monkeypatch.setattr(cache.platformdirs, "user_cache_path", lambda name: tmp_path / name)
    return tmp_path / "hier_seg"


def test_backbone_agrees_with_transformers_and_keeps_its_features_in_int8(disc):
    plain, quantized = (Backbone(size=(448, 336), quantized=x)(disc) for x in (False, True))
    assert plain.shape == (24, 32, 384)
    assert plain[7, 9, :10] == pytest.approx(PATCH_TOKEN, abs=0.2)
    assert np.corrcoef(plain.ravel(), quantized.ravel())[0, 1] > 0.98


def test_both_towers_agree_with_transformers(disc):
    assert siglip.CropEncoder()(disc[:224, :224])[:10] == pytest.approx(CROP_EMBEDDING, abs=0.012)
    assert siglip.embed_phrases(["A photo of a mug."])[0, :10] == pytest.approx(MUG_EMBEDDING, abs=0.002)


def error_in_int8(x, weight, bias, vnni):
    """As a share of the exact product. The form for CPUs without VNNI runs on those with it too."""
    layer = graph.Affine(weight, bias, ranges=np.array([x[0].min(0), x[0].max(0), x[0].mean(0)]))
    source = ops.parameter(x.shape, np.float32)
    with patch.object(int8, "_has_vnni", return_value=vnni and int8._has_vnni()):
        network = Network.of(ov.Model([graph.linear(source, layer)], [source]))
    exact = x @ weight.T + bias
    return np.std(network(x) - exact) / exact.std()


@pytest.mark.parametrize("vnni", [True, False])
@settings(max_examples=5)
@given(st.integers(0, 1000))
def test_int8_layer_is_close_to_the_exact_product(vnni, seed):
    rng = np.random.default_rng(seed)
    x = (rng.normal(size=(1, 32, 64)) * rng.uniform(0.5, 2, 64) + rng.normal(size=64)).astype(np.float32)
    weight, bias = rng.normal(size=(48, 64)).astype(np.float32), rng.normal(size=48).astype(np.float32)
    assert error_in_int8(x, weight, bias, vnni) < 0.03


@pytest.mark.parametrize("vnni", [True, False])
def test_int8_layer_does_not_saturate_on_the_largest_inputs_and_weights(vnni):
    rng = np.random.default_rng(0)
    x, weight = rng.choice(np.float32([0, 1]), (1, 32, 64)), rng.choice(np.float32([-1, 1]), (48, 64))
    assert error_in_int8(x, weight, np.zeros(48, np.float32), vnni) < 0.03


def test_compiled_network_is_rebuilt_only_when_its_weights_change_or_its_cache_is_damaged(
    own_cache, tmp_path
):
    weights, builds = tmp_path / "weights", []

    def build():
        builds.append(1)
        source = ops.parameter([1], np.float32)
        return ov.Model([ops.add(source, source)], [source])

    def builds_so_far():
        assert Network.cached("double", weights, build)(np.float32([2])) == 4
        return len(builds)

    weights.write_text("old")
    assert [builds_so_far(), builds_so_far()] == [1, 1]
    weights.write_text("newer")
    assert [builds_so_far(), builds_so_far()] == [2, 2]
    file = own_cache / "double.npz"
    file.write_bytes(file.read_bytes()[:-100])
    assert builds_so_far() == 3


def test_openvino_loads_without_its_telemetry():
    code = (
        "import sys, hier_seg.labeling.encoders.dinov2; print([m for m in sys.modules if 'telemetry' in m])"
    )
    assert subprocess.check_output([sys.executable, "-c", code], text=True).strip() == "[]"


def test_files_on_disk_are_never_downloaded_again(tmp_path, monkeypatch):
    in_hub_cache = SIGLIP_TOKENIZER.from_hub()
    monkeypatch.setattr(huggingface_hub, "hf_hub_download", None)
    copy = SIGLIP_TOKENIZER.copy_into(tmp_path)
    monkeypatch.setenv("HIER_SEG_MODELS", str(tmp_path))
    assert SIGLIP_TOKENIZER.locate() == copy == tmp_path / "siglip2-base-patch16-224" / "tokenizer.model"
    assert copy.read_bytes() == in_hub_cache.read_bytes()


def test_missing_or_truncated_weights_are_named(tmp_path):
    with pytest.raises(ModelError, match="hier-seg models"):
        Backbone(tmp_path)
    DINOV2.within(tmp_path).parent.mkdir()
    with DINOV2.locate().open("rb") as file:
        DINOV2.within(tmp_path).write_bytes(file.read(100_000))
    with pytest.raises(ModelError, match=r"model\.safetensors is corrupt"):
        Backbone(tmp_path)
