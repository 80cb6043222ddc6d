"""Telling the user what is going on, and guarding their files."""

import sys
import time
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from functools import cache
from pathlib import Path
from typing import Any

from numba.core import event

from msdl.runtime.errors import InputError
from msdl.runtime.threads import on_progress

_events: Any = event


@cache
def _announce_compiling() -> None:
    print("msdl: compiling kernels for this machine; later runs reuse them", file=sys.stderr)


class _Compiling(_events.Listener):  # type: ignore[misc]
    def on_start(self, _: Any) -> None:
        _announce_compiling()

    def on_end(self, _: Any) -> None:
        pass


@contextmanager
def working(label: str) -> Iterator[None]:
    """Show progress once work has taken a while: in place on a terminal, else a line at a time."""
    live, started = sys.stderr.isatty(), time.monotonic()
    due, pieces = started + (0.5 if live else 10), 0

    def tick() -> None:
        nonlocal due, pieces
        pieces += 1
        if (now := time.monotonic()) >= due:
            due = now + (0.2 if live else 10)
            line = f"{label}: {pieces} steps done in {now - started:.0f} s"
            print(line, end="\x1b[K\r" if live else "\n", file=sys.stderr, flush=True)

    token = on_progress.set(tick)
    try:
        with _events.install_listener("numba:compile", _Compiling()):
            yield
    finally:
        on_progress.reset(token)
        print("\x1b[K" if live else "", end="", file=sys.stderr, flush=True)


def check_target(target: Path, inputs: Iterable[Path | None], force: bool) -> None:
    if not target.exists():
        return
    if any(path and path.exists() and target.samefile(path) for path in inputs):
        raise InputError(f"{target} is an input, and is never overwritten")
    if not force:
        raise InputError(f"{target} exists; pass --force to replace it")
