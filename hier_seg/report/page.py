"""One self-contained HTML page that shows each frame with its segment tree and label tree."""

import json
import zlib
from base64 import b64encode
from importlib.resources import files
from io import BytesIO
from pathlib import Path
from string import Template

import numpy as np
import PIL.Image

from hier_seg.arrays import Ints
from hier_seg.drawing import name_colors
from hier_seg.files import write_atomically
from hier_seg.frame import resample_ids
from hier_seg.hierarchy import Hierarchy
from hier_seg.report.results import describe
from hier_seg.scene.objects import Observation
from hier_seg.segmentation.tree import SegmentTree

_LARGEST_PICTURE = (800, 800)
"""Keeps a frame near 100 kB, so that a page of a thousand still opens."""


class Page:
    """A report, built up a frame at a time."""

    def __init__(self, title: str, hierarchy: Hierarchy) -> None:
        self._title = title
        self._hierarchy = hierarchy
        self._names: list[str] = []
        self._frames: list[str] = []

    def add(self, observation: Observation, tree: SegmentTree) -> None:
        """Add a frame."""
        picture, jpeg = PIL.Image.fromarray(observation.frame.color), BytesIO()
        picture.thumbnail(_LARGEST_PICTURE)
        picture.save(jpeg, "JPEG", quality=80)
        content = describe(observation) | {
            "picture": "data:image/jpeg;base64," + b64encode(jpeg.getvalue()).decode(),
            "regions": _packed(resample_ids(observation.labeling.instances, *picture.size)),
            "leaves": _packed(tree.leaf_image(*picture.size)),
            "parent": tree.parent.tolist(),
            "cut_cost": tree.cut_cost.astype(float).round(3).tolist(),
        }
        self._names.append(observation.frame.name)
        self._frames.append(_script(content))

    def write(self, file: Path) -> None:
        """Save the page."""
        names = self._hierarchy.names
        labels = [
            [name, {"ancestors": self._hierarchy.ancestors(name), "color": color}]
            for name, color in zip(names, name_colors(names).tolist(), strict=True)
        ]
        contents = _script({"title": self._title, "frames": self._names, "labels": labels})
        html, css, js = (
            files(__package__).joinpath(f"page.{kind}").read_text(encoding="utf-8")
            for kind in ("html", "css", "js")
        )
        page = Template(html).substitute(css=css, js=js, data="\n".join([contents, *self._frames]))
        write_atomically(file, page.encode())


def _packed(ids: Ints) -> str:
    """An id image as deflated little-endian int32. A PNG would not do: browsers alter pixels read back."""
    return b64encode(zlib.compress(np.ascontiguousarray(ids, "<i4").data, 4)).decode()


def _script(content: object) -> str:
    """Data that no name within it can turn into markup."""
    text = json.dumps(content, separators=(",", ":")).replace("<", "\\u003c")
    return f'<script type="application/json">{text}</script>'
