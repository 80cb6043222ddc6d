"""Numba kernels, cached on disk under a key that covers every source they can inline.

Numba's own cache watches only the file that defines a kernel, so a caller would keep running
the old body of a kernel from another module.
"""

import hashlib
import os
import re
from collections.abc import Callable
from functools import cache
from pathlib import Path
from typing import Any, TypeVar, cast

import numba
from platformdirs import user_cache_path

Function = TypeVar("Function", bound=Callable[..., Any])

_SOURCE_ROOT = Path(__file__).parents[2]
_PROJECT_IMPORT = re.compile(rb"^from (msdl(?:\.\w+)+) import", re.MULTILINE)


@cache
def _source_digest(module: str) -> str:
    source = (_SOURCE_ROOT / f"{module.replace('.', '/')}.py").read_bytes()
    imported = "".join(_source_digest(name.decode()) for name in _PROJECT_IMPORT.findall(source))
    return hashlib.sha256(source + imported.encode()).hexdigest()[:16]


def _compile(function: Function, **options: Any) -> Function:
    config: Any = numba.config
    shared = config.CACHE_DIR
    root = os.environ.get("NUMBA_CACHE_DIR") or user_cache_path("msdl")
    config.CACHE_DIR = str(Path(root, _source_digest(function.__module__)))
    try:
        flags = {"contract", "reassoc", "nsz", "arcp"}
        jit = numba.njit(cache=True, nogil=True, fastmath=flags, error_model="numpy", **options)
        return cast(Function, jit(function))
    finally:
        config.CACHE_DIR = shared


def kernel(function: Function) -> Function:
    """Compile `function` on first use; it runs without the GIL."""
    return _compile(function)


def inlined(function: Function) -> Function:
    """Compile a helper that is always inlined into the kernels that call it."""
    return _compile(function, forceinline=True)
