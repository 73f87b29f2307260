"""The results of an evaluation as Wu's figures 5 and 7."""

from collections.abc import Mapping, Sequence
from itertools import groupby
from pathlib import Path
from typing import Any

from matplotlib import rc_context
from matplotlib.figure import Figure
from matplotlib.patches import Rectangle

from hier_seg.evaluation.ablation import BASELINE

_AXES = {"information_gain": "mean information gain, bits", "mean_class_recall": "mean class recall, %"}
_INCHES_PER_CLASS = 0.2


def save_plots(results: Mapping[str, Any], folder: Path) -> None:
    """Write `confusion.png` and `curves.png`, where the results have them."""
    with rc_context({"text.parse_math": False, "savefig.dpi": 110}):
        if "confusion" in results:
            _confusion(results["confusion"]).savefig(folder / "confusion.png")
        if "curves" in results:
            _curves(results["curves"], results["ablation"][BASELINE]).savefig(folder / "curves.png")


def _curves(curves: Mapping[str, Sequence[Mapping[str, Any]]], flat: Mapping[str, Any]) -> Figure:
    figure = Figure((11, 4.5), layout="constrained")
    for axes, (key, heading) in zip(figure.subplots(1, 2), _AXES.items(), strict=True):
        for name, points in curves.items():
            axes.plot([p["cumulative_accuracy"] for p in points], [p[key] for p in points], ".-", label=name)
        axes.plot(flat["cumulative_accuracy"], flat[key], "k*", label=BASELINE)
        axes.set(xlabel="cumulative accuracy, %", ylabel=heading)
        axes.grid(alpha=0.3)
    figure.axes[0].legend()
    return figure


def _confusion(levels: Sequence[Mapping[str, Any]]) -> Figure:
    """The most general level is on the left. Red squares hold the classes that the next level merges."""
    sides = [2 + _INCHES_PER_CLASS * len(level["columns"]) for level in levels]
    figure = Figure((sum(sides), max(sides)), layout="constrained")
    panels = figure.subplots(1, len(levels), width_ratios=[side - 1.5 for side in sides[::-1]], squeeze=False)
    for number, (axes, level) in enumerate(zip(panels[0, ::-1], levels, strict=True)):
        axes.imshow(level["percent"], cmap="Blues", vmin=0, vmax=100)
        axes.set_xticks(range(len(level["columns"])), level["columns"], rotation=90, fontsize=8)
        axes.set_yticks(range(len(level["rows"])), level["rows"], fontsize=8)
        axes.set(title=f"level {number}", xlabel="label", ylabel="truth")
        start = -0.5
        for _, members in groupby(level["groups"]):
            side = len(list(members))
            if side > 1:
                axes.add_patch(Rectangle((start, start), side, side, fill=False, edgecolor="red"))
            start += side
    return figure
