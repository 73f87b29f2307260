"""Label a folder in every setting of Wu's table I and figure 5, with one backbone pass per frame."""

import math
from collections import defaultdict
from dataclasses import asdict, dataclass
from functools import cache
from itertools import compress
from typing import Any

import numpy as np

from hier_seg.arrays import Ints
from hier_seg.evaluation.classes import Classes
from hier_seg.evaluation.labeling import LabelingScores, confusions, score_labeling
from hier_seg.evaluation.panoptic import PanopticTally
from hier_seg.labeling.evidence import Evidence
from hier_seg.labeling.labeler import DEFAULT_SPECIFICITY, Labeler
from hier_seg.labeling.proposals.trees import TREES

SWEEP = (*(factor * DEFAULT_SPECIFICITY for factor in (0, 0.25, 0.5, 1, 2, 4)), math.inf)
BASELINE = "leaves, base classes"
FLAT_TREES = "trees, base classes"
HIERARCHICAL = "trees, hierarchy"


@dataclass(frozen=True)
class Setting:
    """One way to run the CRF."""

    specificity: float = math.inf
    """At infinity it uses the base classes alone, as the paper's flat rows do."""
    trees: tuple[str, ...] = TREES
    labels: tuple[str, ...] | None = None
    crops: int = 0


class LabelingTrial:
    """Sums a confusion matrix, and the matches of whole objects, for each setting over some frames."""

    def __init__(
        self, labeler: Labeler, classes: Classes, specificity: float, *, crops: int, ablation: bool
    ) -> None:
        self._labeler, self._classes = labeler, classes
        self._product = {"default": Setting(specificity, crops=crops), "max": Setting(crops=crops)}
        self._rows = _rows(specificity) if ablation else {}
        self._by_level = [_level_setting(classes, level) for level in classes.levels] if ablation else []
        self._curves = {"default trees": [Setting(value) for value in SWEEP]} if ablation else {}
        swept = (setting for curve in self._curves.values() for setting in curve)
        reported = (*self._product.values(), *self._rows.values())
        shape = (len(classes.names), len(classes.hierarchy))
        self._counts = {
            setting: np.zeros(shape, np.int64) for setting in (*reported, *self._by_level, *swept)
        }
        self._objects = {setting: PanopticTally(classes) for setting in reported}
        self._solves: dict[Setting, list[tuple[float, bool]]] = defaultdict(list)

    def add(self, evidence: Evidence, truth: Ints, instances: Ints | None) -> None:
        """Label one frame in every setting. Without true `instances`, whole objects are not scored."""
        score = cache(lambda trees, crops: self._labeler.score(evidence, trees=trees, crop_budget=crops))
        for setting, counts in self._counts.items():
            scored = score(setting.trees, setting.crops)
            labeling = self._labeler.decide(scored, specificity=setting.specificity, labels=setting.labels)
            self._solves[setting].append((labeling.timings_ms["crf"], labeling.optimal))
            counts += self._classes.count(truth, labeling.labels)
            if instances is not None and setting in self._objects:
                self._objects[setting].add(labeling, truth, instances)

    def results(self) -> dict[str, Any]:
        """Every figure, as plain data."""
        results: dict[str, Any] = {
            "labeling": {name: self._row(s) for name, s in self._product.items()},
            "confusion": list(map(asdict, confusions(self._counts[self._product["max"]], self._classes))),
        }
        if self._rows:
            results["ablation"] = {name: self._row(s) for name, s in self._rows.items()}
            results["recall_by_level"] = self._table_one()
            results["curves"] = {name: list(map(self._point, curve)) for name, curve in self._curves.items()}
        return results

    def _scores(self, setting: Setting) -> LabelingScores:
        return score_labeling(self._counts[setting], self._classes)

    def _row(self, setting: Setting) -> dict[str, Any]:
        times, optimal = zip(*self._solves[setting], strict=True)
        median, tail = np.percentile(times, [50, 99]).tolist()
        solver = {"crf_median_ms": median, "crf_p99_ms": tail, "crf_optimal": 100 * float(np.mean(optimal))}
        tally = self._objects.get(setting)
        return (
            asdict(self._scores(setting))
            | solver
            | (asdict(tally.scores()) if tally and tally.frames else {})
        )

    def _point(self, setting: Setting) -> dict[str, Any]:
        specificity = setting.specificity if math.isfinite(setting.specificity) else "max"
        row = {k: value for k, value in self._row(setting).items() if not isinstance(value, dict)}
        return {"specificity": specificity, **row}

    def _table_one(self) -> dict[str, dict[str, list[float]]]:
        """As in the paper, the hierarchical row is run once per level, with that level's labels."""
        tables = {}
        for measure in ("level_recall", "merged_recall"):
            table = {
                name: list(getattr(self._scores(setting), measure))
                for name, setting in self._rows.items()
                if name in (BASELINE, FLAT_TREES)
            }
            table[HIERARCHICAL] = [getattr(self._scores(s), measure)[n] for n, s in enumerate(self._by_level)]
            table["gain over leaves"] = np.subtract(table[HIERARCHICAL], table[BASELINE]).tolist()
            tables[measure] = table
        return tables


def _rows(specificity: float) -> dict[str, Setting]:
    return {
        BASELINE: Setting(trees=()),
        **{f"{kind} tree, base classes": Setting(trees=(kind,)) for kind in TREES},
        "no min_cut tree, base classes": Setting(trees=tuple(kind for kind in TREES if kind != "min_cut")),
        FLAT_TREES: Setting(),
        HIERARCHICAL: Setting(specificity),
    }


def _level_setting(classes: Classes, level: tuple[str, ...]) -> Setting:
    return Setting(0.0, labels=tuple(compress(classes.hierarchy.names, classes.labels_under(level))))
