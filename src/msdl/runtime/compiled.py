"""Numba kernels, cached on disk under a key that covers everything they can inline.

Numba's own cache watches only the file that defines a kernel, trusts whatever it reads, and fails
on a full disk.
"""

import json
import os
import sys
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from typing import Any, cast

import numba
from numba.core.caching import NullCache
from numba.core.compiler import CompileResult
from numba.core.runtime.nrt import rtsys
from numba.core.serialize import dumps, loads
from numba.core.types import unliteral
from platformdirs import user_cache_path

from msdl.runtime import simd
from msdl.runtime.atomic import atomic
from msdl.runtime.fingerprint import PACKAGE, Code, digest, file_digest, fingerprint


def _stored(name: str, key: str) -> Path:
    root = os.environ.get("NUMBA_CACHE_DIR") or user_cache_path("msdl")
    return Path(root, "kernels", f"{name}-{digest(key)[:24]}")


def _read(path: Path) -> bytes | None:
    """A file holds its content's SHA-256, then the content."""
    with suppress(OSError):
        stored = path.read_bytes()
        if stored[:64] == digest(stored[64:]).encode():
            return stored[64:]
    return None


def _write(path: Path, content: bytes) -> None:
    with suppress(OSError), atomic(path) as partial:
        partial.write_bytes(digest(content).encode() + content)


def _code_of(file: str, name: str) -> str:
    """A kernel's fingerprint. It is slow to find, so it is kept while its sources are unchanged."""
    path = _stored(name, f"{Path(file).resolve()} {PACKAGE}").with_suffix(".json")
    with suppress(OSError):
        known = Code(*json.loads(content)) if (content := _read(path)) else None
        if known and all(file_digest(source) == sha for source, sha in known.files.items()):
            return known.digest
    code = fingerprint((Path(file), name))
    _write(path, json.dumps(code).encode())
    return code.digest


class _Cache(NullCache):
    """One file for each compiled form, in Numba's own serialisation."""

    def __init__(self, function: Callable[..., Any]) -> None:
        # Read now: by the first call, the source may no longer be what Python loaded.
        self.name = function.__name__
        self.code = _code_of(function.__code__.co_filename, self.name)

    def _path(self, arguments: Any, codegen: Any) -> Path:
        versions = (sys.implementation.cache_tag, numba.__version__)
        key = f"{self.code} {arguments} {simd.LANES} {codegen.magic_tuple()} {versions}"
        return _stored(self.name, key).with_suffix(".nbc")

    def load_overload(self, sig: Any, target_context: Any) -> Any:
        # Not `refresh()`, which imports all that only compiling needs, SciPy included.
        rtsys.initialize(target_context)
        compiled = _read(self._path(sig, target_context.codegen()))
        return CompileResult._rebuild(target_context, *loads(compiled)) if compiled else None

    def save_overload(self, sig: Any, cres: Any) -> None:
        if not cres.library.has_dynamic_globals:  # those are addresses in this process
            _write(self._path(sig, cres.codegen), dumps(cres._reduce()))


def _compile[Function: Callable[..., Any]](function: Function, **options: Any) -> Function:
    flags = {"contract", "reassoc", "nsz", "arcp"}
    options |= {"nogil": True, "fastmath": flags, "error_model": "numpy", "no_cfunc_wrapper": True}
    jitted: Any = numba.njit(**options)(function)
    jitted._cache, typed = _Cache(function), jitted.get_call_template
    # Otherwise each constant that a kernel passes would compile the callee anew.
    jitted.get_call_template = lambda args, kws: typed(tuple(map(unliteral, args)), kws)
    return cast(Function, jitted)


def kernel[Function: Callable[..., Any]](function: Function) -> Function:
    """Compile `function` on first use; it runs without the GIL."""
    return _compile(function)


def inlined[Function: Callable[..., Any]](function: Function) -> Function:
    """Compile a helper that is always inlined into the kernels that call it.

    It cannot make arrays: it counts no references, which would cost more than a short loop.
    """
    return _compile(function, forceinline=True, _nrt=False)
