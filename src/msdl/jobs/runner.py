"""Runs one job from its JSON spec, which `msdl.study.graph` wrote."""

import gc
import json
import pkgutil
import sys
import time
from functools import cache
from pathlib import Path
from typing import Any

from msdl.runtime.errors import InputError


@cache
def _entries(path: str) -> Any:
    return json.loads(Path(path).read_bytes())


def resolve(value: dict[str, Any]) -> Any:
    """Replace a reference to an input by what it holds."""
    if "$ref" not in value:
        return value
    path, index = value["$ref"], value["index"]
    if path.endswith(".json"):
        return _entries(path)[index]
    if path.endswith(".npz"):
        from msdl.jobs.batches import read_batch, read_entry

        return read_batch(path) if index is None else read_entry(path, index)
    return path


def main() -> None:
    # Importing makes many objects and no garbage; collecting them is a tenth of a short job.
    gc.set_threshold(100_000)
    spec = json.load(sys.stdin, object_hook=resolve)
    print(f"{spec['job']} -> {', '.join(spec['outputs'])}", flush=True)
    try:
        pkgutil.resolve_name(spec["job"])(spec["outputs"], **spec["arguments"])
    except InputError as error:
        sys.exit(f"msdl: {error}")
    print(f"done in {time.process_time():.2f} CPU seconds")
    gc.freeze()
