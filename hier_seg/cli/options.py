"""Arguments and options that several subcommands share."""

from __future__ import annotations

import functools
import math
from collections.abc import Callable, Iterator
from dataclasses import dataclass, fields
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from hier_seg.datasets.topics import Topics

if TYPE_CHECKING:
    from hier_seg.datasets.source import Frames
    from hier_seg.frame import Frame
    from hier_seg.hierarchy import Hierarchy

Decorator = Callable[[Callable[..., Any]], Callable[..., Any]]
PATH = click.Path(exists=True, path_type=Path)
FILE = click.Path(exists=True, dir_okay=False, path_type=Path)


@dataclass(frozen=True)
class Input:
    """INPUT, and how to read it."""

    path: Path
    depth: Path | None
    camera: Path | None
    topics: Topics
    fixed_frame: str | None

    def open(self) -> Frames:
        """Check the input, and give its frames."""
        from hier_seg.datasets.source import open_frames

        return open_frames(
            self.path, depth=self.depth, camera=self.camera, topics=self.topics, fixed_frame=self.fixed_frame
        )


@dataclass(frozen=True)
class Live:
    """The camera of a running system, where no input is given."""

    topics: Topics
    fixed_frame: str | None


@dataclass(frozen=True)
class Models:
    """What a labeler is made from. None stands for the default."""

    hierarchy: Path | None
    model: Path | None
    models_dir: Path | None
    taught: Path | None

    def load_hierarchy(self) -> Hierarchy:
        """The label hierarchy, without taught objects."""
        from hier_seg.hierarchy_file import load_hierarchy

        return load_hierarchy(self.hierarchy)

    def arguments(self) -> dict[str, Any]:
        """The keyword arguments of `Labeler` and `Perception`."""
        return vars(self) | {"hierarchy": self.load_hierarchy()}


def progress(frames: Frames, description: str) -> Iterator[Frame]:
    """The frames, read one ahead in the background, under a progress bar on a terminal."""
    from tqdm import tqdm

    from hier_seg.datasets.prefetch import prefetch

    yield from tqdm(prefetch(frames), description, total=len(frames), unit="frame", disable=None)


def _together(*parameters: Decorator) -> Decorator:
    """Several parameters as one decorator."""
    return lambda command: functools.reduce(lambda inner, declare: declare(inner), parameters[::-1], command)


def _grouped(name: str, build: Callable[[dict[str, Any]], object], *parameters: Decorator) -> Decorator:
    """Declare parameters, and hand the command the one value that `build` takes out of them."""

    def decorate(command: Callable[..., Any]) -> Callable[..., Any]:
        @functools.wraps(command)
        def call(*arguments: Any, **values: Any) -> Any:
            values[name] = build(values)
            return command(*arguments, **values)

        return _together(*parameters)(call)

    return decorate


def _input(values: dict[str, Any]) -> Input | Live:
    topics = Topics.read(values.pop)
    path, depth, camera, fixed_frame = map(values.pop, ("path", "depth", "camera", "fixed_frame"))
    if path:
        return Input(path, depth, camera, topics, fixed_frame)
    if depth or camera:
        raise click.UsageError("a depth image or a calibration file is for an input, not for a live camera")
    return Live(topics, fixed_frame)


def _models(values: dict[str, Any]) -> Models:
    return Models(*(values.pop(field.name) for field in fields(Models)))


def _specificity(context: click.Context, parameter: click.Parameter, text: str | None) -> float:
    if text is None:
        from hier_seg.labeling.labeler import DEFAULT_SPECIFICITY

        return DEFAULT_SPECIFICITY
    try:
        value = math.inf if text.lower() == "max" else float(text)
    except ValueError:
        value = math.nan
    if not value >= 0:
        raise click.BadParameter(f"{text!r} is neither `max` nor a number from 0 up")
    return value


_reading_options = _together(
    click.option("--camera", type=FILE, help="ROS calibration file. Default: the input's own."),
    click.option("--color-topic", metavar="TOPIC", help="Colour images, where a bag leaves a choice."),
    click.option("--depth-topic", metavar="TOPIC", help="Depth images, likewise."),
    click.option("--color-info-topic", metavar="TOPIC", help="The colour CameraInfo, likewise."),
    click.option("--depth-info-topic", metavar="TOPIC", help="The depth CameraInfo, likewise."),
    click.option("--cloud-topic", metavar="TOPIC", help="An organised XYZRGB cloud in place of images."),
    click.option("--fixed-frame", metavar="FRAME", help="World frame, z up. Default: map or odom."),
)

input_argument = _grouped(
    "source",
    _input,
    click.argument("path", metavar="INPUT", type=PATH),
    click.argument("depth", metavar="[DEPTH]", type=FILE, required=False),
    _reading_options,
)
"""Gives the command `source: Input`. It goes after the command's own arguments."""

optional_input_argument = _grouped(
    "source",
    _input,
    click.argument("path", metavar="[INPUT]", type=PATH, required=False),
    click.argument("depth", metavar="[DEPTH]", type=FILE, required=False),
    _reading_options,
)
"""Gives the command `source: Input | Live`."""

input_option = _grouped(
    "source",
    _input,
    click.option("--input", "path", type=PATH, help="Frame folder, colour image, PCD cloud or bag."),
    click.option("--depth", type=FILE, help="The depth image that goes with a colour image."),
    _reading_options,
)
"""Gives the command `source: Input | Live`."""

hierarchy_option = click.option("--hierarchy", type=FILE, help="Label hierarchy. Default: the shipped one.")
models_dir_option = click.option(
    "--models-dir", type=click.Path(path_type=Path), help="Backbones from `hier-seg models`, for no download."
)
taught_option = click.option(
    "--taught",
    type=click.Path(dir_okay=False, path_type=Path),
    help="File of taught objects. Default: the one in your data folder, which the nodes read too.",
)
params_file_option = click.option(
    "--params-file", type=FILE, help="ROS parameters, read on top of config/perception.yaml."
)

model_options = _grouped(
    "models",
    _models,
    hierarchy_option,
    click.option("--model", type=PATH, help="Model from `hier-seg train`. Default: the shipped one."),
    models_dir_option,
    taught_option,
)
"""Gives the command `models: Models`."""

specificity_option = click.option(
    "--specificity",
    metavar="NUMBER|max",
    callback=_specificity,
    help="How much a specific label is worth against a safe, general one. `max` never hedges.",
)

crops_option = click.option(
    "--crops",
    type=click.IntRange(min=0),
    default=8,
    help="Most objects per frame to name from text, such as `coke`.",
)

out_option = click.option(
    "--out", required=True, type=click.Path(file_okay=False, path_type=Path), help="Folder for the results."
)
