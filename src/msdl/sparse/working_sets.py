"""Products of a batch of signals with only the atoms that each of them may use.

Atoms go in blocks of four, subtree by subtree. A block has one bit for each signal that wants it,
and is multiplied with those signals together, so that it is read once a batch.
"""

from typing import NamedTuple

import numpy as np

from msdl.runtime.aligned import padded
from msdl.runtime.arrays import Floats, Ints
from msdl.runtime.compiled import inlined
from msdl.runtime.simd import LANES, WIDE, Vector, bits, load, load_part, lowest_bit, splat, total
from msdl.sparse.tree import Tree

MOST_SIGNALS = 63
_BLOCK = 4


class Blocks(NamedTuple):
    rows: Floats  # the atoms in order, filled up to whole blocks with zeros
    atom_at: Ints  # for each row
    block_of: Ints  # for each atom

    @classmethod
    def of(cls, atoms: Floats, tree: Tree) -> Blocks:
        order = np.arange(tree.size).reshape(-1, tree.width).T.ravel()
        filling = 0, -len(order) % _BLOCK
        rows = padded(np.pad(atoms[order], (filling, (0, 0))), WIDE)
        return cls(rows, np.pad(order, filling), np.argsort(order) // _BLOCK)


@inlined
def want_nonzeros(wanted: Ints, block_of: Ints, values: Floats, row: int, signal: int) -> None:
    """Add to a signal's working set the atoms at which `values[row]` is not zero."""
    for i in range(0, len(block_of), WIDE):
        active = bits(load_part(values, (row, i), WIDE, len(block_of) - i) != 0)
        while active:
            wanted[np.uint64(block_of[np.uint64(i + lowest_bit(active))])] |= 1 << signal
            active &= active - 1


@inlined
def add_wanted(out: Floats, signals: Floats, rows: Floats, atom_at: Ints, wanted: Ints) -> None:
    """Three signals at a time. Row MOST_SIGNALS of both arrays stands in for a missing one."""
    spare = np.int64(-1) << MOST_SIGNALS
    for block in range(len(rows) // _BLOCK):
        waiting, first = wanted[block], block * _BLOCK
        while waiting:
            p = lowest_bit(waiting)
            waiting &= waiting - 1
            q = lowest_bit(waiting | spare)
            waiting &= waiting - 1
            r = lowest_bit(waiting | spare)
            waiting &= waiting - 1
            zero = splat(0, LANES)
            a = b = c = d = zero, zero, zero
            for i in range(0, rows.shape[1], LANES):
                three = (
                    load(signals, (p, i), LANES),
                    load(signals, (q, i), LANES),
                    load(signals, (r, i), LANES),
                )
                a = _grown(a, three, load(rows, (first, i), LANES))
                b = _grown(b, three, load(rows, (first + 1, i), LANES))
                c = _grown(c, three, load(rows, (first + 2, i), LANES))
                d = _grown(d, three, load(rows, (first + 3, i), LANES))
            _add_totals(out, (p, q, r), atom_at[first], a)
            _add_totals(out, (p, q, r), atom_at[first + 1], b)
            _add_totals(out, (p, q, r), atom_at[first + 2], c)
            _add_totals(out, (p, q, r), atom_at[first + 3], d)


@inlined
def _grown(sums: Vector, three: Vector, atom: Vector) -> tuple[Vector, Vector, Vector]:
    return sums[0] + three[0] * atom, sums[1] + three[1] * atom, sums[2] + three[2] * atom


@inlined
def _add_totals(out: Floats, signals: tuple[int, int, int], atom: int, sums: Vector) -> None:
    out[np.uint64(signals[0]), np.uint64(atom)] += total(sums[0])
    out[np.uint64(signals[1]), np.uint64(atom)] += total(sums[1])
    out[np.uint64(signals[2]), np.uint64(atom)] += total(sums[2])
