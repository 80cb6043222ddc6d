"""Telling the user what is going on, and guarding their files."""

import os
import sys
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path
from threading import RLock
from typing import Any

from numba.core import event
from tqdm import tqdm

from msdl.runtime.errors import InputError
from msdl.runtime.progress import reporting_to

_events: Any = event
_TIMES = "{elapsed} elapsed, {remaining} left"
_MOMENT, _REDRAW, _LOG_INTERVAL = 0.5, 0.2, 10  # seconds
tqdm.set_lock(RLock())  # its own lock spans processes, and starts one


class _Compiling(_events.Listener):  # type: ignore[misc]
    announced = False

    def __init__(self, bar: Any) -> None:
        self.bar = bar

    def on_start(self, _: Any) -> None:
        if not _Compiling.announced:
            _Compiling.announced = True
            # Not `tqdm.write`: that draws a bar before its delay is over, and never erases it.
            with self.bar.get_lock():
                self.bar.clear(nolock=True)
                notice = "msdl: compiling kernels for this machine; later runs reuse them"
                print(notice, file=sys.stderr)

    def on_end(self, _: Any) -> None:
        self.bar.unpause()  # time spent compiling says nothing of the time left


class _Log:
    """Turns each drawing of a bar into a line, and its erasure into nothing."""

    def write(self, text: str) -> None:
        if line := text.strip():
            print(line, file=sys.stderr, flush=True)


def _style() -> dict[str, Any]:
    if not sys.stderr.isatty():
        return {
            "file": _Log(),
            "bar_format": "{desc}: {percentage:.0f}%, " + _TIMES,
            "delay": _LOG_INTERVAL,
            "mininterval": _LOG_INTERVAL,
        }
    # tqdm draws nothing on a terminal that gives its size as zero.
    sized = all(os.get_terminal_size(sys.stderr.fileno()))
    return ({"dynamic_ncols": True} if sized else {"ncols": 79, "nrows": 24}) | {
        # The label comes last, since a narrow terminal cuts off the end.
        "bar_format": "{percentage:3.0f}%|{bar:20}| " + _TIMES + "  {desc}",
        "delay": _MOMENT,
        "mininterval": _REDRAW,
    }


@contextmanager
def working(label: str) -> Iterator[None]:
    """Show progress once work has taken a while: a bar on a terminal, else a line at a time."""
    label = "".join(letter if letter.isprintable() else "?" for letter in label)
    with (
        tqdm(desc=label, total=1, leave=False, miniters=0, smoothing=0, **_style()) as bar,
        reporting_to(lambda done: bar.update(done - bar.n)),
        _events.install_listener("numba:compile", _Compiling(bar)),
    ):
        yield


def check_target(target: Path, inputs: Iterable[Path | None], force: bool) -> None:
    if not target.exists():
        return
    if any(path and path.exists() and target.samefile(path) for path in inputs):
        raise InputError(f"{target} is an input, and is never overwritten")
    if not force:
        raise InputError(f"{target} exists; pass --force to replace it")
