"""`python -m benchmarks [DATA]`: every feature's speed in one table. docs/benchmarks.md has the method."""

import argparse
import os
import pkgutil
import subprocess
import sys
import tempfile
import time
import traceback
from dataclasses import replace
from pathlib import Path

from huggingface_hub.constants import HF_HOME

from benchmarks.data import Data
from benchmarks.table import print_rows, read_rows, write_rows

SUITES = {
    "segment": "segmentation:segment",
    "label": "labeling:label",
    "crops": "labeling:crops",
    "find": "finding:find_rows",
    "teach": "teaching:teach",
    "train": "learning:train",
    "eval": "learning:evaluate",
    "reading": "files:reading",
    "report": "files:report",
    "simulator": "simulator:frame",
    "planning": "simulator:planning",
    "hierarchy": "hierarchy:ten_times",
    "ros": "ros:nodes",
}
"""Each is imported when its turn comes, so that all but the last run without ROS."""
OLDER_CPUS = ("AVX512_CORE_VNNI", "AVX2")


def parse_arguments():
    parser = argparse.ArgumentParser("python -m benchmarks", description=__doc__)
    add = parser.add_argument
    add("data", metavar="DATA", nargs="?", type=Path, help="real frames (default: rendered ones)")
    add("--only", metavar="NAME", nargs="+", action="extend", choices=SUITES, help=", ".join(SUITES))
    add("--quick", action="store_true", help="a tenth of the work, to try the command")
    add("--json", metavar="FILE", type=Path, help="also write the rows here")
    add(
        "--without-bf16",
        nargs="+",
        default=(),
        choices=OLDER_CPUS,
        help="then time `label` and `crops` again, with the networks held to these instructions",
    )
    arguments = parser.parse_args()
    if arguments.data and not arguments.data.is_dir():
        parser.error(f"{arguments.data} is not a folder: leave it out to use rendered frames")
    return arguments


def without_bf16(isa, data):
    """The labelling rows from a process that compiles its own networks. The goals are for a CPU with bf16."""
    file = data.new_folder() / "rows.json"
    limits = {"OV_CPU_MAX_ISA": isa, "ONEDNN_MAX_CPU_ISA": isa, "XDG_CACHE_HOME": str(file.parent)}
    options = [*([data.root] if data.root else []), *(["--quick"] if data.quick else []), "--json", file]
    command = [sys.executable, "-m", "benchmarks", *options, "--only", "label", "crops"]
    subprocess.run(command, env=os.environ | limits, stdout=subprocess.DEVNULL, check=True)
    for row in read_rows(file):
        yield replace(row, input=f"{isa}: {row.input}", at_most=None, at_least=None)


def suite(name, data):
    yield from pkgutil.resolve_name(f"benchmarks.{SUITES[name]}")(data)


def collect(suites):
    """The rows of all suites, and the names of those that broke off. One that does costs no other's rows."""
    rows, broken = [], []
    for name, more in suites.items():
        start = time.monotonic()
        try:
            rows.extend(more)
        except Exception:
            traceback.print_exc()
            broken.append(name)
        print(f"{name}: {time.monotonic() - start:.0f} s", file=sys.stderr)
    return rows, broken


def main():
    arguments = parse_arguments()
    with tempfile.TemporaryDirectory() as scratch:
        os.environ["XDG_DATA_HOME"] = scratch  # Neither use nor change the user's taught objects.
        os.environ["HF_HOME"] = HF_HOME  # A new cache keeps the downloads.
        data = Data(arguments.data, Path(scratch), arguments.quick)
        suites = {name: suite(name, data) for name in arguments.only or SUITES}
        rows, broken = collect(suites | {isa: without_bf16(isa, data) for isa in arguments.without_bf16})
    print_rows(rows, data.description)
    if arguments.json:
        write_rows(arguments.json, rows, data.description)
    if broken:
        sys.exit(f"broke off: {', '.join(broken)}")


if __name__ == "__main__":
    main()
