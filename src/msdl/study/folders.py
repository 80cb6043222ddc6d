"""The folders under work/: a TIFF or a dictionary for each image, and notes on how it was made."""

import json
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import Any, NamedTuple

import tifffile

from msdl.dictionaries.model_file import Model
from msdl.runtime.atomic import write_text

_NOTES = "notes.json"


class Item(NamedTuple):
    data: Any  # an array or a Model
    notes: dict[str, Any]  # its `name` and `path`, and what each step so far added


def write_folder(folder: str, items: Iterable[Item]) -> None:
    Path(folder).mkdir(parents=True, exist_ok=True)
    listed = []
    for data, notes in items:
        path = Path(folder, notes["name"] + (".npz" if isinstance(data, Model) else ".tif"))
        if isinstance(data, Model):
            data.save(path)
        else:
            in_colour = data.ndim == 3 and notes.get("colour") == "colour"
            tifffile.imwrite(path, data, photometric="rgb" if in_colour else "minisblack")
        listed.append(notes | {"path": path.name})
    write_text(Path(folder, _NOTES), json.dumps(listed))


def read_folder(folder: str) -> Iterator[Item]:
    """One image at a time, in the set's order. A lone dictionary counts as a folder of one."""
    if Path(folder).is_file():
        yield Item(Model.load(folder), {"path": folder})
        return
    for notes in json.loads(Path(folder, _NOTES).read_bytes()):
        path = f"{folder}/{notes['path']}"
        data = Model.load(path) if path.endswith(".npz") else tifffile.imread(path)
        yield Item(data, notes | {"path": path})
