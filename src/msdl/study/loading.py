"""The function that a rule names."""

import pkgutil
import runpy
import sys
from copy import deepcopy
from pathlib import Path
from typing import Any

from msdl.runtime.errors import InputError
from msdl.runtime.fingerprint import import_folders, is_ours


def load_own(function: str) -> Any:
    """A user's FILE.py:NAME."""
    file, _, name = function.rpartition(":")
    folders = import_folders(path := Path(file).resolve())
    sys.path[:0] = map(str, folders)
    module = ".".join(path.relative_to(folders[-1]).with_suffix("").parts)
    return runpy.run_path(file, run_name=module if len(folders) > 1 else None)[name]


def _checked(result: Any, noisy: Any) -> Any:
    """Converting or clipping any of these would pass them off as an image."""
    import numpy as np

    if np.ma.is_masked(result):
        raise InputError("the method's result has masked values")
    result = np.asarray(result)
    if result.dtype.kind not in "iuf" or result.shape != noisy.shape:
        raise InputError(
            f"expected real numbers of shape {noisy.shape}; got {result.dtype} of {result.shape}"
        )
    if not (largest := np.abs(result.astype(float)).max()) <= 10 * max(np.abs(noisy).max(), 255):
        raise InputError(
            f"expected finite values on the 0-255 scale; the result reaches {largest:g}"
        )
    return result


def load_function(function: str) -> Any:
    """One of the package, or a user's method with the signature of a `denoise` stage."""
    if is_ours(function):
        return pkgutil.resolve_name(function)
    work = load_own(function)
    return lambda noisy, sigma, given, model: _checked(
        work(noisy.astype(float), sigma, **deepcopy(given)), noisy
    )
