"""Two solvers of Shen et al.'s Eq. 4: minimise |x - D a|^2 / 2 + lambda H(a)."""

from functools import cached_property

import numpy as np

from msdl.runtime.aligned import in_strips, padded
from msdl.runtime.arrays import Array, Floats, floats
from msdl.runtime.products import STRIP
from msdl.runtime.rounded import Rounded
from msdl.runtime.simd import WIDE
from msdl.sparse.lists import for_lists
from msdl.sparse.tree import Tree
from msdl.sparse.tree_steps import take_steps
from msdl.sparse.working_sets import Blocks

_RELAXATION = 1.8
# Empty, for what a call does not use; of the same types, so that one compiled kernel serves.
_NO_BLOCKS = np.empty((0, 0), np.float32), np.empty(0, np.float32), *np.empty((2, 0), np.int64)
_NO_STRIPS = (np.empty((0, 0, 0), np.float32),) * 2


class TreeCoder:
    """Codes rows of signals over rows of atoms, and returns dense codes.

    Products are in 16 bits, but for a solver's last `exact` steps.
    """

    def __init__(self, atoms: Floats, tree: Tree) -> None:
        self.atoms, self.tree = atoms, tree
        eigenvalues, self.rotation = np.linalg.eigh(atoms.T @ atoms)
        self.eigenvalues = np.maximum(eigenvalues, 0)
        self.rounded_rotation = Rounded.of(self.rotation)
        self.rotated = rotated = padded(atoms @ self.rotation, WIDE)
        self._analysis, self._synthesis = tuple(Rounded.of(rotated.T)), for_lists(rotated)

    @cached_property
    def _floating(self) -> tuple[Floats, Floats]:
        return in_strips(self.rotated.T, STRIP), in_strips(self.rotated, WIDE)

    @cached_property
    def _blocks(self) -> Blocks:
        return Blocks.of(self.rotated, self.tree)

    def objective(self, signals: Floats, codes: Floats, weight: float) -> float:
        error = np.sum(np.square(signals - codes @ self.atoms), dtype=np.float64)
        return float(error / 2 + weight * self.tree.norm(codes).sum(dtype=np.float64))

    def fista(self, signals: Floats, weight: float, steps: int, exact: int = 0) -> Floats:
        """The paper's accelerated proximal gradient method (Eq. 5)."""
        stride = np.full_like(self.eigenvalues, 1 / self.eigenvalues.max())
        speeds = np.ones(steps + 1)
        for k in range(steps):
            speeds[k + 1] = (1 + (1 + 4 * speeds[k] ** 2) ** 0.5) / 2
        rates = np.outer((speeds[:-1] - 1) / speeds[1:], [1, 1, 0])
        spectrum = np.array([0 * stride, stride])
        return self._solve(signals, weight * stride[0], rates, spectrum, None, exact)

    def admm(
        self,
        signals: Floats,
        weight: float,
        steps: int,
        penalty: float = 1.5,
        likely: Floats | None = None,
        exact: int = 0,
    ) -> Floats:
        """Over-relaxed ADMM on the split a = z, with t = z + u = y + D's as its state.

        The a-step is v + D'(DD' + penalty I)^-1 (x - Dv), for v = 2z - t. Given `likely`,
        most steps find D's on a working set alone, at first where it is not zero.
        """
        gains = _RELAXATION / (self.eigenvalues + penalty)
        spectrum = np.array([1 - penalty * gains, gains])
        rates = np.full((steps, 3), [_RELAXATION - 1, 1, _RELAXATION - 1])
        return self._solve(signals, weight / penalty, rates, spectrum, likely, exact)

    def _solve(
        self,
        signals: Floats,
        threshold: float,
        rates: Array,
        spectrum: Array,
        likely: Floats | None,
        exact: int,
    ) -> Floats:
        tree, codes = self.tree, np.empty((len(signals), len(self.atoms)), np.float32)
        rotated = signals @ self.rotation if exact else self.rounded_rotation.product(signals)
        blocks = _NO_BLOCKS if likely is None else tuple(self._blocks)
        take_steps(
            rotated,
            codes[:0] if likely is None else likely,
            codes,
            floats(rates),
            padded(floats(spectrum), WIDE),
            (tree.width, tree.groups, floats(tree.weights * threshold)),
            (self._analysis, blocks, self._synthesis, self._floating if exact else _NO_STRIPS),
            exact,
        )
        return codes
