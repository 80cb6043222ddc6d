"""One stage of a method as a study runs it: timed, and with a note of the values that it used."""

import time
from typing import Any, get_type_hints

from numba.core import event

from msdl.denoisers.automatic import taken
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


def run_stage(
    stage: str, work: Any, settings: dict[str, Any], notes: Any, *data: Any, **more: Any
) -> Item:
    """Return the result, and the `notes` with this stage's part added. Start-up is not timed."""
    print(f"{stage}: {notes.get('name', '')}", flush=True)
    schema, loading = get_type_hints(work).get("settings", dict), _Loading()
    chosen, used = schema(**settings), dict(settings)
    taken.set(used)
    with _events.install_listener("numba:compiler_lock", loading), single_threaded_blas():
        started = time.process_time()
        result = work(*data, chosen, **more)
        seconds = time.process_time() - started - loading.seconds
    return Item(result, notes | {f"{stage}_seconds": seconds, f"{stage}_settings": used})
