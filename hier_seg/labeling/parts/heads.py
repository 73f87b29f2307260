"""The trained heads behind the parts, and their files."""

from __future__ import annotations

from collections.abc import Collection
from dataclasses import dataclass, fields
from pathlib import Path

import numpy as np

from hier_seg.arrays import Floats
from hier_seg.labeling.head import Head, load_head, save_head

REST = "rest"
"""The class of whatever is none of a head's parts."""


@dataclass(frozen=True, eq=False)
class PartHeads:
    """The first three read the backbone's tokens. An outline reads the cues around one pixel."""

    doors: Head
    furniture: Head
    mugs: Head
    door_outline: Head
    mug_outline: Head

    @classmethod
    def load(cls, folder: Path) -> PartHeads:
        return cls(*(load_head(folder / f"{field.name}.npz") for field in fields(cls)))

    def save(self, folder: Path) -> None:
        folder.mkdir(parents=True, exist_ok=True)
        for name, head in vars(self).items():
            save_head(head, folder / f"{name}.npz")


def share_of(head: Head, shares: Floats, names: Collection[str]) -> Floats:
    """The summed share of some of a head's classes."""
    return np.asarray(shares @ np.array([name in names for name in head.classes], np.float32))
