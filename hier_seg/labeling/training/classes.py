"""Which classes a head learns from a set of frame folders, and each pixel's class."""

from collections import Counter
from collections.abc import Collection

import numpy as np

from hier_seg.arrays import Ints
from hier_seg.datasets.folder import FrameFolder
from hier_seg.datasets.truth import class_names
from hier_seg.errors import InputError, UnknownLabelError
from hier_seg.hierarchy import UNKNOWN, Hierarchy

UNLABELLED = 0
MIN_FINE_FRAMES = 30
"""A name in `fine/` becomes a class if it is in this many frames. Rarer ones are better scored from text."""
_CATCH_ALL = "other"  # NYU's otherprop, otherfurniture and otherstructure.


class Truth:
    """A folder's ground truth as label ids of a hierarchy."""

    def __init__(self, folder: FrameFolder, hierarchy: Hierarchy, merged: Collection[str] = ()) -> None:
        """Everything below a label in `merged` counts as that label."""
        self.folder = folder
        self._hierarchy = hierarchy
        self._merged = {hierarchy.resolve(name) for name in merged}
        self._names = class_names(folder.path)
        self._fine = self._fine_table() if (folder.path / "fine").is_dir() else None

    def __getitem__(self, name: str) -> Ints:
        """The frame's image of label ids."""
        given = self.folder.label(name)
        camera = self.folder.intrinsics
        if given.shape != (camera.height, camera.width):
            raise InputError(
                f"{self.folder.path}: label/{name}.png is not {camera.width}x{camera.height} like its frame"
            )
        present = np.flatnonzero(np.bincount(given.ravel()))
        table = np.zeros(present[-1] + 1, np.uint16)
        table[present] = [self._label_id(n, name) if n else UNLABELLED for n in present]
        ids = table[given]
        if self._fine is not None:
            finer = self._fine[self.folder.label(name, "fine")]
            vague = np.char.startswith(self._hierarchy.names, _CATCH_ALL)[ids]
            ids = np.where(vague & (finer != UNLABELLED), finer, ids)
        return ids

    def _label_id(self, given: int, frame: str) -> int:
        where = f"{self.folder.path}: label/{frame}.png"
        if given not in self._names:
            raise InputError(f"{where} has the id {given}, which the folder's list of labels lacks")
        try:
            name = self._hierarchy.resolve(self._names[given])
        except UnknownLabelError as error:
            raise InputError(f"{where} has an {error}") from error
        whole = next((x for x in (name, *self._hierarchy.ancestors(name)) if x in self._merged), name)
        return self._hierarchy.ids[whole]

    def _fine_table(self) -> Ints:
        """From the ids in `fine/` to label ids, for the names that split a catch-all class."""
        frames: Counter[int] = Counter()
        for name in self.folder.names:
            frames.update(np.flatnonzero(np.bincount(self.folder.label(name, "fine").ravel())).tolist())
        table = np.zeros(2**16, np.uint16)
        for given, name in class_names(self.folder.path, "fine").items():
            new = name in self._hierarchy and name not in (UNKNOWN, *self._names.values())
            if new and frames[given] >= MIN_FINE_FRAMES and not self._hierarchy.wholes(name):
                table[given] = self._hierarchy.ids[name]
        return table
