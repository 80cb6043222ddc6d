"""Products of a batch of signals with only the atoms that each of them may use.

Atoms go in blocks of four, subtree by subtree. A block has one bit for each signal that wants it,
and is multiplied with those signals together, so that it is read once a batch.
"""

from typing import Any, NamedTuple

import numpy as np

from msdl.runtime.aligned import padded
from msdl.runtime.arrays import Floats, Ints
from msdl.runtime.compiled import inlined
from msdl.runtime.rounded import Workspace, round_rows, rounded_columns
from msdl.runtime.simd import (
    LANES,
    WIDE,
    Vector,
    as_floats,
    bits,
    four_totals,
    lane,
    load,
    load_part,
    lowest_bit,
    multiply_add,
    splat,
)
from msdl.sparse.tree import Tree

MOST_SIGNALS = 63
_BLOCK = 4


class Blocks(NamedTuple):
    rows: Floats  # the atoms in order, as pairs of int16, filled up to whole blocks with zeros
    units: Floats  # for each row
    atom_at: Ints  # for each row
    block_of: Ints  # for each atom

    @classmethod
    def of(cls, atoms: Floats, tree: Tree) -> Blocks:
        order = np.arange(tree.size).reshape(-1, tree.width).T.ravel()
        filling = 0, -len(order) % _BLOCK
        shorts, units = rounded_columns(np.pad(atoms[order], (filling, (0, 0))).T)
        rows = padded(shorts.view(np.float32), LANES)
        return cls(rows, units, np.pad(order, filling), np.argsort(order) // _BLOCK)


@inlined
def want_nonzeros(wanted: Ints, block_of: Ints, values: Floats, row: int, signal: int) -> None:
    """Add to a signal's working set the atoms at which `values[row]` is not zero."""
    for i in range(0, len(block_of), WIDE):
        active = bits(load_part(values, (row, i), WIDE, len(block_of) - i) != 0)
        while active:
            wanted[np.uint64(block_of[np.uint64(i + lowest_bit(active))])] |= 1 << signal
            active &= active - 1


@inlined
def add_wanted(
    out: Floats, signals: Floats, count: int, blocks: Any, room: Workspace, wanted: Ints
) -> None:
    """Two signals at a time: a third one's sums would not fit AVX2's registers.

    Row MOST_SIGNALS of `out` and `room` stands in for a missing second one.
    """
    (rows, atom_units, atom_at, _), (_, words, units) = blocks, room
    spare, pairs = np.int64(-1) << MOST_SIGNALS, rows.shape[1]
    round_rows(signals, count, pairs, room)
    for block in range(len(rows) // _BLOCK):
        waiting, first = wanted[block], block * _BLOCK
        while waiting:
            p = lowest_bit(waiting)
            waiting &= waiting - 1
            q = lowest_bit(waiting | spare)
            waiting &= waiting - 1
            a = b = c = d = splat(0, LANES), splat(0, LANES)
            for i in range(0, pairs, LANES):
                both = load(words, p * pairs + i, LANES), load(words, q * pairs + i, LANES)
                a = _grown(a, both, load(rows, (first, i), LANES))
                b = _grown(b, both, load(rows, (first + 1, i), LANES))
                c = _grown(c, both, load(rows, (first + 2, i), LANES))
                d = _grown(d, both, load(rows, (first + 3, i), LANES))
            for k, signal in enumerate((np.uint64(p), np.uint64(q))):
                scales = load(atom_units, first, _BLOCK) * units[signal]
                products = as_floats(four_totals(a[k], b[k], c[k], d[k])) * scales
                for j in range(_BLOCK):
                    out[signal, np.uint64(atom_at[first + j])] += lane(products, j)


@inlined
def _grown(sums: Vector, both: Vector, atom: Vector) -> tuple[Vector, Vector]:
    return multiply_add(sums[0], atom, both[0]), multiply_add(sums[1], atom, both[1])
