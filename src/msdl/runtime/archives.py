"""Named arrays in .npz files, never pickled."""

from pathlib import Path

import numpy as np

from msdl.runtime.arrays import Arrays
from msdl.runtime.atomic import atomic


def write_arrays(path: str | Path, arrays: Arrays) -> None:
    with atomic(path) as partial, partial.open("wb") as file:
        np.savez(file, allow_pickle=False, **arrays)


def read_arrays(path: str | Path, prefix: str = "") -> Arrays:
    """Read the arrays whose names start with `prefix`, and drop it from the names."""
    with Path(path).open("rb") as file, np.load(file, allow_pickle=False) as archive:
        return {
            name.removeprefix(prefix): archive[name] for name in archive if name.startswith(prefix)
        }
