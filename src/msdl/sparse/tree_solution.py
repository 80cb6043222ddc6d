"""Shen et al.'s Eq. 4, solved for each signal until a duality gap proves the tolerance."""

from __future__ import annotations  # `inspect.signature` would look for the unloaded csr_array

import warnings
from typing import TYPE_CHECKING

import numpy as np
from numpy.typing import ArrayLike

from msdl.patches.extraction import energies
from msdl.runtime.arrays import Array, Floats, floats
from msdl.runtime.errors import InputError
from msdl.runtime.threads import ordered_map, single_threaded_blas, spans
from msdl.sparse.arguments import (
    amount,
    check_lengths,
    scaled_number,
    scaled_rows,
    unscaled,
    whole,
)
from msdl.sparse.tree import Tree
from msdl.sparse.tree_coder import TreeCoder

if TYPE_CHECKING:
    from scipy.sparse import csr_array

_BATCH = 1024
_FIRST_STEPS = 32
_STIFFNESS = 2  # times |dual| / |primal|: the penalty at which the gap closes soonest
_SOFTEST = 1e-7  # penalty, as a share of the largest eigenvalue
_ROUNDING = 1e-5  # a gap below this share of the signal's energy is lost in float32


def tree_code(
    signals: ArrayLike,
    atoms: ArrayLike,
    tree: Tree,
    weight: float,
    *,
    tolerance: float = 1e-3,
    max_steps: int = 10_000,
) -> csr_array:
    """Code each row x of `signals`: minimise |x - a @ atoms|^2 / 2 + weight * tree.norm(a).

    The rows of `atoms` are in the tree's order, and are used at the norms that they have.
    Each objective ends within `tolerance` of its minimum, as a share of it, or within 1e-5 |x|^2,
    since arithmetic is float32. A RuntimeWarning says if `max_steps` of ADMM did not prove that.
    The proof is cautious: the true excess is usually far smaller.
    """
    from scipy.sparse import csr_array, vstack

    batch, signal_exponent = scaled_rows("signals", signals)
    dictionary, atom_exponent = scaled_rows("atoms", atoms)
    check_lengths(batch, dictionary)
    if not isinstance(tree, Tree):
        raise InputError(f"tree must come from Tree.balanced; got {type(tree).__name__}")
    if len(dictionary) != tree.size:
        raise InputError(f"the tree has {tree.size} atoms, but atoms has {len(dictionary)} rows")
    level = scaled_number(amount("weight", weight, zero=False), signal_exponent + atom_exponent)
    limits = amount("tolerance", tolerance), whole("max_steps", max_steps, 1)

    def code_span(span: slice) -> tuple[csr_array, int]:
        codes, unproven = solver.solve(batch[span], level, *limits)
        return csr_array(codes), unproven

    with single_threaded_blas():
        solver = TreeSolver(dictionary, tree)
        pieces = spans(len(batch), _BATCH) or [slice(0, 0)]
        parts, unproven = zip(*ordered_map(code_span, pieces), strict=True)
    if any(unproven):
        message = f"{sum(unproven)} of {len(batch)} codes may miss the tolerance: raise max_steps"
        warnings.warn(message, RuntimeWarning, stacklevel=2)
    codes = vstack(parts, format="csr")
    codes.data = unscaled(codes.data, signal_exponent - atom_exponent)
    return codes


class TreeSolver:
    """Runs ADMM ever longer on the signals that need it, each time with a better penalty."""

    def __init__(self, atoms: Floats, tree: Tree) -> None:
        # Of a long signal only the part in the atoms' span matters.
        self.span = np.linalg.qr(atoms.T).Q if atoms.shape[1] > len(atoms) else None
        self.coder = TreeCoder(atoms if self.span is None else atoms @ self.span, tree)

    def solve(
        self, signals: Floats, weight: float, tolerance: float, max_steps: int
    ) -> tuple[Floats, int]:
        """Return dense codes, and how many of them are not proven to be within the tolerance."""
        signals = signals if self.span is None else signals @ self.span
        coder, spent, steps = self.coder, 0, _FIRST_STEPS
        codes = np.zeros((len(signals), coder.tree.size), np.float32)
        correlations = signals @ coder.atoms.T
        pending = np.flatnonzero(coder.tree.shrunk(correlations, weight).any(axis=1))
        shares = weight / np.abs(correlations[pending]).max(axis=1)
        penalties = _STIFFNESS * energies(coder.atoms).mean() * shares
        while len(pending) and spent < max_steps:
            steps = min(steps, max_steps - spent)
            mine = signals[pending]
            exact = steps // 4 if spent else 0  # 16 bits alone may not meet the tolerance
            # Signals that want much the same penalty run together.
            rounded = 2 ** np.round(np.log2(penalties.clip(_SOFTEST * coder.eigenvalues.max())))
            for penalty in np.unique(rounded):
                alike = rounded == penalty
                arguments = mine[alike], weight, steps, float(penalty)
                codes[pending[alike]] = coder.admm(*arguments, exact=exact)
            gaps, objectives, balances = self._progress(mine, codes[pending], weight)
            allowed = np.maximum(tolerance * (objectives - gaps), _ROUNDING * energies(mine))
            unproven = ~(gaps <= allowed)
            # A code that is still zero has no balance to go by, so the rise is limited.
            penalties = np.sqrt(rounded * np.minimum(_STIFFNESS * balances, 16 * rounded))[unproven]
            pending, spent, steps = pending[unproven], spent + steps, 2 * steps
        return codes, len(pending)

    def _progress(
        self, signals: Floats, codes: Floats, weight: float
    ) -> tuple[Array, Array, Array]:
        """Each code's duality gap, its objective, and |dual| / |primal|, which suits as a penalty.

        The dual point is the residual r, scaled until H*(D'r) <= weight (Bach et al. 2012). As H is
        at least the sum of the subtrees' norms, H* exceeds the weight by at most the largest such
        norm in the prox of D'r.
        """
        atoms, tree = self.coder.atoms, self.coder.tree
        residuals = signals - codes @ atoms
        slopes = floats(residuals @ atoms.T)
        excess = tree.shrunk(slopes, weight).reshape(len(codes), -1, tree.width)
        scales = weight / (weight + np.linalg.norm(excess, axis=1).max(axis=1).astype(float))
        errors, costs = energies(residuals) / 2, weight * tree.norm(codes)
        gaps = (1 - scales) ** 2 * errors + costs - scales * np.vecdot(codes, slopes)
        balances = scales * np.sqrt(energies(slopes) / (energies(codes).astype(float) + 1e-60))
        return gaps, errors + costs, balances
