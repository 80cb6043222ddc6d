"""Sparse codes, one signal a row, in compressed-row form."""

from typing import NamedTuple

import numpy as np

from msdl.runtime.arrays import Array, Floats, Ints
from msdl.runtime.compiled import inlined, kernel
from msdl.runtime.simd import WIDE, Vector, bits, load_part, lowest_bit, splat, store_part
from msdl.runtime.threads import for_each, spans


class Codes(NamedTuple):
    starts: Ints
    atoms: Ints
    values: Floats

    @classmethod
    def of(cls, dense: Floats) -> Codes:
        return cls(*_compressed(dense))

    @classmethod
    def transposed(cls, signals: Ints, atoms: Ints, values: Floats, atom_count: int) -> Codes:
        """Sort coefficients by atom: a row then lists the signals that use one."""
        order = np.argsort(atoms.astype(np.int16), kind="stable")
        starts = np.concatenate([[0], np.cumsum(np.bincount(atoms, minlength=atom_count))])
        return cls(starts, signals[order], values[order])

    @classmethod
    def join(cls, parts: list[Codes]) -> Codes:
        counts = np.concatenate([[0], *(part.counts() for part in parts)])
        atoms = np.concatenate([part.atoms for part in parts])
        return cls(np.cumsum(counts), atoms, np.concatenate([part.values for part in parts]))

    def counts(self) -> Ints:
        return np.diff(self.starts)

    def signals(self) -> Ints:
        """The signal that each coefficient belongs to."""
        return np.repeat(np.arange(len(self.starts) - 1), self.counts())

    def placed(self, present: Ints, count: int) -> Codes:
        """Make these the codes of signals `present`, among `count` whose other codes are empty."""
        counts = np.zeros(count + 1, np.int64)
        counts[present + 1] = self.counts()
        return self._replace(starts=np.cumsum(counts))

    def synthesise(self, dictionary: Floats) -> Floats:
        return _synthesise(*self, dictionary)

    def residuals(self, signals: Floats, dictionary: Floats) -> Floats:
        left = np.empty_like(signals)

        def subtract(part: slice) -> None:
            mine = self._replace(starts=self.starts[part.start : part.stop + 1])
            np.subtract(signals[part], mine.synthesise(dictionary), out=left[part])

        for_each(subtract, spans(len(signals), 2**18 // signals.shape[1] + 1))
        return left


@inlined
def list_nonzeros(dense: Floats, n: int, atoms: Array, values: Floats, found: int) -> int:
    """List row `n` from place `found` on, and return the place after it."""
    for i in range(0, dense.shape[1], WIDE):
        active = bits(load_part(dense, (n, i), WIDE, dense.shape[1] - i) != 0)
        while active:
            atom = np.uint64(i + lowest_bit(active))
            atoms[np.uint64(found)], values[np.uint64(found)] = atom, dense[n, atom]
            found += 1
            active &= active - 1
    return found


@kernel
def _compressed(dense: Floats) -> tuple[Ints, Ints, Floats]:
    starts = np.zeros(len(dense) + 1, np.int64)
    atoms, values = np.empty(dense.size, np.int64), np.empty(dense.size, np.float32)
    for n in range(len(dense)):
        starts[n + 1] = list_nonzeros(dense, n, atoms, values, starts[n])
    return starts, atoms[: starts[-1]], values[: starts[-1]]


@inlined
def combined(dictionary: Floats, i: int, atoms: Array, values: Floats, listed: range) -> Vector:
    """The listed atoms' weighted sum, for WIDE columns from `i`."""
    sums = splat(0, WIDE)
    for k in listed:
        sums += load_part(dictionary, (atoms[k], i), WIDE, dictionary.shape[1] - i) * values[k]
    return sums


@kernel
def _synthesise(starts: Ints, atoms: Ints, values: Floats, dictionary: Floats) -> Floats:
    length = dictionary.shape[1]
    signals = np.empty((len(starts) - 1, length), np.float32)
    for n in range(len(signals)):
        listed = range(np.uint64(starts[n]), np.uint64(starts[n + 1]))
        for i in range(0, length, WIDE):
            store_part(signals, (n, i), combined(dictionary, i, atoms, values, listed), length - i)
    return signals
