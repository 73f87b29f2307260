"""The results of an evaluation as tables."""

from collections.abc import Iterator, Mapping, Sequence
from typing import Any

from rich import box
from rich.table import Table
from rich.text import Text

_HEADINGS = {
    "panoptic_quality": "panoptic quality",
    "whole": "whole objects",
    "miou": "mIoU",
    "mean_class_recall": "mean class recall",
    "pixel_accuracy": "pixel accuracy",
    "cumulative_accuracy": "cumul. accuracy",
    "information_gain": "information gain, bits",
    "consistent": "truth, ancestor or descendant",
    "class_level": "class level or finer",
    "crf_median_ms": "CRF median, ms",
    "crf_p99_ms": "CRF p99, ms",
    "crf_optimal": "CRF proven optimal",
}
_ABLATION = ("panoptic_quality", "whole", "miou", "mean_class_recall", "crf_median_ms", "crf_optimal")
_CURVE = ("cumulative_accuracy", "information_gain", "consistent", "class_level")
_FINDING = {
    "present": "frames with it",
    "found": "found",
    "found_interval": "95%",
    "absent": "without",
    "false_finds": "false finds",
    "false_finds_interval": "95%",
}
_COUNTS = {"tabletops": "Overlap F", "bare_names": "By a bare name", "teaching": "Taught from one view"}
_RECALLS = {"level_recall": "Wu's recall", "merged_recall": "Recall after merging"}


def tables(results: Mapping[str, Any]) -> Iterator[Table]:
    """A table for each part of the results. Figures are in percent unless their heading says otherwise."""
    if scores := results.get("segmentation"):
        yield _table("Segmentation", ["score"], {name: [value] for name, value in scores.items()})
    if settings := results.get("labeling"):
        iou, recall = settings["max"]["class_iou"], settings["max"]["class_recall"]
        yield _table("Classes, specificity max", ["IoU", "recall"], {n: [iou[n], recall[n]] for n in iou})
        rows = {heading: [s.get(key) for s in settings.values()] for key, heading in _HEADINGS.items()}
        by_level = zip(*(s["level_recall"] for s in settings.values()), strict=True)
        rows |= {f"recall at level {level}": list(values) for level, values in enumerate(by_level)}
        yield _table("Labelling, by specificity", list(settings), rows)
    if "ablation" in results:
        yield _measures("The CRF alone", results["ablation"], _ABLATION)
        for key, rows in results["recall_by_level"].items():
            levels = range(len(results["confusion"]))
            yield _table(_RECALLS[key], [f"level {level}" for level in levels], rows)
        points = {str(point["specificity"]): point for point in results["curves"]["default trees"]}
        yield _measures("The CRF alone, by specificity", points, _CURVE)
    if finding := results.get("finding"):
        rows = {name: [tally[key] for key in _FINDING] for name, tally in finding.items()}
        yield _table("Find", list(_FINDING.values()), rows)
    for key, title in {**_COUNTS, "confidence": "Confidence"}.items():
        if named := results.get(key):
            columns = [column.replace("_", " ") for column in next(iter(named.values()))]
            yield _table(title, columns, {name: list(row.values()) for name, row in named.items()})


def _measures(title: str, rows: Mapping[str, Mapping[str, Any]], keys: Sequence[str]) -> Table:
    return _table(
        title, [_HEADINGS[k] for k in keys], {n: [row.get(k) for k in keys] for n, row in rows.items()}
    )


def _table(title: str, columns: Sequence[str], rows: Mapping[str, Sequence[Any]]) -> Table:
    table = Table(box=box.SIMPLE_HEAD, show_edge=False, padding=0)
    table.add_column(title, no_wrap=True)
    for column in columns:
        table.add_column(column, justify="right", overflow="fold")
    for name, values in rows.items():
        table.add_row(Text(name), *map(_cell, values))  # As Text, a user's label is never read as markup.
    return table


def _cell(value: float | tuple[float, float] | None) -> str:
    if isinstance(value, tuple):
        return "{:.0f}-{:.0f}".format(*value)
    return "-" if value is None else f"{value:.1f}" if isinstance(value, float) else str(value)
