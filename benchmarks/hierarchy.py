"""The default hierarchy against one ten times as large."""

import os
from functools import partial
from unittest.mock import patch

from benchmarks.data import TABLE
from benchmarks.table import COMMAND, LIBRARY, Row
from benchmarks.timing import hier_seg, race
from hier_seg.hierarchy_file import DEFAULT_HIERARCHY, load_hierarchy
from hier_seg.perception import Perception

_VARIANTS = ("antique", "modern", "tiny", "huge", "wooden", "metal", "striped", "broken", "shiny")


def ten_times(data):
    """A quick run only doubles it."""
    files = DEFAULT_HIERARCHY, _enlarged(data.new_folder(), _VARIANTS[: 1 if data.quick else None])
    default, large = map(load_hierarchy, files)

    def row(feature, interface, case, values, unit="ms", at_most=10):
        case, yardstick = f"{len(large)} labels, {case}", f"{len(default)} labels"
        return Row(feature, interface, case, values[1], unit, yardstick, values[0], at_most)

    loading = race(*((load_hierarchy, [file] * 5) for file in files))
    yield row("hierarchy", LIBRARY, "loading", [times.median for times in loading])

    cache = {"XDG_CACHE_HOME": str(data.new_folder())}
    arguments = ("find", "coke", data.copy(TABLE, 1), "--hierarchy")
    first, warm = ([hier_seg(*arguments, x, env=os.environ | cache) for x in files] for _ in range(2))
    yield Row("find", COMMAND, "first start, which compiles the networks", first[0].seconds, "s")
    yield row("find", COMMAND, "first start, which embeds the names", [x.seconds for x in first], "s")
    yield row("find", COMMAND, "first start, peak memory", [x.megabytes for x in first], "MB")
    yield row("find", COMMAND, "warm start", [x.seconds for x in warm], "s")
    yield row("find", COMMAND, "warm start, peak memory", [x.megabytes for x in warm], "MB")

    with patch.dict(os.environ, cache):
        perceptions, frames = list(map(Perception, (default, large))), data.frames(TABLE, 10)
        for feature, budget in (("label", 0), ("crops", 2)):
            times = race(*((partial(x.perceive, crop_budget=budget), frames) for x in perceptions))
            yield row(feature, LIBRARY, f"frame with {budget} crops", [x.median for x in times])


def _enlarged(folder, variants):
    """The default hierarchy's file, with more types under each label."""
    names = load_hierarchy().names[1:]
    lines = [f"{variant}_{name}: {{type_of: {name}}}" for name in names for variant in variants]
    (folder / "hierarchy.yaml").write_text("\n".join([DEFAULT_HIERARCHY.read_text(), *lines]))
    return folder / "hierarchy.yaml"
