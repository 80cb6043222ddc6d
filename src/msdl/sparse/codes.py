"""Sparse codes, one signal a row, in compressed-row form."""

from typing import NamedTuple

import numpy as np

from msdl.runtime.arrays import Floats, Ints
from msdl.runtime.compiled import kernel
from msdl.runtime.simd import WIDE, load_part, splat, store_part


class Codes(NamedTuple):
    starts: Ints
    atoms: Ints
    values: Floats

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


@kernel
def _synthesise(starts: Ints, atoms: Ints, values: Floats, dictionary: Floats) -> Floats:
    length = dictionary.shape[1]
    signals = np.empty((len(starts) - 1, length), np.float32)
    for n in range(len(signals)):
        for i in range(0, length, WIDE):
            sums = splat(0, WIDE)
            for k in range(starts[n], starts[n + 1]):
                sums += load_part(dictionary, (atoms[k], i), WIDE, length - i) * values[k]
            store_part(signals, (n, i), sums, length - i)
    return signals
