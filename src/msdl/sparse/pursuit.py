"""Batch orthogonal matching pursuit (Rubinstein et al. 2008), plain or order-recursive."""

from __future__ import annotations  # `inspect.signature` would look for the unloaded csr_array

from collections.abc import Callable, Sequence
from typing import TYPE_CHECKING

import numpy as np
from numpy.typing import ArrayLike

from msdl.patches.extraction import energies, unit_rows
from msdl.runtime.aligned import aligned_zeros, padded
from msdl.runtime.arrays import Array, Floats, Ints, floats
from msdl.runtime.compiled import inlined, kernel
from msdl.runtime.errors import InputError
from msdl.runtime.simd import (
    WIDE,
    Vector,
    lane_numbers,
    largest,
    load,
    load_part,
    maximum,
    splat,
    store,
    where,
)
from msdl.runtime.threads import ordered_map, single_threaded_blas, spans
from msdl.sparse.arguments import amount, check_lengths, scaled_number, scaled_rows, unscaled, whole
from msdl.sparse.codes import Codes

if TYPE_CHECKING:
    from scipy.sparse import csr_array

_PART = WIDE // 2  # atoms whose scores are updated at once; more would not fit the registers
_BATCH = 512  # keeps a batch's correlations in cache
_DEPENDENT = 1e-5  # squared distance from the chosen atoms' span that float32 cannot resolve
_EXHAUSTED = 1e-11  # a gain below this share of the signal's energy is rounding error


class Pursuit:
    """Codes signals over unit-norm atoms.

    `order_recursive` picks the atom that lowers the error most, not the one most correlated
    with the residual. `favoured` atoms' correlations count `favour` times in selection, at least
    once. `correlate` may replace the product with the atoms by a faster one.
    """

    def __init__(
        self,
        atoms: Floats,
        *,
        order_recursive: bool = False,
        favoured: Sequence[int] = (),
        favour: float = 1,
        correlate: Callable[[Floats], Floats] | None = None,
    ) -> None:
        self.atoms, self.order_recursive = atoms, order_recursive
        self.gram = padded(atoms @ atoms.T, WIDE)
        self.preference = np.array(favoured, np.uint64), np.float32(favour**2)
        transposed = floats(atoms.T)
        self.correlate = correlate or (lambda signals: signals @ transposed)

    def code_batch(self, signals: Floats, max_atoms: int, max_error: float) -> Codes:
        """Code on this thread. A signal already within `max_error` gets no atom."""
        energy = energies(signals)
        busy = np.flatnonzero(energy > max_error)
        correlations = self.correlate(signals if len(busy) == len(signals) else signals[busy])
        limit = min(max_atoms, *self.atoms.shape)
        found = _pursue(
            correlations,
            energy[busy],
            self.gram,
            *self.preference,
            limit,
            np.float32(max_error),
            self.order_recursive,
        )
        return Codes(*found).placed(busy, len(signals))

    def code(self, signals: Floats, max_atoms: int, max_error: float = 0) -> Codes:
        def code_span(span: slice) -> Codes:
            batches = spans(span.stop - span.start, _BATCH) or [span]
            mine = signals[span]
            return Codes.join([self.code_batch(mine[b], max_atoms, max_error) for b in batches])

        pieces = spans(len(signals), 4 * _BATCH) or [slice(0, 0)]
        return Codes.join(list(ordered_map(code_span, pieces)))


def omp(
    signals: ArrayLike,
    atoms: ArrayLike,
    *,
    max_atoms: int | None = None,
    max_error: float | None = None,
    order_recursive: bool = False,
) -> csr_array:
    """Code each row of `signals` over the rows of `atoms`, so that `codes @ atoms` fits it.

    Coding stops at `max_atoms` atoms, or once the squared error is at most `max_error`; give
    either or both. Atoms need not have unit norm. Arithmetic is float32. `order_recursive`
    selects as `spams.omp` does; the default selects as scikit-learn does.
    """
    from scipy.sparse import csr_array

    batch, signal_exponent = scaled_rows("signals", signals)
    dictionary, atom_exponent = scaled_rows("atoms", atoms)
    check_lengths(batch, dictionary)
    bounds = checked_bounds(max_atoms, max_error, len(dictionary), signal_exponent)
    with single_threaded_blas():
        pursuit = Pursuit(unit_rows(dictionary), order_recursive=order_recursive)
        codes = pursuit.code(batch, *bounds)
    norms = np.sqrt(energies(dictionary))
    values = unscaled(floats(codes.values / norms[codes.atoms]), signal_exponent - atom_exponent)
    return csr_array((values, codes.atoms, codes.starts), shape=(len(batch), len(dictionary)))


def checked_bounds(
    max_atoms: int | None, max_error: float | None, atom_count: int, exponent: int
) -> tuple[int, float]:
    """A user's limits, for signals that were divided by 2 ** exponent."""
    if max_atoms is None and max_error is None:
        raise InputError("give max_atoms, max_error or both")
    return (
        atom_count if max_atoms is None else whole("max_atoms", max_atoms, 0),
        0 if max_error is None else scaled_number(amount("max_error", max_error), 2 * exponent),
    )


@inlined
def _leaders(best: Vector, places: Vector, scores: Vector, start: int) -> tuple[Vector, Vector]:
    """Each lane's best score so far, and where its run of lanes starts."""
    return maximum(best, scores), where(scores > best, start, places)


@inlined
def _winner(best: Vector, places: Vector) -> tuple[np.uint64, np.float32]:
    """The first atom with the best score, and that score."""
    top = largest(best)
    first = -largest(where(best >= top, 0 - places - lane_numbers(_PART), -1e9))
    return np.uint64(np.int32(first)), top


@kernel
def _pursue(
    correlations: Floats,
    energy: Floats,
    gram: Floats,
    favoured: Array,
    favour: np.float32,
    limit: int,
    max_error: np.float32,
    order_recursive: bool,
) -> tuple[Ints, Ints, Floats]:
    """Orthogonalise in the Gram domain.

    Row k of `basis` holds every atom's correlation with the k-th orthonormalised atom, so one
    pass updates all correlations with the residual. Its chosen columns are the Cholesky factor.
    """
    count, atom_count = correlations.shape
    width = gram.shape[1]
    starts = np.zeros(count + 1, np.int64)
    chosen, values = np.empty(count * limit, np.int64), np.empty(count * limit, np.float32)
    basis, inverse_pivots = aligned_zeros(limit, width), np.empty(limit, np.float32)
    residual, free = aligned_zeros(1, width), aligned_zeros(1, width)
    for n in range(count):
        first, used, error = starts[n], 0, energy[n]
        best = places = splat(0, _PART)
        for i in range(0, width, _PART):
            correlation = load_part(correlations, (n, i), _PART, atom_count - i)
            store(residual, (0, i), correlation)
            store(free, (0, i), splat(1, _PART))
            best, places = _leaders(best, places, correlation * correlation, i)
        while used < limit:
            atom, top = _winner(best, places)
            for other in favoured:
                gain = favour * residual[0, other] ** 2 / (free[0, other] if order_recursive else 1)
                if gain > top and free[0, other] > _DEPENDENT:
                    atom, top = other, np.float32(gain)
            if not top > _EXHAUSTED * energy[n]:
                break
            scale = np.float32(1) / np.sqrt(free[0, atom])
            step = residual[0, atom] * scale
            chosen[first + used], values[first + used], inverse_pivots[used] = atom, step, scale
            error -= step * step
            used += 1
            if used == limit or (error <= max_error and max_error > 0):
                break
            best = places = splat(0, _PART)
            for i in range(0, width, WIDE):
                direction = load(gram, (atom, i), WIDE)
                for k in range(used - 1):
                    direction -= load(basis, (k, i), WIDE) * basis[k, atom]
                store(basis, (used - 1, i), direction * scale)
            for i in range(0, width, _PART):
                direction = load(basis, (used - 1, i), _PART)
                correlation = load(residual, (0, i), _PART) - direction * step
                distance = load(free, (0, i), _PART) - direction * direction
                score = correlation * correlation
                if order_recursive:
                    score /= distance
                score = where(distance > _DEPENDENT, score, 0)
                store(residual, (0, i), correlation)
                store(free, (0, i), distance)
                best, places = _leaders(best, places, score, i)
        for k in range(used - 1, -1, -1):
            value, atom = values[first + k] * inverse_pivots[k], np.uint64(chosen[first + k])
            values[first + k] = value
            for earlier in range(k):
                values[np.uint64(first + earlier)] -= basis[earlier, atom] * value
        starts[n + 1] = first + used
    return starts, chosen[: starts[-1]].copy(), values[: starts[-1]].copy()
