"""Two solvers of Shen et al.'s Eq. 4: minimise |x - D a|^2 / 2 + lambda H(a)."""

from functools import cached_property
from typing import Any

import numpy as np

from msdl.runtime.aligned import aligned_zeros, padded, round_up
from msdl.runtime.arrays import Floats, Ints, floats
from msdl.runtime.compiled import inlined, kernel
from msdl.runtime.products import ROWS
from msdl.runtime.rounded import Rounded, add_product, workspace
from msdl.runtime.simd import (
    WIDE,
    Vector,
    absolute,
    load,
    load_part,
    splat,
    store,
    store_part,
    where,
)
from msdl.sparse.codes import Codes
from msdl.sparse.lists import for_lists, list_row, listed_product, row_lists
from msdl.sparse.tree import Tree, shrink_groups
from msdl.sparse.working_sets import MOST_SIGNALS, Blocks, add_wanted, want_nonzeros

_BATCH = MOST_SIGNALS // ROWS * ROWS
_SPARSE = 0.15  # share of non-zeros below which a sparse product is the faster
_RELAXATION = 1.8
_REVIEWED, _PERIOD = 3, 8  # this step in each period sees all atoms, and renews the working sets
_NEAR = 0.7  # of the threshold: subtrees above it may yet become active


class TreeCoder:
    """Codes rows of signals over rows of atoms, and returns dense codes."""

    def __init__(self, atoms: Floats, tree: Tree) -> None:
        self.atoms, self.tree = atoms, tree
        eigenvalues, self.rotation = np.linalg.eigh(atoms.T @ atoms)
        self.eigenvalues = padded(np.maximum(eigenvalues, 0)[None], WIDE)[0]
        rotated = padded(atoms @ self.rotation, WIDE)
        self.analysis = tuple(Rounded.of(rotated.T)), tuple(Blocks.of(rotated, tree))
        self.synthesis = for_lists(rotated)

    @cached_property
    def gram(self) -> Floats:
        return self.atoms @ self.atoms.T

    @cached_property
    def transposed(self) -> Rounded:
        return Rounded.of(self.atoms.T)

    def objective(self, signals: Floats, codes: Floats, weight: float) -> float:
        error = np.sum(np.square(signals - codes @ self.atoms), dtype=np.float64)
        return float(error / 2 + weight * self.tree.norm(codes).sum(dtype=np.float64))

    def fista(self, signals: Floats, weight: float, steps: int) -> Floats:
        """The paper's accelerated proximal gradient method (Eq. 5)."""
        lipschitz = float(self.eigenvalues.max())
        gram, pull = floats(self.gram / lipschitz), floats(signals @ self.atoms.T / lipschitz)
        # A gradient step is linear, so it may come before the extrapolation, on sparse codes.
        moved = stepped = pull
        momentum = 1.0
        for _ in range(steps):
            codes, previous = self.tree.shrunk(moved, weight / lipschitz), stepped
            stepped, listed = codes + pull, Codes.of(codes)
            sparse = len(listed.values) < _SPARSE * codes.size
            stepped -= listed.synthesise(gram) if sparse else codes @ gram
            previous_momentum, momentum = momentum, (1 + (1 + 4 * momentum**2) ** 0.5) / 2
            moved = stepped + np.float32((previous_momentum - 1) / momentum) * (stepped - previous)
        return codes

    def admm(
        self,
        signals: Floats,
        weight: float,
        steps: int,
        penalty: float = 1.5,
        likely: Floats | None = None,
        exact: int = 0,
    ) -> Floats:
        """Over-relaxed ADMM on the split a = z, with t = z + u as its state.

        The a-step is v + D'(DD' + penalty I)^-1 (x - Dv), for v = 2z - t. In the eigenbasis of
        DD' that inverse is diagonal. With t = y + D's, y is a running mean of z, and s follows
        from the sparse product Dz, so only D's is dense.

        Given `likely`, most steps find D's on a working set alone, at first where it is not zero.
        Products with all atoms are in 16 bits, but for the last `exact` steps.
        """
        tree, codes = self.tree, np.empty((len(signals), len(self.atoms)), np.float32)
        norm = tree.width, tree.groups, floats(tree.weights * weight / penalty)
        spectrum = floats([self.eigenvalues, 1 / (self.eigenvalues + penalty)])
        rotated, likely = floats(signals @ self.rotation), codes[:0] if likely is None else likely
        _admm(rotated, likely, codes, steps, exact, *self.analysis, self.synthesis, spectrum, norm)
        return codes


@kernel
def _admm(
    signals: Floats,
    likely: Floats,
    out: Floats,
    steps: int,
    exact: int,
    analysis: Any,
    blocks: Any,
    synthesis: tuple[Floats, Floats, Floats],
    spectrum: Floats,
    norm: tuple[int, Ints, Floats],
) -> None:
    """`spectrum` holds the eigenvalues of DD', then those of (DD' + penalty I)^-1."""
    (rows, atom_at, block_of), (width, groups, thresholds) = blocks, norm
    length, size, room = rows.shape[1], round_up(out.shape[1], WIDE), MOST_SIGNALS + 1
    dual, image = aligned_zeros(room, length), aligned_zeros(room, length)  # s and Dy
    codes, mean, near = aligned_zeros(room, size), aligned_zeros(room, size), aligned_zeros(1, size)
    lowered, screened = thresholds * np.float32(_NEAR), len(likely) > 0
    wanted, rounding = np.zeros(len(rows), np.int64), workspace(_BATCH, analysis[0])
    lists = row_lists(room, size)
    for first in range(0, len(signals), _BATCH):
        count, targets = min(_BATCH, len(signals) - first), signals[first:]
        _begin(codes, mean, dual, image, targets, count, spectrum)
        wanted[:] = 0
        for n in range(count * screened):
            want_nonzeros(wanted, block_of, likely, first + n, n)
        for step in range(steps):
            precise = step >= steps - exact
            if precise:
                wanted[:] = (1 << count) - 1
            if precise or (screened and step % _PERIOD != _REVIEWED):
                add_wanted(codes, dual, rows, atom_at, wanted)
            else:
                add_product(codes, dual, count, analysis, rounding, True)
                wanted[:] = 0
                for n in range(count * screened):
                    for i in range(0, size, WIDE):
                        store(near, (0, i), load(codes, (n, i), WIDE))
                    shrink_groups(near, 0, width, groups, lowered)
                    want_nonzeros(wanted, block_of, near, 0, n)
                    want_nonzeros(wanted, block_of, mean, n, n)
            for n in range(count):
                shrink_groups(codes, n, width, groups, thresholds)
                if step + 1 < steps:
                    list_row(lists, codes, n)
                    _average_in(codes, mean, n)
            for i in range(0, length if step + 1 < steps else 0, WIDE):
                for n in range(count):
                    fit = listed_product(lists, n, synthesis, i, precise)
                    _refresh(dual, image, targets, n, i, fit, spectrum)
        for n in range(count):
            for i in range(0, out.shape[1], WIDE):
                store_part(out, (first + n, i), load(codes, (n, i), WIDE), out.shape[1] - i)


@inlined
def _begin(
    codes: Floats,
    mean: Floats,
    dual: Floats,
    image: Floats,
    targets: Floats,
    count: int,
    spectrum: Floats,
) -> None:
    """The first a-step is from zero, and is not relaxed."""
    for n in range(count):
        for i in range(0, dual.shape[1], WIDE):
            target = load_part(targets, (n, i), WIDE, targets.shape[1] - i)
            store(dual, (n, i), target * load(spectrum, (1, i), WIDE))
            store(image, (n, i), splat(0, WIDE))
        for i in range(0, codes.shape[1], WIDE):
            store(codes, (n, i), splat(0, WIDE))
            store(mean, (n, i), splat(0, WIDE))


@inlined
def _average_in(codes: Floats, mean: Floats, n: int) -> None:
    """Move one signal's y towards its z, and put it in both arrays."""
    for i in range(0, codes.shape[1], WIDE):
        old = load(mean, (n, i), WIDE)
        new = old + (load(codes, (n, i), WIDE) - old) * _RELAXATION
        new = where(absolute(new) > 1e-30, new, 0)  # it would fade into slow denormals
        store(mean, (n, i), new)
        store(codes, (n, i), new)


@inlined
def _refresh(
    dual: Floats, image: Floats, targets: Floats, n: int, i: int, fit: Vector, spectrum: Floats
) -> None:
    """Move a part of s towards (DD' + penalty I)^-1 (x - Dv), and of Dy towards `fit`, or Dz."""
    old, seen = load(dual, (n, i), WIDE), load(image, (n, i), WIDE)
    gap = load_part(targets, (n, i), WIDE, targets.shape[1] - i) - 2 * fit + seen
    misfit = (gap + old * load(spectrum, (0, i), WIDE)) * load(spectrum, (1, i), WIDE)
    store(dual, (n, i), old + (misfit - old) * _RELAXATION)
    store(image, (n, i), seen + (fit - seen) * _RELAXATION)
