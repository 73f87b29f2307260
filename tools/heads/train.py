"""Fit the shipped class head, the grouping heads and the scorers' calibrations. See docs/training.md.

    pip install torch
    python tools/heads/train.py DATA WORK

It takes about 50 minutes and 14 GB on two cores. WORK is a folder for caches.
"""

from pathlib import Path

import calibration
import click
import folds
from corpus import corpus
from samples import sample_of
from tqdm import tqdm

from hier_seg.datasets.folder import FrameFolder
from hier_seg.labeling.model_folder import SHIPPED


@click.command()
@click.argument("data", type=click.Path(exists=True, path_type=Path))
@click.argument("work", type=click.Path(path_type=Path))
def main(data: Path, work: Path) -> None:
    work.mkdir(parents=True, exist_ok=True)
    entries = list(corpus(data, work))
    samples = [sample_of(entry) for entry in tqdm(entries, "views")]
    folders = dict(zip(folds.halves(work), ({1}, {0}), strict=True)) | {SHIPPED: {0, 1}}
    for folder, used in folders.items():
        folds.train_affinity([sample for sample in samples if sample.fold % 2 in used], folder)
    affinities = folds.held_out_affinities(samples, work)
    folds.train_classes(samples, affinities, folders)
    folds.train_wholeness(samples, affinities, work, folders)

    plain = [entry for entry in entries if entry.source == "nyu" and not entry.view]
    dense, doubts, things = calibration.observe(plain, FrameFolder(data / "nyu/train"), work)
    scorers = {
        "dense": dense,
        "opinion": calibration.opinion_rows(doubts),
        "naming": calibration.naming_rows(things),
        "taught": calibration.taught_rows(things),
    }
    for name, rows in scorers.items():
        folds.store(calibration.fit_logistic(rows, noisy=name == "naming"), SHIPPED, name)


if __name__ == "__main__":
    main()
