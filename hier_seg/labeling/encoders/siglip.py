"""SigLIP 2: embeds crops and phrases in one space, where a dot product says how well they match."""

from collections.abc import Sequence
from pathlib import Path

import numpy as np
from tqdm import trange

from hier_seg.arrays import Floats, Image, Ints
from hier_seg.errors import ModelError
from hier_seg.labeling.encoders import graph
from hier_seg.labeling.encoders.runtime import Network, ops, ov
from hier_seg.labeling.encoders.weights import SIGLIP, SIGLIP_TOKENIZER

CHANNELS = 768
SIDE = 224
_TOKENS = 64
_LAYERS = 12
_HALF = (0.5, 0.5, 0.5)


class CropEncoder:
    """The image tower."""

    def __init__(self, models_dir: Path | None = None) -> None:
        path = SIGLIP.locate(models_dir)
        self._network = Network.cached("siglip", path, lambda: build(graph.Checkpoint(path, quantized=True)))

    def __call__(self, color: Image) -> Floats:
        """The unit embedding (`CHANNELS`,) of an RGB image of any size."""
        return _unit(self._network(graph.resized(color, SIDE, SIDE)).ravel())


def embed_phrases(phrases: Sequence[str], models_dir: Path | None = None) -> Floats:
    """The unit embeddings (phrases, `CHANNELS`). The text tower is loaded a layer at a time, and not kept."""
    checkpoint = graph.Checkpoint(SIGLIP.locate(models_dir), quantized=False)
    tokens = _tokenize(phrases, SIGLIP_TOKENIZER.locate(models_dir))
    x = checkpoint.rows("text_model.embeddings.token_embedding.weight", tokens)
    x += checkpoint.tensor("text_model.embeddings.position_embedding.weight")
    for layer in trange(_LAYERS, desc="embedding new names", unit="layer", delay=2, disable=None):
        source = ops.parameter([1, _TOKENS, CHANNELS], np.float32)
        result = graph.encoder_layer(source, _block(checkpoint, f"text_model.encoder.layers.{layer}"), "tanh")
        network = Network.of(ov.Model([result], [source]))
        for phrase in x:
            phrase[:] = network(phrase[None])
    last = ops.parameter([len(x), CHANNELS], np.float32)
    normed = graph.layer_norm(last, checkpoint.affine("text_model.final_layer_norm"))
    head = Network.of(ov.Model([graph.linear(normed, checkpoint.affine("text_model.head"))], [last]))
    return _unit(head(x[:, -1].copy()))


def _tokenize(phrases: Sequence[str], path: Path) -> Ints:
    from sentencepiece import SentencePieceProcessor

    try:
        tokenizer = SentencePieceProcessor(model_file=str(path))
    except RuntimeError as error:
        raise ModelError(f"{path} is corrupt ({error}): delete it and fetch it again") from error
    tokens = np.zeros((len(phrases), _TOKENS), np.int64)  # 0 pads.
    for row, phrase in zip(tokens, phrases, strict=True):
        ids = [
            *tokenizer.encode(phrase.lower())[: _TOKENS - 1],
            tokenizer.eos_id(),
        ]  # It saw only lower case.
        row[: len(ids)] = ids
    return tokens


def build(checkpoint: graph.Checkpoint) -> ov.Model:
    """The image tower's graph."""
    image = ops.parameter([SIDE, SIDE, 3], np.uint8)
    x = graph.embed_patches(image, checkpoint.affine("vision_model.embeddings.patch_embedding"), _HALF, _HALF)
    x = ops.add(x, graph.constant(checkpoint.tensor("vision_model.embeddings.position_embedding.weight")))
    for layer in range(_LAYERS):
        x = graph.encoder_layer(x, _block(checkpoint, f"vision_model.encoder.layers.{layer}"), "tanh")
    pool = _pooling_block(checkpoint)
    probe = graph.constant(checkpoint.tensor("vision_model.head.probe"))
    keys, values = graph.linears(graph.layer_norm(x, pool.norm1), pool.key, pool.value)
    pooled = graph.attention(graph.linear(probe, pool.query), keys, values, pool.mix)
    return ov.Model([graph.feed_forward(pooled, pool, "tanh")], [image])


def _block(checkpoint: graph.Checkpoint, name: str) -> graph.Block:
    attention = (f"self_attn.{role}_proj" for role in ("q", "k", "v", "out"))
    parts = ("layer_norm1", *attention, "layer_norm2", "mlp.fc1", "mlp.fc2")
    return graph.Block(*(checkpoint.affine(f"{name}.{part}") for part in parts))


def _pooling_block(checkpoint: graph.Checkpoint) -> graph.Block:
    """The head, in which one learned query attends to the patches."""
    weights = np.split(checkpoint.tensor("vision_model.head.attention.in_proj_weight"), 3)
    biases = np.split(checkpoint.tensor("vision_model.head.attention.in_proj_bias"), 3)
    parts = ("attention.out_proj", "layernorm", "mlp.fc1", "mlp.fc2")
    return graph.Block(
        checkpoint.affine("vision_model.post_layernorm"),
        *map(graph.Affine, weights, biases),
        *(checkpoint.affine(f"vision_model.head.{part}") for part in parts),
    )


def _unit(vectors: Floats) -> Floats:
    return np.asarray(vectors / np.linalg.norm(vectors, axis=-1, keepdims=True))
