"""A job's output: a list of entries, each a few named arrays, in one .npz file."""

from collections.abc import Iterable

from msdl.runtime.archives import read_arrays, write_arrays
from msdl.runtime.arrays import Arrays


def write_batch(path: str, entries: Iterable[Arrays]) -> None:
    named = {
        f"{n}/{name}": array for n, entry in enumerate(entries) for name, array in entry.items()
    }
    write_arrays(path, named)


def read_entry(path: str, index: int) -> Arrays:
    return read_arrays(path, f"{index}/")


def read_batch(path: str) -> list[Arrays]:
    entries: dict[str, Arrays] = {}
    for key, array in read_arrays(path).items():
        number, _, name = key.partition("/")
        entries.setdefault(number, {})[name] = array
    return list(entries.values())
