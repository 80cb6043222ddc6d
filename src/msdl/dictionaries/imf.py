"""Chen et al.'s raw IMF dictionary (Eq. 8) and its refinement by frequency clustering (Eq. 9)."""

import math
from collections.abc import Sequence

import numpy as np

from msdl.dictionaries.clusters import members
from msdl.patches.extraction import energies, extract, remove_means, unit_rows
from msdl.patches.grid import Grid
from msdl.runtime.arrays import Floats, Ints
from msdl.runtime.compiled import kernel
from msdl.runtime.progress import share
from msdl.runtime.threads import ordered_map

_PIECE = 2**18  # pixels


def raw_atoms(imfs: Sequence[Floats], size: int, step: int) -> Floats:
    """Cut IMFs into mean-free tiles, at their own amplitude. Flat tiles are dropped."""
    tiles = [np.empty((0, size * size), np.float32)]
    for imf in imfs:
        places = Grid.square(step).positions(imf.shape, size, slice(0, len(imf) - size + 1))
        tiles.append(extract(imf, *places, size))
    atoms = np.concatenate(tiles)
    remove_means(atoms)
    return atoms[energies(atoms) > 1e-4]


def oscillation(atoms: Floats) -> tuple[Floats, Floats]:
    """Return each atom's median gap between zero crossings, and its mean extremal amplitude.

    Both are taken along rows and columns. With no gap it is the atom's side; a line's ends
    count as extrema.
    """
    side = math.isqrt(atoms.shape[1])
    pieces = np.array_split(atoms.reshape(-1, side, side), atoms.size // _PIECE + 1)
    with share(0.02):
        gaps, amplitudes = map(np.concatenate, zip(*ordered_map(_oscillation, pieces), strict=True))
    return gaps, amplitudes


@kernel
def _oscillation(atoms: Floats) -> tuple[Floats, Floats]:
    count, side, _ = atoms.shape
    gaps, amplitudes = np.empty(count, np.float32), np.empty(count, np.float32)
    histogram, line = np.empty(2 * side + 2, np.int64), np.empty(side, np.float32)
    for n in range(count):
        histogram[:] = 0
        heights, peaks = 0.0, 0
        for k in range(2 * side):
            for i in range(side):
                line[i] = atoms[n, k, i] if k < side else atoms[n, i, k - side]
            last = -side
            for i in range(1, side):
                crosses = (line[i] > 0) != (line[i - 1] > 0)
                histogram[i - last] += crosses
                last = i if crosses else last
            heights += abs(line[0]) + abs(line[-1])
            peaks += 2
            for i in range(1, side - 1):
                turns = (line[i] - line[i - 1]) * (line[i + 1] - line[i]) < 0
                heights += abs(line[i]) * turns
                peaks += turns
        half, seen, gap = histogram[:side].sum() / 2, 0, 0
        while gap < side and (seen < half or half == 0):
            gap += 1
            seen += histogram[gap]
        gaps[n], amplitudes[n] = gap, heights / peaks
    return gaps, amplitudes


def select_atoms(raw: Floats, wanted: int | None, max_correlation: float = 1) -> Ints:
    """Visit the frequency groups of Eq. 9 in turn, taking each one's largest remaining amplitude.

    `wanted=None` takes one atom a group, as printed.
    """
    if not len(raw):
        return np.empty(0, np.int64)
    gaps, amplitudes = oscillation(raw)
    groups = (gaps // gaps.min()).astype(np.int64)
    queues = [mine[np.argsort(-amplitudes[mine], kind="stable")] for _, mine in members(groups)]
    if wanted is None:
        return np.array([queue[0] for queue in queues])
    ends = np.cumsum([0, *map(len, queues)])
    return _round_robin(unit_rows(raw), np.concatenate(queues), ends, wanted, max_correlation)


@kernel
def _round_robin(atoms: Floats, queues: Ints, ends: Ints, wanted: int, limit: float) -> Ints:
    chosen, found, heads = np.empty(wanted, np.int64), 0, ends[:-1].copy()
    while found < wanted and (heads < ends[1:]).any():
        for group in range(len(heads)):
            while found < wanted and heads[group] < ends[group + 1]:
                candidate, distinct = queues[heads[group]], True
                heads[group] += 1
                for other in chosen[:found]:
                    overlap = np.float32(0)
                    for i in range(atoms.shape[1]):
                        overlap += atoms[candidate, i] * atoms[other, i]
                    if abs(overlap) > limit:
                        distinct = False
                        break
                if distinct:
                    chosen[found] = candidate
                    found += 1
                    break
    return chosen[:found]
