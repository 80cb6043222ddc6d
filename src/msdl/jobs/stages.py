"""A method's stages as jobs. An entry carries the CPU times of the stages that made it."""

import json
import pkgutil
import runpy
import sys
import time
from collections.abc import Callable
from pathlib import Path
from typing import Any

import numpy as np
from numba.core import event

from msdl.dictionaries.examples import Examples
from msdl.dictionaries.model_file import Model
from msdl.jobs.batches import write_batch
from msdl.runtime.arrays import Arrays, floats
from msdl.runtime.errors import InputError
from msdl.runtime.threads import single_threaded_blas

Settings = tuple[str, dict[str, Any]]  # the class's name, and the values
_events: Any = event


class _Loading(_events.Listener):  # type: ignore[misc]
    """The CPU time spent compiling or loading kernels. Numba's own timer reads the wall clock."""

    def __init__(self) -> None:
        self.seconds, self.depth = 0.0, 0

    def on_start(self, _: Any) -> None:
        self.seconds -= 0 if self.depth else time.process_time()
        self.depth += 1

    def on_end(self, _: Any) -> None:
        self.depth -= 1
        self.seconds += 0 if self.depth else time.process_time()


def _timed(name: str, work: Callable[..., Arrays], *arguments: Any) -> Arrays:
    """Loading kernels is start-up, and is left out."""
    loading = _Loading()
    with _events.install_listener("numba:compiler_lock", loading), single_threaded_blas():
        started = time.process_time()
        result = work(*arguments)
        seconds = time.process_time() - started
    return result | {f"seconds.{name}": np.array(seconds - loading.seconds)}


def _load(stage: str, settings: Settings) -> tuple[Any, Any]:
    return pkgutil.resolve_name(stage), pkgutil.resolve_name(settings[0])(**settings[1])


def _times(entry: Arrays) -> Arrays:
    return {name: value for name, value in entry.items() if name.startswith("seconds.")}


def _model(source: dict[str, Any] | None) -> Arrays | None:
    if source and "shipped" in source:
        return Model.load(Path(__file__).parents[1] / source["shipped"]).arrays
    return source and {name: value for name, value in source.items() if name not in _times(source)}


def _versions() -> Arrays:
    loaded = {
        name: sys.modules[name].__version__
        for name in ("numpy", "scipy", "numba")
        if name in sys.modules
    }
    return {"versions": np.array(json.dumps(loaded | {"python": sys.version.split()[0]}))}


def decompose(
    outputs: list[str], stage: str, settings: Settings, images: list[Arrays], sigma: float
) -> None:
    work, chosen = _load(stage, settings)
    write_batch(
        outputs[0], (_timed("decompose", work, entry["image"], sigma, chosen) for entry in images)
    )


def pretrain(
    outputs: list[str],
    stage: str,
    settings: Settings,
    images: list[Arrays] | None,
    modes: list[Arrays] | None,
) -> None:
    work, chosen = _load(stage, settings)
    examples = Examples(
        [entry["image"] for entry in images or []], 0, [entry["modes"] for entry in modes or []]
    )
    write_batch(outputs[0], [_timed("pretrain", work, examples, chosen)])


def adapt(
    outputs: list[str],
    stage: str,
    settings: Settings,
    images: list[Arrays],
    sigma: float,
    modes: list[Arrays] | None,
    start: dict[str, Any] | None,
) -> None:
    (work, chosen), model, entries = _load(stage, settings), _model(start), []
    for entry, decomposed in zip(images, modes or [{}] * len(images), strict=True):
        examples = Examples([entry["image"]], sigma, [decomposed["modes"]] if decomposed else [])
        entries.append(_timed("adapt", work, examples, chosen, model) | _times(decomposed))
    write_batch(outputs[0], entries)


def _checked(result: Any, noisy: Arrays) -> Arrays:
    shape = noisy["image"].shape
    if np.shape(result) != shape or not np.isfinite(result).all():
        raise InputError(f"the method must return a finite array of shape {shape}")
    return {"image": floats(result)}


def denoise(
    outputs: list[str],
    stage: str,
    settings: Settings,
    noisy: list[Arrays],
    sigma: float,
    models: list[Arrays] | None = None,
    shared: dict[str, Any] | None = None,
) -> None:
    """`models` has one model for each noisy image, or one for each run of seeds of an image."""
    (work, chosen), common, entries = _load(stage, settings), _model(shared), []

    def clean(entry: Arrays, own: Arrays) -> Arrays:
        return _checked(work(entry["image"], sigma, chosen, _model(own) or common), entry)

    for n, entry in enumerate(noisy):
        own = models[n * len(models) // len(noisy)] if models else {}
        entries.append(_timed("denoise", clean, entry, own) | _times(own) | _versions())
    write_batch(outputs[0], entries)


def denoise_own(
    outputs: list[str],
    noisy: list[Arrays],
    sigma: float,
    file: str,
    name: str,
    digest: str,
    settings: dict[str, Any],
) -> None:
    """Run a user's function. `digest` is here to key the job on the function's code."""
    sys.path.insert(0, str(Path(file).parent))
    work = runpy.run_path(file)[name]

    def clean(entry: Arrays) -> Arrays:
        return _checked(work(entry["image"].astype(float), sigma, **settings), entry)

    write_batch(outputs[0], (_timed("denoise", clean, entry) | _versions() for entry in noisy))
