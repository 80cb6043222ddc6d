"""Named arrays in .npz files, never pickled."""

from pathlib import Path

import numpy as np

from msdl.runtime.arrays import Arrays
from msdl.runtime.atomic import atomic


def write_arrays(path: str | Path, arrays: Arrays) -> None:
    with atomic(path) as partial, partial.open("wb") as file:
        np.savez(file, allow_pickle=False, **arrays)


def read_arrays(path: str | Path) -> Arrays:
    with Path(path).open("rb") as file, np.load(file, allow_pickle=False) as archive:
        return dict(archive)
