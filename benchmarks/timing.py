"""Wall-clock times of calls and of commands."""

import contextlib
import subprocess
import sys
import tempfile
import time
from dataclasses import dataclass, field
from itertools import islice
from pathlib import Path

import numpy as np
import psutil

from benchmarks.table import COMMAND, Row
from hier_seg.datasets.source import open_frames

PROGRAM = Path(sys.executable).with_name("hier-seg")
_TURNS = 5
"""Rivals take turns, so that all meet the same load. Changing after every call would empty the caches."""
_POLL = 0.005


@dataclass
class Times:
    """What each call gave, and how many milliseconds it took."""

    results: list = field(default_factory=list)
    ms: list = field(default_factory=list)

    @property
    def median(self):
        return float(np.median(self.ms))

    @property
    def mean(self):
        return float(np.mean(self.ms))

    def call(self, work, *arguments, **options):
        start = time.perf_counter()
        self.results.append(work(*arguments, **options))
        self.ms.append(1e3 * (time.perf_counter() - start))
        return self.results[-1]


def race(*rivals):
    """The `Times` of each (work, inputs), in turns. Each first warms up, on its last input."""
    for work, inputs in rivals:
        work(inputs[-1])
    times = [Times() for _ in rivals]
    for turn in range(_TURNS):
        for own, (work, inputs) in zip(times, rivals, strict=True):
            for item in inputs[turn * len(inputs) // _TURNS : (turn + 1) * len(inputs) // _TURNS]:
                own.call(work, item)
    return times


def timed(work, inputs):
    return race((work, inputs))[0]


@dataclass(frozen=True)
class Run:
    seconds: float
    megabytes: float
    """The peak of resident memory."""


def run(*command, env=None):
    """A process from start to exit. Its memory is sampled, since `ru_maxrss` would count this process's."""
    with tempfile.TemporaryFile("w+") as log:
        start, peak = time.perf_counter(), 0
        process = psutil.Popen(list(map(str, command)), env=env, stdout=subprocess.DEVNULL, stderr=log)
        while process.poll() is None:
            with contextlib.suppress(psutil.NoSuchProcess):
                peak = max(peak, process.memory_info().rss)
            time.sleep(_POLL)
        if process.returncode:
            log.seek(0)
            raise RuntimeError(f"{command} failed: {log.read()}")
        return Run(time.perf_counter() - start, peak / 1e6)


def hier_seg(*arguments, env=None):
    return run(PROGRAM, *arguments, env=env)


def warm_start(feature, case, *command, at_most=None):
    """The second of two runs."""
    run(*command)
    return Row(feature, COMMAND, case, run(*command).seconds, "s", at_most=at_most)


def over_folders(feature, case, folders, arguments, work=None, at_most=1.15):
    """Rows for `hier-seg ARGUMENTS FOLDER` on a short and a long folder, beside `work` on each frame.

    The long folder begins with the short one, so the difference is free of the start.
    """
    few, many = map(open_frames, folders)
    library = work and timed(work, list(islice(many, len(few), len(few) + 100)))
    short, long = (hier_seg(*arguments, folder) for folder in folders)
    ms = 1e3 * (long.seconds - short.seconds) / (len(many) - len(few))
    beside = ("the library", library.mean, at_most) if library else ()
    if ms > 0:  # In a quick run, the noise of the start can outweigh the frames.
        yield Row(feature, COMMAND, f"{case}, per frame", ms, "ms", *beside)
    case, tenth = f"{case}, {len(many)} frames", f"{len(few)} of them"
    yield Row(feature, COMMAND, case, long.seconds, "s", tenth, short.seconds, 10)
    yield Row(feature, COMMAND, f"{case}, peak memory", long.megabytes, "MB", tenth, short.megabytes, 10)
