"""Chen et al.'s tolerance dictionary B (Eq. 13-19).

The paper's columns are rows here: a patch y is modelled as x D0 B'.
"""

from dataclasses import dataclass

import numpy as np

from msdl.patches.extraction import energies, unit_rows
from msdl.runtime.aligned import padded
from msdl.runtime.arrays import Array, Arrays, Floats, floats
from msdl.runtime.compiled import kernel
from msdl.runtime.products import dot
from msdl.runtime.progress import share, steps
from msdl.runtime.simd import WIDE, absolute, load, store, where
from msdl.runtime.threads import ordered_map, spans, together
from msdl.sparse.codes import combined, list_nonzeros
from msdl.sparse.pursuit import Pursuit

_RHO, _CODE_FLOOR, _ROW_FLOOR = 1.2, 0.3, 0.5  # rho, a and b of Section 5.1
_SWEEPS = 10
_BLOCK = 64  # rows of B


def threshold_steps(
    patches: Floats, atoms: Floats, codes: Floats, alpha: float, steps: int
) -> Floats:
    """Eq. 14-16, repaired: theta bounds the Lipschitz constant, and T is a hard threshold."""
    theta = max(_RHO * float(np.linalg.eigvalsh(atoms.T @ atoms)[-1]), _CODE_FLOOR)
    descent, cutoff = floats(atoms.T / theta), (2 * alpha / theta) ** 0.5
    gram = padded(atoms @ descent, WIDE)

    def iterate(span: slice) -> Floats:
        current = padded(codes[span], WIDE)
        _threshold(current, padded(patches[span] @ descent, WIDE), gram, cutoff, steps)
        return current[:, : len(atoms)]

    return np.concatenate(list(ordered_map(iterate, spans(len(patches), 256))))


@kernel
def _threshold(codes: Floats, pulls: Floats, gram: Floats, cutoff: float, steps: int) -> None:
    """The gradient is a sparse product with the Gram matrix."""
    used, values = np.empty(len(gram), np.int64), np.empty(len(gram), np.float32)
    for n in range(len(codes)):
        for _ in range(steps):
            listed = range(np.uint64(list_nonzeros(codes, n, used, values, 0)))
            for i in range(0, codes.shape[1], WIDE):
                slope = load(pulls, (n, i), WIDE) - combined(gram, i, used, values, listed)
                moved = load(codes, (n, i), WIDE) + slope
                store(codes, (n, i), where(absolute(moved) > cutoff, moved, 0))


@dataclass(frozen=True)
class Tolerance:
    """The problem of Eq. 13 for given patches and refined IMF atoms."""

    patches: Floats
    base: Floats
    alpha: float
    beta: float
    gamma: float
    tau: float

    def objective(self, tolerance: Floats, fitted: Floats, nonzeros: int) -> float:
        """Eq. 13, where `fitted` is X D0."""
        misfit = fitted @ tolerance.T
        error = energies(np.subtract(misfit, self.patches, out=misfit)).sum(dtype=float)
        coherence = np.square(tolerance @ tolerance.T - np.eye(len(tolerance))).sum()
        penalties = self.beta / 2 * coherence + self.gamma * np.abs(tolerance).sum(dtype=float)
        return float(error / 2 + self.alpha * nonzeros + penalties)

    def sweep(
        self, tolerance: Floats, fitted: Floats, sweeps: int, delta: Array | None = None
    ) -> None:
        """Update B row by row, in place (Eq. 17-19); by default with a step that descends."""
        with share(0.3):
            products, targets = together(lambda: fitted.T @ fitted, lambda: self.patches.T @ fitted)
        if delta is None:
            # With unit rows, the squared spectral norm of B is at most its side.
            lipschitz = np.linalg.eigvalsh(products)[-1] + 2 * self.beta * len(tolerance)
            delta = np.full(len(tolerance), _RHO * lipschitz)
        strides = floats(1 / np.maximum(delta, _ROW_FLOOR))
        for _ in range(sweeps):
            slopes = tolerance @ products - targets
            for block in spans(len(tolerance), _BLOCK):
                self._sweep_block(tolerance, block, slopes[block], strides[block])

    def _sweep_block(
        self, tolerance: Floats, block: slice, slopes: Floats, strides: Floats
    ) -> None:
        """Products with the other rows, and the guard of Eq. 19, are found for a block at once.

        So the guard's verdicts are guessed, until they prove right. Each try mends one at least.
        """
        overlaps, originals = tolerance[block] @ tolerance.T, self.base[:, block].T
        overlaps[:, block] = 0
        slopes = floats(slopes + 2 * self.beta * (overlaps @ tolerance))
        guard, guess = (2 * self.beta / self.tau) ** 0.5, np.ones(len(slopes), bool)
        for _ in range(len(slopes) + 1):
            rows = tolerance[block].copy()
            proposed = _sweep_rows(rows, slopes, strides, guess, self.beta, self.gamma)
            adjusted = proposed @ self.base.T
            lengths = np.sqrt(energies(adjusted) * energies(originals))
            guess, tried = np.vecdot(adjusted, originals) >= guard * lengths, guess
            if np.array_equal(guess, tried):
                break
        tolerance[block] = rows

    def learn_with_omp(self, rounds: int, max_atoms: int, max_error: float) -> Arrays:
        """Drive the row sweeps with OMP codes."""
        tolerance, objective = np.eye(self.base.shape[1], dtype=np.float32), []
        for _ in steps(range(rounds)):
            atoms = self.base @ tolerance.T
            with share(0.7):
                codes = Pursuit(unit_rows(atoms)).code(self.patches, max_atoms, max_error)
            norms = np.maximum(np.linalg.norm(atoms, axis=1, keepdims=True), 1e-12)
            fitted = codes.synthesise(floats(self.base / norms))
            self.sweep(tolerance, fitted, _SWEEPS)
            objective.append(self.objective(tolerance, fitted, len(codes.atoms)))
        return {"tolerance": tolerance, "objective": np.array(objective)}

    def learn_proximally(self, rounds: int, printed: bool = False) -> Arrays:
        """The paper's scheme. As `printed` it diverges, and is stopped before it overflows."""
        tolerance = np.eye(self.base.shape[1], dtype=np.float32)
        codes = np.zeros((len(self.patches), len(self.base)), np.float32)
        objective = [self.objective(tolerance, codes @ self.base, 0)]
        for _ in steps(range(rounds)):
            if not objective[-1] <= 1e9 * objective[0]:  # NaN stops it too
                break
            atoms, delta = self.base @ tolerance.T, None
            if printed:
                codes, delta = self._printed_step(tolerance, atoms, codes)
            else:
                codes = threshold_steps(self.patches, atoms, codes, self.alpha, 1)
            fitted = codes @ self.base
            self.sweep(tolerance, fitted, 1, delta)
            objective.append(self.objective(tolerance, fitted, int(np.count_nonzero(codes))))
        return {"tolerance": tolerance, "objective": np.array(objective)}

    def _printed_step(
        self, tolerance: Floats, atoms: Floats, codes: Floats
    ) -> tuple[Floats, Array]:
        """Eq. 15, 16 and 18 to the letter."""
        spread = float(np.linalg.norm(tolerance.T @ tolerance))
        theta = max(_RHO * spread, _CODE_FLOOR)
        moved = codes + (self.patches - codes @ atoms) @ atoms.T / theta
        codes = floats(np.maximum(np.abs(moved), (2 * self.alpha / theta) ** 0.5))
        energy = np.resize(np.square(codes).sum(axis=0, dtype=float), len(tolerance))
        return codes, _RHO * (energy + 2 * self.beta * spread**2)


@kernel
def _sweep_rows(
    rows: Floats, slopes: Floats, strides: Floats, accepted: Array, beta: float, gamma: float
) -> Floats:
    """Update the accepted rows in turn, in place. Return what was proposed for each."""
    proposed = np.empty_like(rows)
    for i in range(len(rows)):
        overlaps = rows @ rows[i]
        overlaps[i] = 0
        moved = rows[i] - strides[i] * (slopes[i] + np.float32(2 * beta) * (overlaps @ rows))
        level = np.float32(gamma * strides[i])
        moved = np.sign(moved) * np.maximum(np.abs(moved) - level, np.float32(0))
        norm = np.float32(np.sqrt(dot(moved, moved)))
        for j in range(len(moved)):
            proposed[i, j] = moved[j]
            if norm > 0 and accepted[i]:
                rows[i, j] = moved[j] / norm
    return proposed
