"""Fitting the networks that say what belongs together: the embedding, the borders and wholeness."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass

import numpy as np
import torch
from samples import Sample
from torch import nn
from torch.nn import functional

from hier_seg.arrays import Bools, Floats
from hier_seg.labeling.head import Head
from hier_seg.labeling.proposals.affinity import BORDER_OUTPUTS, PLACE, border_cues, leaf_inputs
from hier_seg.labeling.proposals.objects import WHOLENESS_OUTPUTS

EMBEDDING = 80
_LABEL_IDS = 128
_PAIRS = 1200  # Of leaves that need not touch, per view.
_VIEWS_PER_STEP = 2


class Network(nn.Module):
    """Standardised inputs, dropout on them, and linear layers with a ReLU between."""

    def __init__(self, rows: Floats, widths: Sequence[int], dropout: float = 0.0, raw: int = 0) -> None:
        """`rows` are sample inputs. Before them come `raw` inputs that need no standardising."""
        super().__init__()
        spread = rows.std(axis=0)
        self.mean = torch.tensor(np.pad(rows.mean(axis=0), (raw, 0)))
        self.scale = torch.tensor(np.pad(np.where(spread > 1e-3, spread, 1), (raw, 0), constant_values=1))
        sizes = [len(self.mean), *widths]
        self.layers = nn.ModuleList(map(nn.Linear, sizes, sizes[1:]))
        # Drawing a mask takes as long as the first layer, so masks are windows of one large draw.
        self.masks = (torch.rand(8192, len(self.mean)) >= dropout) / (1 - dropout) / self.scale

    def hidden(self, x: torch.Tensor) -> torch.Tensor:
        x = (x - self.mean) * self.masks[torch.randint(len(self.masks) - len(x), ()) :][: len(x)]
        for layer in self.layers[:-1]:
            x = layer(x).relu()
        return x

    def forward(self, x: torch.Tensor) -> torch.Tensor:
        return self.layers[-1](self.hidden(x))

    def head(self, outputs: Sequence[str]) -> Head:
        weights, biases = [x.weight.detach().T for x in self.layers], [x.bias.detach() for x in self.layers]
        weights[0] = weights[0] / self.scale[:, None]
        biases[0] = biases[0] - self.mean @ weights[0]
        return Head(tuple(outputs), *(tuple(x.numpy().copy() for x in group) for group in (weights, biases)))


def descend(module: nn.Module, steps: int, loss: Callable[[], torch.Tensor], rate: float = 3e-3) -> None:
    """AdamW with one cycle of the learning rate."""
    optimizer = torch.optim.AdamW(module.parameters(), rate, weight_decay=0.05, fused=True)
    schedule = torch.optim.lr_scheduler.OneCycleLR(optimizer, rate, total_steps=steps, pct_start=0.1)
    for _ in range(steps):
        optimizer.zero_grad()
        loss().backward()
        optimizer.step()
        schedule.step()


@dataclass(frozen=True)
class _Graph:
    """A sample as tensors."""

    inputs: torch.Tensor
    pairs: torch.Tensor
    cues: torch.Tensor
    owners: torch.Tensor
    weights: torch.Tensor
    """By leaf: more for a small object, and 0 where the truth is mostly unknown."""
    lengths: torch.Tensor
    labels: torch.Tensor
    output: int

    @classmethod
    def of(cls, sample: Sample) -> "_Graph":
        leaves, counts = sample.evidence.leaves, np.pad(sample.instances, ((0, 0), (0, 1)))
        owners, purity = counts.argmax(axis=1), counts.max(axis=1) / leaves.areas
        weights = purity * (purity > 0.3) * (np.maximum(counts.sum(axis=0), 200) / 2000)[owners] ** -0.3
        labels = np.append(sample.label_ids, 0)[
            np.pad(sample.labels, ((0, 0), (0, 1)), constant_values=1).argmax(1)
        ]
        inputs, cues = leaf_inputs(sample.evidence).astype(np.float16), border_cues(sample.evidence)
        arrays = inputs, leaves.pairs.T.astype(np.int64), cues, owners, weights, leaves.lengths, labels
        return cls(*map(torch.tensor, arrays), output=int(sample.source == "doors"))


def fit_affinity(samples: Sequence[Sample], epochs: float) -> tuple[Head, Head]:
    """The embedder and the judge of borders. Predicting classes on the side keeps the embedding general."""
    torch.manual_seed(0)
    rng = np.random.default_rng(0)
    graphs = [_Graph.of(sample) for sample in samples if sample.instances.size]
    embedder = Network(torch.cat([g.inputs for g in graphs[::20]]).float().numpy(), (256, EMBEDDING), 0.15)
    judge = Network(torch.cat([g.cues for g in graphs[::20]]).numpy(), (64, 2), raw=2 * EMBEDDING - PLACE)
    classifier = nn.Linear(256, _LABEL_IDS)

    def loss_of(graph: _Graph) -> torch.Tensor:
        hidden = embedder.hidden(graph.inputs.float())
        embedded = embedder.layers[-1](hidden)
        a, b = (embedded.index_select(0, end) for end in graph.pairs)
        odds = judge(torch.cat([(a - b).abs(), (a + b)[:, PLACE:], graph.cues], 1))[:, graph.output]
        loss = _pair_loss(odds, graph, *graph.pairs, graph.lengths.sqrt() / 3)
        if graph.output:
            return loss / 2
        # Leaves are numbered in reading order, so these pairs are mostly near each other.
        first = torch.randint(len(embedded), (_PAIRS,))
        second = (first + (torch.randn(_PAIRS) * 90).long()).clamp(0, len(embedded) - 1)
        place = embedded[:, :PLACE]
        odds = 4 - (place.index_select(0, first) - place.index_select(0, second)).square().sum(1)
        by_class = functional.cross_entropy(
            classifier(hidden[::2]), graph.labels[::2], ignore_index=0, reduction="none"
        )
        return loss + 0.3 * _pair_loss(odds, graph, first, second, 1.0) + 0.05 * by_class.mean()

    descend(
        nn.ModuleList([embedder, judge, classifier]),
        int(epochs * len(graphs) / _VIEWS_PER_STEP),
        lambda: sum(loss_of(graphs[n]) for n in rng.integers(len(graphs), size=_VIEWS_PER_STEP)),
    )
    return embedder.head(list(map(str, range(EMBEDDING)))), judge.head(BORDER_OUTPUTS)


def _pair_loss(
    odds: torch.Tensor, graph: _Graph, a: torch.Tensor, b: torch.Tensor, weight: torch.Tensor | float
) -> torch.Tensor:
    same = (graph.owners[a] == graph.owners[b]).float()
    return functional.binary_cross_entropy_with_logits(
        odds, same, weight * (graph.weights[a] * graph.weights[b]).sqrt()
    )


def true_overlaps(sample: Sample, members: Bools) -> tuple[Floats, Floats]:
    """Each segment's greatest IoU with a true object, and the share of its pixels that the truth covers."""
    shared = members.astype(np.float32) @ sample.instances
    known = shared.sum(axis=1, keepdims=True)
    overlaps = shared / (known + sample.instances.sum(axis=0) - shared)
    return overlaps.max(axis=1, initial=0), known[:, 0] / (members @ sample.evidence.leaves.areas)


def fit_wholeness(inputs: Floats, overlaps: Floats, weights: Floats, draws: int) -> Head:
    """From a proposal's features and cues to its overlap with a true object, and whether that is a match."""
    torch.manual_seed(0)
    network = Network(inputs[::50].astype(np.float32), (96, 48, 2), 0.1)
    x, targets = (
        torch.from_numpy(inputs),
        torch.tensor(np.column_stack([overlaps, overlaps > 0.5]), dtype=torch.float32),
    )
    batches = iter(np.random.default_rng(0).choice(len(x), (draws // 512, 512), p=weights / weights.sum()))

    def loss() -> torch.Tensor:
        rows = next(batches)
        return functional.binary_cross_entropy_with_logits(network(x[rows].float()), targets[rows])

    descend(network, draws // 512, loss)
    return network.head(WHOLENESS_OUTPUTS)
