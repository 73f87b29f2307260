"""Every fenced block of the README and the docs, in its page's order, on small rendered inputs."""

import shutil
from contextlib import ExitStack
from functools import cache
from itertools import islice

import pytest
from click.testing import CliRunner

from hier_seg.cli.main import main
from hier_seg.datasets.bag_writer import write_bag
from hier_seg.hierarchy_file import DEFAULT_HIERARCHY
from hier_seg.labeling import fitting
from hier_seg.labeling.parts import training as part_training
from hier_seg.labeling.training import train as class_training
from hier_seg.sim import views

from .reader import PAGES, Reader, blocks

UP = ("--input", "kitchen_bag", "--loop")
FOLDERS = ("my_frames", "other_frames", "nyu/train", "DATA/nyu/train", "DATA/doors/train")
"""What the pages call the reader's own frame folders."""
PRINTS = {
    "README.md": "1001_fridge_handle: found fridge_handle",
    "architecture.md": "1000_fridge_far fridge [",
    "teaching.md": "1000_counter: found ada_mug",
}


@pytest.fixture(scope="module")
def in_small(tmp_path_factory):
    """Five views of the pages' seeds are rendered, and no others. A head is fitted to few draws."""

    def few(render):
        cached = cache(lambda seed: list(islice(render(seed), 5)))
        return lambda seed: cached(seed) if seed in (0, 1000, 1001) else []

    def fit_briefly(*arguments, **settings):
        return fitting.fit_mlp(*arguments, **settings | {"draws": 4000})

    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("XDG_DATA_HOME", str(tmp_path_factory.mktemp("taught")))  # Other tests must not learn.
        for name in ("training_views", "close_ups"):
            patch.setattr(views, name, few(getattr(views, name)))
        for module in (class_training, part_training):
            patch.setattr(module, "fit_mlp", fit_briefly)
        yield


@pytest.fixture(scope="module")
def inputs(in_small, tmp_path_factory):
    """A folder with all that the pages take for given."""
    folder = tmp_path_factory.mktemp("inputs")
    CliRunner().invoke(main, ["sim", "render", "--seeds", "1000:1001", "--out", str(folder / "frames")])
    for name in FOLDERS:  # Two frames, each with a handle, are enough.
        shutil.copytree(folder / "frames", folder / name)
        for file in (folder / name).glob("*/*"):
            if file.stem not in ("1000_fridge_handle", "1000_kitchen"):
                file.unlink()
    write_bag(folder / "kitchen_bag", [frame for frame, _ in views.kitchen_views()])
    shutil.copyfile(DEFAULT_HIERARCHY, folder / "my_labels.yaml")
    return folder


@pytest.fixture(scope="module")
def system(inputs):
    """Gives the running nodes. They start when a page first needs them, and serve the later pages too."""
    with ExitStack() as stack:

        @cache
        def start():
            pytest.importorskip("rclpy")
            from .system import running

            return stack.enter_context(running(UP, inputs))

        def system(*arguments):
            assert arguments in ((), UP), "the pages share one `hier-seg up`, since each start takes seconds"
            return start()

        yield system


@pytest.mark.parametrize("page", [page for page in PAGES if blocks(page)], ids=lambda page: page.name)
def test_a_reader_can_follow(page, inputs, system, tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(shutil.copytree(inputs, tmp_path / "home"))
    reader = Reader(system)
    for language, text in blocks(page):
        reader.follow(language, text)
    assert PRINTS.get(page.name, "") in capsys.readouterr().out
