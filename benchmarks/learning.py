"""Training and evaluation, beside labelling the same frames."""

from benchmarks.data import OBJECTS, ROOMS, TRAINING
from benchmarks.labeling import without_crops
from benchmarks.table import COMMAND, LIBRARY, Row
from benchmarks.timing import Times, hier_seg, over_folders, timed
from hier_seg.datasets.folder import FrameFolder
from hier_seg.evaluation.folder import evaluate_labels
from hier_seg.hierarchy_file import load_hierarchy
from hier_seg.labeling.encoders.dinov2 import TRAINING_SIZE, Backbone
from hier_seg.labeling.labeler import Labeler
from hier_seg.labeling.training.train import collect_examples, fit_head


def train(data):
    """One view of each frame. The model is thrown away."""
    folders = data.tenfold(TRAINING, 20, labelled=True)
    folder, hierarchy, times = FrameFolder(folders[1]), load_hierarchy(), Times()
    labelling = timed(without_crops(), list(folder)[:10]).mean
    backbone = Backbone(size=TRAINING_SIZE)
    examples = times.call(list, collect_examples([folder], hierarchy, backbone, views=1))
    times.call(fit_head, examples, hierarchy)
    times.call(fit_head, examples, hierarchy, ridge=True)
    name, per_frame = data.name(TRAINING), times.ms[0] / len(folder)
    yield Row("train", LIBRARY, f"{name}, a view's examples", per_frame, "ms", "labelling it", labelling)
    for head, ms in zip(("mlp", "ridge"), times.ms[1:], strict=True):
        yield Row("train", LIBRARY, f"{name}, fitting {head} to {len(folder)} frames", ms / 1e3, "s")
    arguments = ("train", "--views", 1, "--head", "ridge", "--out", data.new_folder())
    yield from over_folders("train", f"{name}, ridge", folders, arguments)


def evaluate(data):
    folders = data.tenfold(ROOMS, 10, labelled=True)
    folder, labeler, name = FrameFolder(folders[1]), Labeler(), data.name(ROOMS)
    frames = list(folder)
    labelling = timed(without_crops(), frames).mean
    evaluate_labels(folder, frames[-1:], labeler)
    for case, ablation in (("with", True), ("without", False)):
        times = Times()
        times.call(evaluate_labels, folder, frames, labeler, ablation=ablation)
        case = f"{name}, {case} the ablation, per frame"
        yield Row("eval", LIBRARY, case, times.mean / len(frames), "ms", "labelling it", labelling)
    yield from over_folders("eval", name, folders, ("eval",))
    if data.root:
        seconds = hier_seg("eval", data.root / OBJECTS).seconds
        yield Row("eval", COMMAND, f"{OBJECTS}, {len(data.folder(OBJECTS))} frames", seconds, "s")
