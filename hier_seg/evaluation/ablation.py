"""Label a folder in every setting of Wu's table I and figure 5, with one backbone pass per frame."""

import math
from collections import defaultdict
from collections.abc import Mapping
from dataclasses import asdict, dataclass
from itertools import compress
from typing import Any

import numpy as np

from hier_seg.arrays import Ints
from hier_seg.evaluation.classes import Classes
from hier_seg.evaluation.labeling import LabelingScores, confusions, score_labeling
from hier_seg.labeling.evidence import Evidence
from hier_seg.labeling.labeler import DEFAULT_SPECIFICITY, DEFAULT_TREES, Labeler
from hier_seg.labeling.result import Labeling
from hier_seg.labeling.trees import TREES

SWEEP = (*(factor * DEFAULT_SPECIFICITY for factor in (0, 0.25, 0.5, 1, 2, 4)), math.inf)
BASELINE = "leaves, base classes"
FLAT_TREES = "trees, base classes"
HIERARCHICAL = "trees, hierarchy"


@dataclass(frozen=True)
class Setting:
    """One way to run the CRF."""

    specificity: float = math.inf
    """At infinity it uses the base classes alone, as the paper's flat rows do."""
    trees: tuple[str, ...] = DEFAULT_TREES
    labels: tuple[str, ...] | None = None


class LabelingTrial:
    """Sums a confusion matrix for each setting over the frames that it is given."""

    def __init__(
        self, labeler: Labeler, classes: Classes, specificity: float, *, crops: int, ablation: bool
    ) -> None:
        self._labeler, self._classes, self._crops = labeler, classes, crops
        self._product = {"default": Setting(specificity), "max": Setting()}
        self._rows = _rows(specificity) if ablation else {}
        self._by_level = [_level_setting(classes, level) for level in classes.levels] if ablation else []
        self._curves = {
            name: [Setting(value, trees=trees) for value in SWEEP]
            for name, trees in (_forests() if ablation else {}).items()
        }
        swept = (setting for curve in self._curves.values() for setting in curve)
        settings = (*self._product.values(), *self._rows.values(), *self._by_level, *swept)
        shape = (len(classes.names), len(classes.hierarchy))
        self._counts = {setting: np.zeros(shape, np.int64) for setting in settings}
        self._finished = {setting: np.zeros(shape, np.int64) for setting in self._product.values()}
        """The counts after crops and parts, as in `hier-seg label`."""
        self._solves: dict[Setting, list[tuple[float, bool]]] = defaultdict(list)

    def add(self, evidence: Evidence, truth: Ints) -> Labeling:
        """Label one frame in every setting. Returns the CRF's labelling at the given specificity."""
        decided = {}
        for setting, counts in self._counts.items():
            labeling = self._labeler.decide(evidence, **vars(setting))
            self._solves[setting].append((labeling.timings_ms["crf"], labeling.optimal))
            counts += self._classes.count(truth, labeling.labels)
            if setting in self._finished:
                decided[setting], hedge = labeling, math.isfinite(setting.specificity)
                labeling = self._labeler.refine(evidence, labeling, crop_budget=self._crops, hedge=hedge)
                self._finished[setting] += self._classes.count(truth, labeling.labels)
        return decided[self._product["default"]]

    def results(self) -> dict[str, Any]:
        """Every figure, as plain data."""
        results: dict[str, Any] = {
            "labeling": {name: self._row(s, self._finished) for name, s in self._product.items()},
            "confusion": list(map(asdict, confusions(self._finished[self._product["max"]], self._classes))),
        }
        if self._rows:
            results["ablation"] = {name: self._row(s, self._counts) for name, s in self._rows.items()}
            results["recall_by_level"] = self._table_one()
            results["curves"] = {name: list(map(self._point, curve)) for name, curve in self._curves.items()}
        return results

    def _scores(self, setting: Setting) -> LabelingScores:
        return score_labeling(self._counts[setting], self._classes)

    def _row(self, setting: Setting, counts: Mapping[Setting, Ints]) -> dict[str, Any]:
        times, optimal = zip(*self._solves[setting], strict=True)
        median, tail = np.percentile(times, [50, 99]).tolist()
        solver = {"crf_median_ms": median, "crf_p99_ms": tail, "crf_optimal": 100 * float(np.mean(optimal))}
        return asdict(score_labeling(counts[setting], self._classes)) | solver

    def _point(self, setting: Setting) -> dict[str, Any]:
        specificity = setting.specificity if math.isfinite(setting.specificity) else "max"
        row = {
            k: value for k, value in self._row(setting, self._counts).items() if not isinstance(value, dict)
        }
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


def _forests() -> dict[str, tuple[str, ...]]:
    forests = {"default trees": DEFAULT_TREES, **{f"{kind} tree": (kind,) for kind in TREES}}
    return forests if set(DEFAULT_TREES) == set(TREES) else forests | {"all trees": TREES}


def _rows(specificity: float) -> dict[str, Setting]:
    others = {name: trees for name, trees in _forests().items() if name != "default trees"}
    return {
        BASELINE: Setting(trees=()),
        **{f"{name}, base classes": Setting(trees=trees) for name, trees in others.items()},
        FLAT_TREES: Setting(),
        HIERARCHICAL: Setting(specificity),
    }


def _level_setting(classes: Classes, level: tuple[str, ...]) -> Setting:
    return Setting(0.0, labels=tuple(compress(classes.hierarchy.names, classes.labels_under(level))))
