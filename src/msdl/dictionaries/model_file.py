"""A learnt model on disk: an .npz of plain arrays, with a JSON header in the array `header`."""

import json
import zipfile
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np

from msdl.runtime.archives import read_arrays, write_arrays
from msdl.runtime.arrays import Array, Arrays
from msdl.runtime.errors import InputError

FORMAT_VERSION = 1


@dataclass(frozen=True)
class Model:
    """What a method learnt, and the settings (the seed among them) that it learnt it with."""

    method: str
    settings: dict[str, Any]
    arrays: Arrays

    @property
    def atoms(self) -> Array:
        """The dictionary, with a flattened square patch in each row."""
        if [name for name in self.arrays if name.startswith("atoms")] != ["atoms"]:
            raise InputError(f"this {self.method} model has no single matrix of atoms: see .arrays")
        return self.arrays["atoms"]

    def save(self, path: str | Path) -> None:
        header = {
            "format_version": FORMAT_VERSION,
            "method": self.method,
            "settings": self.settings,
        }
        write_arrays(path, self.arrays | {"header": np.array(json.dumps(header))})

    @classmethod
    def load(cls, path: str | Path) -> Model:
        try:
            arrays = read_arrays(path)
            header = json.loads(str(arrays.pop("header")))
            version, model = (
                header["format_version"],
                cls(header["method"], header["settings"], arrays),
            )
        except OSError as error:
            raise InputError(f"{path}: {error.strerror or error}") from error
        except (ValueError, KeyError, TypeError, EOFError, zipfile.BadZipFile) as error:
            raise InputError(f"{path}: not a dictionary saved by msdl, or cut short") from error
        if version != FORMAT_VERSION:
            raise InputError(f"{path}: format version {version} needs a newer msdl")
        if not all(
            array.dtype.kind in "biuf" and np.isfinite(array).all() for array in arrays.values()
        ):
            raise InputError(f"{path}: holds values that are not finite numbers")
        return model
