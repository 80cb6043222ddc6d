"""One stage of a method as a study runs it: timed, and with a note of the values that it used."""

import resource
import sys
import time
from collections.abc import Callable
from contextlib import suppress
from typing import Any, get_type_hints

import numpy as np
import psutil
from numba.core import event

from msdl.denoisers.automatic import taken
from msdl.runtime.arrays import floats
from msdl.runtime.errors import InputError
from msdl.runtime.threads import single_threaded_blas
from msdl.study.folders import Item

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


def _others_seconds() -> float:
    """Of the programs that this one started: those that ended, and workers that live on."""
    ended = resource.getrusage(resource.RUSAGE_CHILDREN)
    seconds = ended.ru_utime + ended.ru_stime
    for child in psutil.Process().children(recursive=True):
        with suppress(psutil.Error):
            seconds += sum(child.cpu_times()[:4])
    return seconds


def timed(work: Callable[[], Any]) -> tuple[Any, float]:
    """The result and its CPU seconds, without those spent compiling or loading kernels."""
    loading, others = _Loading(), _others_seconds()
    with _events.install_listener("numba:compiler_lock", loading), single_threaded_blas():
        started = time.process_time()
        result = work()
        seconds = time.process_time() - started - loading.seconds
    return result, seconds + _others_seconds() - others


def run_stage(
    stage: str, work: Any, settings: dict[str, Any], notes: Any, *data: Any, **more: Any
) -> Item:
    """Return the result, and the `notes` with this stage's part added."""
    print(f"{stage}: {notes.get('name', '')}", flush=True)
    schema = get_type_hints(work).get("settings", dict)
    chosen, used = schema(**settings), dict(settings)
    taken.set(used)
    result, seconds = timed(lambda: work(*data, chosen, **more))
    return Item(result, notes | {f"{stage}_seconds": seconds, f"{stage}_settings": used})


def traced(denoised: Item, noisy: Item, dictionary: Item, snakemake: Any) -> Item:
    """Add to a denoised image's notes what it was made from."""
    result, notes = denoised
    if not np.isfinite(result).all():
        raise InputError(f"{notes['name']}: the result is not finite")
    loaded = (name for name in ("numpy", "scipy", "numba") if name in sys.modules)
    versions = [f"{name}={sys.modules[name].__version__}" for name in loaded]
    notes |= {
        "method": snakemake.wildcards.method,
        "code": snakemake.params.planned["code"],
        "job": snakemake.log[0],
        "versions": " ".join([*versions, f"python={sys.version.split()[0]}"]),
        "noisy": noisy.notes["path"],
        "dictionary": dictionary.notes.get("path"),
    }
    if dictionary.data and "adapt_settings" not in notes:
        notes["pretrain_settings"] = dictionary.data.settings
    return Item(floats(result), notes)
