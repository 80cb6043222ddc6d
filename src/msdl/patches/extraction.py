"""Patches as the rows of a matrix."""

from collections.abc import Sequence

import numpy as np

from msdl.runtime.arrays import Floats, Ints, floats
from msdl.runtime.compiled import kernel
from msdl.runtime.progress import share
from msdl.runtime.simd import LANES, load_part, splat, store_part, total
from msdl.runtime.threads import for_each, spans

_PIECE = 1024  # patches


@kernel
def extract(image: Floats, rows: Ints, columns: Ints, size: int) -> Floats:
    patches = np.empty((len(rows), size * size), np.float32)
    for start in range(0, size, LANES):
        rest = size - start
        for n in range(len(rows)):
            row, column = rows[n], columns[n] + start
            for i in range(size):
                values = load_part(image, (row + i, column), LANES, rest)
                store_part(patches, (n, i * size + start), values, rest)
    return patches


@kernel
def weighted_sums(image: Floats, rows: Ints, columns: Ints, weights: Floats, size: int) -> Floats:
    """One patch for each row of the three tables: the weighted sum of the patches in that row."""
    patches = np.empty((len(rows), size * size), np.float32)
    for start in range(0, size, LANES):
        rest = size - start
        for n in range(len(rows)):
            for i in range(size):
                sums = splat(0, LANES)
                for k in range(rows.shape[1]):
                    at = rows[n, k] + i, columns[n, k] + start
                    sums += load_part(image, at, LANES, rest) * weights[n, k]
                store_part(patches, (n, i * size + start), sums, rest)
    return patches


@kernel
def remove_means(patches: Floats) -> Floats:
    """Centre each row in place, and return the means."""
    count, length = patches.shape
    means = np.empty(count, np.float32)
    for n in range(count):
        sums = splat(0, LANES)
        for i in range(0, length, LANES):
            sums += load_part(patches, (n, i), LANES, length - i)
        means[n] = total(sums) / length
    for n in range(count):
        for i in range(0, length, LANES):
            centred = load_part(patches, (n, i), LANES, length - i) - means[n]
            store_part(patches, (n, i), centred, length - i)
    return means


def energies(patches: Floats) -> Floats:
    squared_norms: Floats = np.einsum("...i,...i->...", patches, patches)
    return squared_norms


def unit_rows(matrix: Floats) -> Floats:
    """Scale rows to unit norm; zero rows stay zero."""
    return floats(matrix / np.maximum(np.sqrt(energies(matrix)), np.float32(1e-20))[:, None])


def patch_count(shape: tuple[int, ...], size: int) -> int:
    return max(shape[0] - size + 1, 0) * max(shape[1] - size + 1, 0)


def sample(images: Sequence[Floats], size: int, count: int, random: np.random.Generator) -> Floats:
    """Draw mean-free patches without replacement, in random order; all if there are fewer."""
    ends = np.cumsum([0] + [patch_count(image.shape, size) for image in images])
    drawn = random.choice(ends[-1], min(count, ends[-1]), replace=False)
    order, patches = np.argsort(drawn), np.empty((len(drawn), size * size), np.float32)

    def cut(piece: slice) -> None:
        places = order[piece]
        bounds = np.searchsorted(drawn[places], ends)
        for n in np.flatnonzero(np.diff(bounds)).tolist():
            mine = places[bounds[n] : bounds[n + 1]]
            rows, columns = np.divmod(drawn[mine] - ends[n], images[n].shape[1] - size + 1)
            found = extract(images[n], rows, columns, size)
            remove_means(found)
            patches[mine] = found

    with share(0.02):
        for_each(cut, spans(len(drawn), _PIECE))
    return patches


def dihedral(image: Floats) -> list[Floats]:
    """Return the eight rotations and reflections of an image."""
    return [np.rot90(side, turns).copy() for side in (image, image.T) for turns in range(4)]
