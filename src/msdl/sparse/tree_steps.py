"""The steps that ADMM and FISTA share, on a batch of signals in the eigenbasis of DD'.

Each step takes z = prox(y + D's). Then y and s follow linearly from z and the sparse product Dz,
so only D's is dense. The two solvers differ in the coefficients alone.
"""

from typing import Any

import numpy as np

from msdl.runtime.aligned import aligned_zeros, round_up
from msdl.runtime.arrays import Floats, Ints
from msdl.runtime.compiled import inlined, kernel
from msdl.runtime.products import ROWS, add_exact_product
from msdl.runtime.rounded import add_product, workspace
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
from msdl.sparse.lists import list_row, listed_product, row_lists
from msdl.sparse.tree import shrink_groups
from msdl.sparse.working_sets import MOST_SIGNALS, add_wanted, want_nonzeros

_BATCH = 8 * ROWS
_REVIEWED, _PERIOD = 3, 8  # this step in each period sees all atoms, and renews the working sets
_NEAR = 0.7  # of the threshold: subtrees above it may yet become active


@kernel
def take_steps(
    signals: Floats,
    likely: Floats,
    out: Floats,
    rates: Floats,
    spectrum: Floats,
    norm: tuple[int, Ints, Floats],
    matrices: Any,
    exact: int,
) -> None:
    """`rates` has a row (a, b, c) for each step, and `spectrum` the rows (g, h).

    At first s = h x and m = 0. After each step, y = z + a (z - m), then
    s = g s + h (x - Dz - b (Dz - Dm)), and then m = z + c (z - m).
    """
    (analysis, blocks, synthesis, floating), (width, groups, thresholds) = matrices, norm
    length, size, room = spectrum.shape[1], round_up(out.shape[1], WIDE), MOST_SIGNALS + 1
    dual, image = aligned_zeros(room, length), aligned_zeros(room, length)  # s and Dm
    codes, past, near = aligned_zeros(room, size), aligned_zeros(room, size), aligned_zeros(1, size)
    lowered, screened, steps = thresholds * np.float32(_NEAR), len(likely) > 0, len(rates)
    wanted, block_of = np.zeros(size, np.int64), blocks[-1]
    lists, rounding, flat = row_lists(room, size), workspace(room, analysis[0]), dual.ravel()
    for first in range(0, len(signals), _BATCH):
        count, targets = min(_BATCH, len(signals) - first), signals[first:]
        _begin(codes, past, dual, image, targets, count, spectrum)
        wanted[:] = 0
        for n in range(count * screened):
            want_nonzeros(wanted, block_of, likely, first + n, n)
        for step in range(steps):
            precise, (a, b, c) = step >= steps - exact, rates[step]
            if precise:
                add_exact_product(codes, flat, count, floating[0])
            elif screened and step % _PERIOD != _REVIEWED:
                add_wanted(codes, dual, count, blocks, rounding, wanted)
            else:
                add_product(codes, dual, count, analysis, rounding, True)
                wanted[:] = 0
                for n in range(count * screened):
                    for i in range(0, size, WIDE):
                        store(near, (0, i), load(codes, (n, i), WIDE))
                    shrink_groups(near, 0, width, groups, lowered)
                    for i in range(0, size, WIDE):
                        old = load(past, (n, i), WIDE)
                        store(near, (0, i), where(old != 0, old, load(near, (0, i), WIDE)))
                    want_nonzeros(wanted, block_of, near, 0, n)
            for n in range(count):
                shrink_groups(codes, n, width, groups, thresholds)
                if step + 1 < steps:
                    list_row(lists, codes, n)
                    _extrapolate(codes, past, n, a, c)
            for i in range(0, length if step + 1 < steps else 0, WIDE):
                for n in range(count):
                    fit = listed_product(lists, n, synthesis, floating[1], i, precise)
                    _refresh(dual, image, targets, (n, i), fit, spectrum, b, c)
        for n in range(count):
            for i in range(0, out.shape[1], WIDE):
                store_part(out, (first + n, i), load(codes, (n, i), WIDE), out.shape[1] - i)


@inlined
def _begin(
    codes: Floats,
    past: Floats,
    dual: Floats,
    image: Floats,
    targets: Floats,
    count: int,
    spectrum: Floats,
) -> None:
    for n in range(count):
        for i in range(0, dual.shape[1], WIDE):
            target = load_part(targets, (n, i), WIDE, targets.shape[1] - i)
            store(dual, (n, i), target * load(spectrum, (1, i), WIDE))
            store(image, (n, i), splat(0, WIDE))
        for i in range(0, codes.shape[1], WIDE):
            store(codes, (n, i), splat(0, WIDE))
            store(past, (n, i), splat(0, WIDE))


@inlined
def _extrapolate(codes: Floats, past: Floats, n: int, a: float, c: float) -> None:
    """Turn one signal's z into y, and renew its m."""
    for i in range(0, codes.shape[1], WIDE):
        code = load(codes, (n, i), WIDE)
        change = code - load(past, (n, i), WIDE)
        change = where(absolute(change) > 1e-30, change, 0)  # it would fade into slow denormals
        store(codes, (n, i), code + change * a)
        store(past, (n, i), code + change * c)


@inlined
def _refresh(
    dual: Floats,
    image: Floats,
    targets: Floats,
    at: tuple[int, int],
    fit: Vector,
    spectrum: Floats,
    b: float,
    c: float,
) -> None:
    """Renew a part of one signal's s and Dm, from `fit`, or Dz."""
    i, change = at[1], fit - load(image, at, WIDE)
    gap = load_part(targets, at, WIDE, targets.shape[1] - i) - fit - change * b
    kept = load(dual, at, WIDE) * load(spectrum, (0, i), WIDE)
    store(dual, at, kept + gap * load(spectrum, (1, i), WIDE))
    store(image, at, fit + change * c)
