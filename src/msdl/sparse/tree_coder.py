"""Two solvers of Shen et al.'s Eq. 4: minimise |x - D a|^2 / 2 + lambda H(a)."""

from functools import cached_property

import numpy as np

from msdl.runtime.aligned import aligned_zeros, in_strips, padded, round_up
from msdl.runtime.arrays import Floats, Ints, floats
from msdl.runtime.compiled import inlined, kernel
from msdl.runtime.products import ROWS
from msdl.runtime.rounded import (
    Rounded,
    add_product,
    for_sparse_rows,
    round_run,
    sparse_product,
    workspace,
)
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
from msdl.sparse.codes import Codes, list_nonzeros
from msdl.sparse.tree import Tree, shrink_groups
from msdl.sparse.working_sets import MOST_SIGNALS, Blocks, add_products, want_nonzeros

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
        self.rounded = *Rounded.of(rotated.T), *for_sparse_rows(rotated)
        self.synthesis, self.blocks = in_strips(rotated, WIDE), Blocks.of(rotated, tree)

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
        # A gradient step is linear, so that from the point ahead follows from those from the codes.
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
        exact: bool = False,
    ) -> Floats:
        """Over-relaxed ADMM on the split a = z, with t = z + u as its state.

        The a-step is v + D'(DD' + penalty I)^-1 (x - Dv), for v = 2z - t. In the eigenbasis of
        DD' that inverse is diagonal. With t = y + D's, y is a running mean of z, and s follows
        from the sparse product Dz, so only D's is dense.

        Given `likely`, most steps find D's on a working set alone, at first where it is not zero.
        Unless `exact`, the other steps find it in 16 bits.
        """
        tree, codes = self.tree, np.empty((len(signals), len(self.atoms)), np.float32)
        groups = tree.width, tree.groups, floats(tree.weights * weight / penalty)
        spectrum = floats([self.eigenvalues, 1 / (self.eigenvalues + penalty)])
        arrays = floats(signals @ self.rotation), codes[:0] if likely is None else likely, codes
        matrices = *self.rounded, self.synthesis, *self.blocks, spectrum
        _admm(*arrays, steps, exact, *matrices, *groups)
        return codes


@kernel
def _admm(
    signals: Floats,
    likely: Floats,
    out: Floats,
    steps: int,
    exact: bool,
    strips: Floats,
    units: Floats,
    terms: Ints,
    by_atom: Floats,
    by_atom_units: Floats,
    synthesis: Floats,
    rows: Floats,
    atom_at: Ints,
    block_of: Ints,
    spectrum: Floats,
    width: int,
    groups: Ints,
    thresholds: Floats,
) -> None:
    """`spectrum` holds the eigenvalues of DD', then those of (DD' + penalty I)^-1."""
    length, size, room = rows.shape[1], round_up(len(units), WIDE), MOST_SIGNALS + 1
    dual, image = aligned_zeros(room, length), aligned_zeros(room, length)  # s and Dy
    codes, mean, near = aligned_zeros(room, size), aligned_zeros(room, size), aligned_zeros(1, size)
    support, values = np.empty(codes.size, np.uint32), np.empty(codes.size, np.float32)
    ends, wanted = np.zeros(room, np.int64), np.zeros(len(rows), np.int64)
    lowered, screened = thresholds * np.float32(_NEAR), len(likely) > 0 and not exact
    rounding, shorts = workspace(_BATCH, strips), np.empty(codes.size, np.int16)
    words, code_units = shorts.view(np.int32), np.empty(room, np.float32)
    for first in range(0, len(signals), _BATCH):
        count, targets = min(_BATCH, len(signals) - first), signals[first:]
        for n in range(count):
            for i in range(0, length, WIDE):
                target = load_part(targets, (n, i), WIDE, targets.shape[1] - i)
                store(dual, (n, i), target * load(spectrum, (1, i), WIDE))
                store(image, (n, i), splat(0, WIDE))
            for i in range(0, size, WIDE):
                store(codes, (n, i), splat(0, WIDE))
                store(mean, (n, i), splat(0, WIDE))
        wanted[:] = (1 << count) - 1 if exact else 0
        for n in range(count * screened):
            want_nonzeros(wanted, block_of, likely, first + n, n)
        for step in range(steps):
            if exact or (screened and step % _PERIOD != _REVIEWED):
                add_products(codes, dual, rows, atom_at, wanted)
            else:
                add_product(codes, dual, count, (strips, units, terms), rounding)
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
                    start, end = ends[n], list_nonzeros(codes, n, support, values, ends[n])
                    support[end], values[end], ends[n + 1] = 0, 0, round_up(end, 2)
                    code_units[n] = round_run(values[start:], end - start, shorts[start:])
                    _average_in(codes, mean, n)
            for strip in range(len(synthesis) if step + 1 < steps else 0):
                for n in range(count):
                    fit = splat(0, WIDE)
                    if exact:
                        for k in range(np.uint64(ends[n]), np.uint64(ends[n + 1])):
                            fit += load(synthesis, (strip, support[k], 0), WIDE) * values[k]
                    else:
                        fit = sparse_product(by_atom, strip, support, words, ends[n], ends[n + 1])
                        fit *= load(by_atom_units, strip * WIDE, WIDE) * code_units[n]
                    _refresh(dual, image, targets, n, strip * WIDE, fit, spectrum)
        for n in range(count):
            for i in range(0, out.shape[1], WIDE):
                store_part(out, (first + n, i), load(codes, (n, i), WIDE), out.shape[1] - i)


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
