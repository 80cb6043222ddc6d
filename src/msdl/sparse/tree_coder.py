"""Two solvers of Shen et al.'s Eq. 4: minimise |x - D a|^2 / 2 + lambda H(a)."""

from functools import cached_property

import numpy as np

from msdl.runtime.aligned import aligned_zeros, in_strips, padded, round_up
from msdl.runtime.arrays import Array, Floats, Ints, floats
from msdl.runtime.compiled import inlined, kernel
from msdl.runtime.products import ROWS, STRIP, strip_products
from msdl.runtime.simd import WIDE, bits, load, load_part, lowest_bit, splat, store, store_part
from msdl.sparse.tree import Tree, shrink_groups

_BATCH = 8 * ROWS  # signals, whose state stays in the second-level cache
_RELAXATION = 1.8


class TreeCoder:
    """Codes rows of signals over rows of atoms, and returns dense codes."""

    def __init__(self, atoms: Floats, tree: Tree) -> None:
        self.atoms, self.tree = atoms, tree
        eigenvalues, self.rotation = np.linalg.eigh(atoms.T @ atoms)
        self.eigenvalues = padded(np.maximum(eigenvalues, 0)[None], WIDE)[0]
        rotated = padded(atoms @ self.rotation, WIDE)
        self.analysis = in_strips(padded(rotated.T, WIDE), STRIP)
        self.synthesis = in_strips(rotated, WIDE)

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
        tree, codes = self.tree, np.empty((len(signals), len(self.atoms)), np.float32)
        groups = tree.width, tree.groups, floats(tree.weights * weight / penalty)
        spectrum = floats([self.eigenvalues, 1 / (self.eigenvalues + penalty)])
        rotated = floats(signals @ self.rotation)
        _admm(rotated, codes, steps, self.analysis, self.synthesis, spectrum, *groups)
        return codes


@kernel
def _admm(
    signals: Floats,
    out: Floats,
    steps: int,
    analysis: Floats,
    synthesis: Floats,
    spectrum: Floats,
    width: int,
    groups: Ints,
    thresholds: Floats,
) -> None:
    """`spectrum` holds the eigenvalues of DD', then those of (DD' + penalty I)^-1."""
    length, size = analysis.shape[1], len(analysis) * STRIP
    misfit, carried = aligned_zeros(_BATCH, length), aligned_zeros(_BATCH, length)
    codes, state = aligned_zeros(_BATCH, size), aligned_zeros(_BATCH, size)
    support, values = np.empty(codes.size, np.uint32), np.empty(codes.size, np.float32)
    ends, misfits = np.zeros(_BATCH + 1, np.int64), misfit.reshape(-1)
    for first in range(0, len(signals), _BATCH):
        count, targets = min(_BATCH, len(signals) - first), signals[first:]
        for n in range(round_up(count, ROWS)):
            for i in range(0, length, WIDE):
                target = load_part(targets, (n, i), WIDE, (targets.shape[1] - i) * (n < count))
                store(misfit, (n, i), target * load(spectrum, (1, i), WIDE))
                store(carried, (n, i), splat(0, WIDE))
            for i in range(0, size, WIDE):
                store(codes, (n, i), splat(0, WIDE))
                store(state, (n, i), splat(0, WIDE))
        for step in range(steps):
            relaxation = np.float32(_RELAXATION if step else 1)
            _move(codes, state, count, misfits, analysis, relaxation)
            for n in range(count):
                shrink_groups(codes, n, width, groups, thresholds)
            if step + 1 < steps:
                _list_nonzeros(codes, count, support, values, ends)
                sparse = support, values, ends
                _refresh(misfit, carried, count, targets, sparse, synthesis, spectrum, relaxation)
        for n in range(count):
            for i in range(0, out.shape[1], WIDE):
                store_part(out, (first + n, i), load(codes, (n, i), WIDE), out.shape[1] - i)


@inlined
def _move(
    codes: Floats,
    state: Floats,
    count: int,
    misfits: Floats,
    analysis: Floats,
    relaxation: np.float32,
) -> None:
    """Take the a-step, and write the new t to both arrays."""
    for strip in range(len(analysis)):
        for first in range(0, count, ROWS):
            pulls = strip_products(misfits, first * analysis.shape[1], analysis, strip)
            for n, pull in enumerate(pulls):
                at = first + n, strip * STRIP
                old = load(state, at, STRIP)
                moved = old + (load(codes, at, STRIP) + pull - old) * relaxation
                store(state, at, moved)
                store(codes, at, moved)


@inlined
def _list_nonzeros(codes: Floats, count: int, support: Array, values: Floats, ends: Ints) -> None:
    found = 0
    for n in range(count):
        for i in range(0, codes.shape[1], WIDE):
            active = bits(load(codes, (n, i), WIDE) != 0)
            while active:
                atom = np.uint64(i + lowest_bit(active))
                support[np.uint64(found)], values[np.uint64(found)] = atom, codes[n, atom]
                found += 1
                active &= active - 1
        ends[n + 1] = found


@inlined
def _refresh(
    misfit: Floats,
    carried: Floats,
    count: int,
    targets: Floats,
    codes: tuple[Array, Floats, Ints],
    synthesis: Floats,
    spectrum: Floats,
    relaxation: np.float32,
) -> None:
    """Set `misfit` to (DD' + penalty I)^-1 (x - Dv). `carried` is the known part of the next Dt."""
    support, values, ends = codes
    for strip in range(len(synthesis)):
        i = strip * WIDE
        for n in range(count):
            fit = splat(0, WIDE)
            for k in range(np.uint64(ends[n]), np.uint64(ends[n + 1])):
                fit += load(synthesis, (strip, support[k], 0), WIDE) * values[k]
            pushed = load(misfit, (n, i), WIDE) * load(spectrum, (0, i), WIDE) * relaxation
            image = load(carried, (n, i), WIDE) + pushed
            gap = load_part(targets, (n, i), WIDE, targets.shape[1] - i) - 2 * fit + image
            store(misfit, (n, i), gap * load(spectrum, (1, i), WIDE))
            store(carried, (n, i), image + (fit - image) * _RELAXATION)
