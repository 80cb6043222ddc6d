"""The function that a rule names."""

import pkgutil
import runpy
import sys
from copy import deepcopy
from pathlib import Path
from typing import Any

from msdl.runtime.fingerprint import import_folders, is_ours


def load_function(function: str) -> Any:
    """One of the package, or a user's FILE.py:NAME with the signature of a `denoise` stage."""
    if is_ours(function):
        return pkgutil.resolve_name(function)
    file, _, name = function.rpartition(":")
    folders = import_folders(path := Path(file).resolve())
    sys.path[:0] = map(str, folders)
    module = ".".join(path.relative_to(folders[-1]).with_suffix("").parts)
    work = runpy.run_path(file, run_name=module if len(folders) > 1 else None)[name]
    return lambda noisy, sigma, given, model: work(noisy.astype(float), sigma, **deepcopy(given))
