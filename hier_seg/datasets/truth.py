"""What the ids in a frame folder's label images mean. See docs/training.md."""

import csv
import json
from pathlib import Path

from hier_seg.errors import InputError
from hier_seg.hierarchy import normalize

_TABLES = {"label": "classes40.tsv", "fine": "classes_fine.tsv"}


def class_names(folder: Path, kind: str = "label") -> dict[int, str]:
    """The name of each id in `folder/kind`, without 0, which means unlabelled.

    They come from `labels.json` in the folder, or from NYU's table in it or beside it.
    """
    tables = [place / _TABLES[kind] for place in (folder, folder.resolve().parent)]
    files = [folder / "labels.json", *tables] if kind == "label" else tables
    file = next(filter(Path.is_file, files), None)
    if file is None:
        raise InputError(f'{folder} does not name its label ids: add labels.json, a list of {{"id", "name"}}')
    try:
        text = file.read_text(encoding="utf-8-sig")
        rows = (
            json.loads(text) if file.suffix == ".json" else csv.DictReader(text.splitlines(), delimiter="\t")
        )
        return {int(row["id"]): normalize(row["name"]) for row in rows if int(row["id"])}
    except (ValueError, KeyError, TypeError) as error:
        raise InputError(f"{file} needs an id and a name in every entry ({error})") from error
