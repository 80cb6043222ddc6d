"""A rule's named inputs as the arguments of an experiment, a table or a figure."""

from collections.abc import Iterator
from typing import Any

from msdl.runtime.archives import read_arrays
from msdl.study.folders import read_folder


def _entries(folder: str) -> Iterator[dict[str, Any]]:
    """Each image's notes, with its dictionary's arrays, its `modes` or its `image`."""
    for data, notes in read_folder(folder):
        arrays = getattr(data, "arrays", None) or {"modes" if data.ndim == 3 else "image": data}
        yield notes | arrays


def _read(paths: str | list[str]) -> Any:
    if isinstance(paths, str):
        return read_arrays(paths) if "/work/experiment/" in paths else next(_entries(paths))
    if paths[0].endswith(".csv"):
        from msdl.report.long_tables import read_cells

        return read_cells(paths)
    return [entry for folder in paths for entry in _entries(folder)]


def read_inputs(named: dict[str, Any]) -> dict[str, Any]:
    """One folder gives its first image, a list of folders all theirs, and scores one table."""
    return {name: _read(paths) for name, paths in named.items()}
