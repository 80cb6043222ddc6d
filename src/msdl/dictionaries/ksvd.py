"""K-SVD (Aharon et al. 2006), its atoms updated by power steps (Rubinstein et al. 2008)."""

import numpy as np

from msdl.patches.extraction import energies, unit_rows
from msdl.runtime.arrays import Array, Floats, Ints
from msdl.runtime.compiled import kernel
from msdl.runtime.products import dot
from msdl.runtime.progress import share, steps
from msdl.sparse.codes import Codes
from msdl.sparse.pursuit import Pursuit


def fit_atoms(
    atoms: Floats,
    signals: Floats,
    max_atoms: int,
    max_error: float,
    rounds: int,
    random: np.random.Generator,
    power_steps: int = 1,
) -> Array:
    """Code and update in turn, in place, and return each round's objective.

    That is what the bounds leave free: the count of atoms used, or else the error.
    """
    signals = signals[energies(signals) > max_error]  # the others never get an atom
    objective = []
    for _ in steps(range(rounds if len(signals) else 0)):
        with share(0.8):
            codes = Pursuit(atoms).code(signals, max_atoms, max_error)
        residuals = codes.residuals(signals, atoms)
        order = random.permutation(len(atoms))
        update_atoms(atoms, residuals, codes.signals(), *codes[1:], order, power_steps)
        replace_idle(atoms, codes.atoms, signals, residuals, keep=0)
        objective.append(len(codes.atoms) if max_error else energies(residuals).sum(dtype=float))
    return np.array(objective, float)


def update_atoms(
    atoms: Floats,
    residuals: Floats,
    rows: Ints,
    used: Ints,
    values: Floats,
    order: Ints,
    power_steps: int = 1,
) -> None:
    """Refit the atoms in `order`, in place, keeping `residuals` current.

    Coefficient k is `values[k]`, on atom `used[k]`, in row `rows[k]` of `residuals`. One power
    step is the approximate K-SVD; many converge to the exact rank-one fit.
    """
    ends, rows, values = Codes.transposed(rows, used, values, len(atoms))
    _sweep(atoms, residuals, rows, values, ends, order, power_steps)


@kernel
def _sweep(
    atoms: Floats,
    residuals: Floats,
    rows: Ints,
    values: Floats,
    ends: Ints,
    order: Ints,
    power_steps: int,
) -> None:
    length = atoms.shape[1]
    for j in order:
        uses = range(np.uint64(ends[j]), np.uint64(ends[j + 1]))
        mine = values[ends[j] : ends[j + 1]]
        for _ in range(power_steps):
            old = atoms[j].copy()
            new = old * np.float32(dot(mine, mine))
            for k in uses:
                row, value = np.uint64(rows[k]), values[k]
                for i in range(length):
                    new[i] += value * residuals[row, i]
            norm = np.sqrt(dot(new, new))
            if norm == 0:
                break
            new /= np.float32(norm)
            overlap = np.float32(dot(old, new))
            for k in uses:
                row, before = np.uint64(rows[k]), values[k]
                after = before * overlap
                for i in range(length):
                    after += residuals[row, i] * new[i]
                for i in range(length):
                    residuals[row, i] += before * old[i] - after * new[i]
                values[k] = after
            for i in range(length):
                atoms[j, i] = new[i]


def replace_idle(atoms: Floats, used: Ints, signals: Floats, residuals: Floats, keep: int) -> None:
    """Replace rarely used and duplicated atoms, but not the first `keep`, by ill-fitted signals."""
    duplicated = (np.abs(np.tril(atoms @ atoms.T, -1)) > 0.99).any(axis=1)
    idle = keep + np.flatnonzero(
        (duplicated | (np.bincount(used, minlength=len(atoms)) < 4))[keep:]
    )
    if not len(idle):
        return
    worst: Array = np.argsort(-energies(residuals))[: len(idle)]
    worst = worst[energies(signals[worst]) > 1e-6]
    atoms[idle[: len(worst)]] = unit_rows(signals[worst])
