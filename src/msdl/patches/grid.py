"""Which patches of an image are used. A patch is named by its top-left pixel."""

from dataclasses import dataclass

import numpy as np

from msdl.runtime.arrays import Ints


@dataclass(frozen=True)
class Grid:
    """A lattice of patches, plus the outermost ones so that every pixel is covered."""

    row_step: int = 1
    column_step: int = 1
    shear: int = 0
    row_phase: int = 0
    column_phase: int = 0

    @classmethod
    def square(cls, step: int, phase: int = 0) -> Grid:
        return cls(step, step, 0, phase, phase)

    @classmethod
    def one_in(cls, period: int, phase: int = 0) -> Grid:
        """One patch in `period`, on diagonals: they lose less than a square grid as sparse."""
        return cls(1, period, {5: 2, 7: 2, 8: 3, 10: 3, 11: 3, 13: 5}.get(period, 1), 0, phase)

    def positions(self, shape: tuple[int, ...], size: int, band: slice) -> tuple[Ints, Ints]:
        """Return the rows and columns of the patches whose row lies in `band`."""
        rows, columns = np.arange(band.start, band.stop), np.arange(shape[1] - size + 1)
        outermost = (rows == 0) | (rows == shape[0] - size)
        rows = rows[((rows - self.row_phase) % min(self.row_step, size) == 0) | outermost]
        step = min(self.column_step, size)
        used = columns % step == ((self.column_phase - self.shear * rows) % step)[:, None]
        used[:, [0, -1]] = True
        row_index, column_index = np.divmod(np.flatnonzero(used), len(columns))
        return rows[row_index], column_index
