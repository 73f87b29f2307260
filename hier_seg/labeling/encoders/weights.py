"""Where pretrained weights come from: a folder that the user names, or the Hugging Face hub."""

import os
import shutil
from dataclasses import dataclass
from pathlib import Path

from hier_seg.errors import ModelError

MODELS_VARIABLE = "HIER_SEG_MODELS"
INT8_RANGES = Path(__file__).parents[2] / "data" / "int8_ranges.npz"
"""Measured by tools/calibrate_int8.py."""


@dataclass(frozen=True)
class HubFile:
    """One file of a model on the hub."""

    repository: str
    name: str

    def within(self, models_dir: Path) -> Path:
        """Its place in a folder of models."""
        return models_dir / self.repository.rpartition("/")[2] / self.name

    def locate(self, models_dir: Path | None = None) -> Path:
        """The file on disk. Only when no folder is named and the hub's cache lacks it is it downloaded."""
        folder = models_dir or os.environ.get(MODELS_VARIABLE)
        if not folder:
            return self.from_hub()
        folder = Path(folder).expanduser()
        if not self.within(folder).is_file():
            raise ModelError(
                f"{self.within(folder)} is missing: fill the folder with `hier-seg models {folder}`"
            )
        return self.within(folder)

    def copy_into(self, models_dir: Path) -> Path:
        """Put the file in a folder of models. An interrupted copy never has the file's name."""
        target = self.within(models_dir)
        target.parent.mkdir(parents=True, exist_ok=True)
        return shutil.copyfile(self.from_hub(), target.with_suffix(".partial")).replace(target)

    def from_hub(self) -> Path:
        """The file in the hub's cache, downloaded with a progress bar if need be."""
        import huggingface_hub as hub

        cached = hub.try_to_load_from_cache(self.repository, self.name)
        if isinstance(cached, str):
            return Path(cached)
        try:
            return Path(hub.hf_hub_download(self.repository, self.name))
        except Exception as error:  # The hub's HTTP client, and so its errors, differ between versions.
            raise ModelError(
                f"cannot download {self.repository}/{self.name} ({type(error).__name__}): connect to the "
                f"internet, or run `hier-seg models DIR` elsewhere, copy DIR here and set {MODELS_VARIABLE}"
            ) from error


DINOV2 = HubFile("facebook/dinov2-small", "model.safetensors")
SIGLIP = HubFile("google/siglip2-base-patch16-224", "model.safetensors")
SIGLIP_TOKENIZER = HubFile(SIGLIP.repository, "tokenizer.model")
ALL_FILES = (DINOV2, SIGLIP, SIGLIP_TOKENIZER)
