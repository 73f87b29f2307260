"""Arrays that are slow to make and safe to lose, kept in the user's cache folder."""

import contextlib
import io
import zipfile
from pathlib import Path
from typing import Any

import numpy as np
import platformdirs

from hier_seg.files import write_atomically


def load(name: str) -> dict[str, Any]:
    """What was stored under a name, or nothing if that is absent or fails its checksum."""
    try:
        with _path(name).open("rb") as file:
            return dict(np.load(file))
    except (OSError, ValueError, EOFError, zipfile.BadZipFile):
        return {}


def store(name: str, **arrays: Any) -> None:
    """Keep arrays for the next start. On a read-only or full disk, that start is merely slower."""
    content = io.BytesIO()
    np.savez(content, **arrays)
    with contextlib.suppress(OSError):
        write_atomically(_path(name), content.getvalue())


def _path(name: str) -> Path:
    return platformdirs.user_cache_path("hier_seg") / f"{name}.npz"
