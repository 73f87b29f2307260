"""Where trained heads are kept. See docs/training.md."""

from pathlib import Path

from hier_seg.errors import ModelError

SHIPPED = Path(__file__).parents[1] / "data"
CLASSES = "classes.npz"
PARTS = "parts"


def locate_heads(folder: Path | None) -> tuple[Path, Path]:
    """The class head and the folder of part heads. A model that has only one gets the other as shipped."""
    folder = folder or SHIPPED
    if not any((folder / name).exists() for name in (CLASSES, PARTS)):
        raise ModelError(f"{folder} holds no {CLASSES}: name a folder that `hier-seg train` wrote")
    classes, parts = ((folder if (folder / name).exists() else SHIPPED) / name for name in (CLASSES, PARTS))
    return classes, parts
