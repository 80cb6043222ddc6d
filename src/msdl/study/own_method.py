"""A user's function as a method, and the files that its results depend on."""

import ast
import shutil
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path
from typing import Any

from msdl.runtime.errors import InputError
from msdl.runtime.fingerprint import WHOLE, Code, files_under, fingerprint, import_folders
from msdl.study.config import as_list


def _named_files(value: Any) -> Iterator[Path]:
    if isinstance(value, list | dict):
        for item in value.values() if isinstance(value, dict) else value:
            yield from _named_files(item)
    elif isinstance(value, str):
        with suppress(OSError, RuntimeError):  # most text is no path at all
            yield from filter(Path.is_file, [Path(value).expanduser()])


def _listed_files(inputs: Any) -> Iterator[Path]:
    for name in map(str, as_list(inputs or [])):
        path = Path(name).expanduser()
        if not (found := path if path.exists() else shutil.which(name)):
            raise InputError(f"inputs: no file, folder or program '{name}'")
        yield from files_under(Path(found))


def own_code(function: Any, inputs: Any, settings: dict[str, Any]) -> Code:
    """`function` is FILE.py:NAME. By giving `inputs`, users vouch for what we cannot follow."""
    file, _, name = str(function).rpartition(":")
    if not (path := Path(file).resolve()).is_file():
        raise InputError(f"expected FILE.py:FUNCTION, of a file that exists; got '{function}'")
    data = [*_listed_files(inputs), *_named_files(settings)]
    code = fingerprint(
        (path, WHOLE), folders=import_folders(path), data=data, strict=inputs is None
    )
    nodes = ast.walk(ast.parse(path.read_bytes()))
    if not any(name in (getattr(n, a, None) for a in ("name", "id", "asname")) for n in nodes):
        raise InputError(f"{file} does not define '{name}'")
    return code
