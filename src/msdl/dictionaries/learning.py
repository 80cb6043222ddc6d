"""A dictionary for a user's matrix of signals: flat by K-SVD, or tree-structured and online."""

import numpy as np
from numpy.typing import ArrayLike

from msdl.dictionaries.hierarchical import update_cell
from msdl.dictionaries.ksvd import fit_atoms
from msdl.dictionaries.online import BATCH, learn_online
from msdl.patches.extraction import energies, unit_rows
from msdl.runtime.arrays import Floats, floats
from msdl.runtime.errors import InputError
from msdl.runtime.threads import single_threaded_blas
from msdl.sparse.arguments import amount, check_lengths, scaled_number, scaled_rows, whole
from msdl.sparse.pursuit import checked_bounds
from msdl.sparse.tree import MAX_ATOMS, Tree
from msdl.sparse.tree_solution import TreeSolver

_BITS = 8  # the updates' thresholds are made for the range of pixels
_TOLERANCE, _MAX_STEPS = 0.01, 32  # a batch's codes need only be rough


def learn_dictionary(
    signals: ArrayLike,
    atoms: int | Tree,
    *,
    max_atoms: int | None = None,
    max_error: float | None = None,
    weight: float | None = None,
    iterations: int | None = None,
    start: ArrayLike | None = None,
    seed: int = 0,
) -> Floats:
    """Learn atoms over which the rows of `signals` have sparse codes.

    Args:
        signals: a signal a row, used as it is: no mean is removed.
        atoms: their number, to learn by K-SVD for `omp`; or their `Tree`, to learn online for
            `tree_code`.
        max_atoms, max_error: with a number, either or both, as for `omp`.
        weight: with a tree, as for `tree_code`.
        iterations: 30 passes of K-SVD, or 200 online batches of 1000 signals, if None.
        start: the atoms to start from; by default, signals drawn at random.
        seed: of every random choice.

    Returns:
        The atoms, as float32 rows of unit norm.
    """
    rows, exponent = scaled_rows("signals", signals)
    rows, exponent = floats(rows[energies(rows) > 0] * 2**_BITS), exponent - _BITS
    if not len(rows):
        raise InputError("there are no signals to learn from, or all are zero")
    random = np.random.default_rng(whole("seed", seed, 0))
    usual = 200 if isinstance(atoms, Tree) else 30
    rounds = usual if iterations is None else whole("iterations", iterations, 1)
    with single_threaded_blas():
        if isinstance(atoms, Tree):
            if max_atoms is not None or max_error is not None:
                raise InputError("a tree takes a weight, not max_atoms or max_error")
            level = scaled_number(amount("weight", weight, zero=False), exponent)
            learnt = _first_atoms(rows, atoms.size, start, random)
            _fit_tree(learnt, rows, atoms, level, rounds, random)
        else:
            if weight is not None:
                raise InputError("a weight needs a tree; Tree.balanced([n], [1]) is the l1 norm")
            learnt = _first_atoms(rows, whole("atoms, if not a Tree,", atoms, 1), start, random)
            most, error = checked_bounds(max_atoms, max_error, len(learnt), exponent)
            if not most or energies(rows).max() <= error:
                raise InputError("max_atoms and max_error leave every code empty")
            fit_atoms(learnt, rows, most, error, rounds, random)
    return unit_rows(learnt)


def _first_atoms(
    signals: Floats, count: int, start: ArrayLike | None, random: np.random.Generator
) -> Floats:
    if count > MAX_ATOMS:
        raise InputError(f"{count} atoms are too many; the limit is {MAX_ATOMS}")
    if start is None:
        if len(signals) < count:
            raise InputError(
                f"{count} atoms need as many signals that are not zero, as rows; got {len(signals)}"
            )
        return unit_rows(random.choice(signals, count, replace=False))
    atoms, _ = scaled_rows("start", start)
    check_lengths(signals, atoms)
    if len(atoms) != count or not energies(atoms).all():
        raise InputError(f"start must have {count} rows, none of them zero")
    return unit_rows(atoms)


def _fit_tree(
    atoms: Floats,
    signals: Floats,
    tree: Tree,
    weight: float,
    batches: int,
    random: np.random.Generator,
) -> None:
    """Shen et al.'s Algorithm 1 with every atom at one scale, in place."""
    everyone, everywhere = np.arange(len(atoms)), np.arange(atoms.shape[1])
    used = np.zeros(len(atoms), bool)

    def measure(level: float) -> Floats:
        batch = random.choice(signals, min(BATCH, len(signals)), replace=False)
        codes, _ = TreeSolver(atoms, tree).solve(batch, level, _TOLERANCE, _MAX_STEPS)
        used[codes.any(axis=0)] = True
        return floats(codes.T @ np.hstack([codes, batch]))

    def update(sums: Floats) -> None:
        update_cell(atoms, sums, everyone, everywhere)

    learn_online(batches, weight, measure, update)
    if not used.any():
        raise InputError("the weight leaves every code empty: lower it")
