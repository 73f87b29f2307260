"""Where trained heads are kept. See docs/training.md."""

from pathlib import Path

from hier_seg.errors import ModelError

SHIPPED = Path(__file__).parents[1] / "data"
CLASSES = "classes.npz"
PARTS = "parts"
OBJECTS = "objects"
GROUPING = ("embedding", "borders", "wholeness")
"""The heads in `OBJECTS` that say what belongs together."""


def locate_heads(folder: Path | None) -> list[Path]:
    """The class head, and the folders of part and grouping heads. What a model lacks is as shipped."""
    folder = folder or SHIPPED
    if not any((folder / name).exists() for name in (CLASSES, PARTS)):
        raise ModelError(f"{folder} holds no {CLASSES}: name a folder that `hier-seg train` wrote")
    return [(folder if (folder / name).exists() else SHIPPED) / name for name in (CLASSES, PARTS, OBJECTS)]
