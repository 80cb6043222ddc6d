"""Chen et al.'s normalised reconstruction error (Section 5.1)."""

from collections.abc import Sequence

import numpy as np

from msdl.dictionaries.dct import orthonormal_dct, overcomplete_dct
from msdl.patches.extraction import sample, unit_rows
from msdl.runtime.arrays import Floats
from msdl.sparse.pursuit import Pursuit

SPARSITIES = (2, 3, 5, 10, 20)  # atoms a patch: the one grid of every claim on representation


def nre(patches: Floats, atoms: Floats, sparsities: Sequence[int] = SPARSITIES) -> list[float]:
    """|Y - DX|^2 / |Y|^2 under OMP, for each number of atoms a patch."""
    pursuit, energy = Pursuit(unit_rows(atoms)), np.square(patches).sum(dtype=float)
    fits = (pursuit.code(patches, sparsity).synthesise(pursuit.atoms) for sparsity in sparsities)
    return [float(np.square(patches - fit).sum(dtype=float) / energy) for fit in fits]


def probe_patches(image: Floats, size: int, count: int) -> Floats:
    """Mean-free patches, drawn with a seed that learning does not use by default."""
    return sample([image], size, count, np.random.default_rng(1_000_003))


def dct_rival(size: int) -> Floats:
    """256 atoms for small patches, and the complete basis for those of 256 pixels or more."""
    return overcomplete_dct(size, 256) if size < 16 else orthonormal_dct(size)
