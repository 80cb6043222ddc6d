"""Two solvers of Shen et al.'s Eq. 4: minimise |x - D a|^2 / 2 + lambda H(a)."""

from functools import cached_property

import numpy as np

from msdl.runtime.aligned import aligned_zeros, padded
from msdl.runtime.arrays import Floats, Ints, floats
from msdl.runtime.compiled import kernel
from msdl.runtime.simd import WIDE, bits, load, load_part, lowest_bit, splat, store, store_part
from msdl.runtime.threads import spans
from msdl.sparse.tree import Tree, shrink_groups

_BATCH = 192
_RELAXATION = 1.8


class TreeCoder:
    """Codes rows of signals over rows of atoms, and returns dense codes."""

    def __init__(self, atoms: Floats, tree: Tree) -> None:
        self.atoms, self.tree = atoms, tree
        eigenvalues, self.rotation = np.linalg.eigh(atoms.T @ atoms)
        self.eigenvalues = padded(np.maximum(eigenvalues, 0)[None], WIDE)[0]
        rotated = padded(atoms @ self.rotation, WIDE)
        self.rotated_transpose = floats(rotated.T)
        # Strip by strip, so that the sparse product works within the first-level cache.
        strips = rotated.reshape(len(atoms), -1, WIDE).swapaxes(0, 1)
        self.strips = padded(strips.reshape(-1, WIDE), WIDE).reshape(strips.shape)

    @cached_property
    def gram(self) -> Floats:
        return self.atoms @ self.atoms.T

    def objective(self, signals: Floats, codes: Floats, weight: float) -> float:
        error = np.sum(np.square(signals - codes @ self.atoms), dtype=np.float64)
        return float(error / 2 + weight * self.tree.norm(codes).sum(dtype=np.float64))

    def fista(self, signals: Floats, weight: float, steps: int) -> Floats:
        """The paper's accelerated proximal gradient method (Eq. 5)."""
        lipschitz = float(self.eigenvalues.max())
        descent = floats(self.atoms.T / lipschitz)
        codes = point = np.zeros((len(signals), len(self.atoms)), np.float32)
        momentum = 1.0
        for _ in range(steps):
            moved = point + (signals - point @ self.atoms) @ descent
            previous, codes = codes, self.tree.shrunk(floats(moved), weight / lipschitz)
            previous_momentum, momentum = momentum, (1 + (1 + 4 * momentum**2) ** 0.5) / 2
            point = codes + np.float32((previous_momentum - 1) / momentum) * (codes - previous)
        return codes

    def admm(self, signals: Floats, weight: float, steps: int, penalty: float = 1.5) -> Floats:
        """Over-relaxed ADMM on the split a = z, with t = z + u as its state.

        The a-step is v + D'(DD' + penalty I)^-1 (x - Dv), for v = 2z - t. In the eigenbasis of
        DD' that inverse is diagonal, Dt follows by recurrence and Dz is a sparse product, so
        a step needs one dense product.
        """
        tree, codes = self.tree, np.zeros((len(signals), len(self.atoms)), np.float32)
        thresholds = floats(tree.weights * weight / penalty)
        damping = floats(1 / (self.eigenvalues + penalty))
        for span in spans(len(signals), _BATCH):
            targets = padded(signals[span] @ self.rotation, WIDE)
            misfit, carried = targets * damping, aligned_zeros(*targets.shape)
            state, pull = np.zeros_like(codes[span]), np.empty_like(codes[span])
            for step in range(steps):
                np.matmul(misfit, self.rotated_transpose, out=pull)
                relaxation = np.float32(_RELAXATION if step else 1)
                _update_codes(
                    codes[span], state, pull, relaxation, tree.width, tree.groups, thresholds
                )
                if step + 1 < steps:
                    spectrum = floats(self.eigenvalues * relaxation)
                    _update_misfit(
                        misfit, carried, targets, codes[span], self.strips, spectrum, damping
                    )
        return codes


@kernel
def _update_codes(
    codes: Floats,
    state: Floats,
    pull: Floats,
    relaxation: np.float32,
    width: int,
    groups: Ints,
    thresholds: Floats,
) -> None:
    size = codes.shape[1]
    for n in range(len(codes)):
        for i in range(0, size, WIDE):
            old = load_part(state, (n, i), WIDE, size - i)
            aim = load_part(codes, (n, i), WIDE, size - i) + load_part(pull, (n, i), WIDE, size - i)
            moved = old + (aim - old) * relaxation
            store_part(state, (n, i), moved, size - i)
            store_part(codes, (n, i), moved, size - i)
        shrink_groups(codes, n, width, groups, thresholds)


@kernel
def _update_misfit(
    misfit: Floats,
    carried: Floats,
    targets: Floats,
    codes: Floats,
    strips: Floats,
    spectrum: Floats,
    damping: Floats,
) -> None:
    """Set `misfit` to (DD' + penalty I)^-1 (x - Dv). `carried` is the known part of the next Dt."""
    count, size = codes.shape
    support, ends = np.empty(codes.size, np.uint32), np.zeros(count + 1, np.int64)
    values, found = np.empty(codes.size, np.float32), 0
    for n in range(count):
        for i in range(0, size, WIDE):
            active = bits(load_part(codes, (n, i), WIDE, size - i) != 0)
            while active:
                atom = np.uint64(i + lowest_bit(active))
                support[np.uint64(found)], values[np.uint64(found)] = atom, codes[n, atom]
                found += 1
                active &= active - 1
        ends[n + 1] = found
    for strip in range(len(strips)):
        i, atoms = strip * WIDE, strips[strip]
        for n in range(count):
            fit = splat(0, WIDE)
            for k in range(np.uint64(ends[n]), np.uint64(ends[n + 1])):
                fit += load(atoms, (support[k], 0), WIDE) * values[k]
            pushed = load(misfit, (n, i), WIDE) * load(spectrum, i, WIDE)
            image = load(carried, (n, i), WIDE) + pushed
            gap = load(targets, (n, i), WIDE) - 2 * fit + image
            store(misfit, (n, i), gap * load(damping, i, WIDE))
            store(carried, (n, i), image + (fit - image) * _RELAXATION)
