"""Clusters of patches."""

from collections.abc import Iterator

import numpy as np

from msdl.patches.extraction import energies
from msdl.runtime.aligned import padded
from msdl.runtime.arrays import Array, Floats, Ints, floats
from msdl.runtime.compiled import kernel
from msdl.runtime.progress import steps
from msdl.runtime.simd import bits, largest, load, lowest_bit
from msdl.runtime.threads import ordered_map, spans

_PIECE = 20_000  # points
_RUN = 16  # centres that are compared at once


def kmeans(points: Floats, count: int, rounds: int, random: np.random.Generator) -> Floats:
    """Lloyd's algorithm from random points. Some centres may be nearest to no point."""
    centres = points[random.choice(len(points), min(count, len(points)), replace=False)]

    def measure(piece: slice) -> Floats:
        return _totals(points[piece], nearest_centres(points[piece], centres), len(centres))

    for _ in steps(range(rounds)):
        totals = np.sum(list(ordered_map(measure, spans(len(points), _PIECE))), axis=0)
        sizes = totals[:, -1:]
        centres = floats(np.where(sizes > 0, totals[:, :-1] / np.maximum(sizes, 1), centres))
    return centres


def nearest_centres(points: Floats, centres: Floats) -> Ints:
    terms = padded(np.vstack([centres.T, -energies(centres) / 2]), _RUN)
    terms[-1, len(centres) :] = -np.inf
    return _nearest(points, terms)


@kernel
def _nearest(points: Floats, terms: Floats) -> Ints:
    """The nearest centre c has the greatest x'c - c'c / 2."""
    labels, length = np.zeros(len(points), np.int64), points.shape[1]
    for n in range(len(points)):
        best = np.float32(-np.inf)
        for first in range(0, terms.shape[1], _RUN):
            scores = load(terms, (length, first), _RUN)
            for i in range(length):
                scores += load(terms, (i, first), _RUN) * points[n, i]
            top = largest(scores)
            if top > best:
                labels[n], best = first + lowest_bit(bits(scores >= top)), top
    return labels


@kernel
def _totals(points: Floats, labels: Ints, count: int) -> Floats:
    """Each cluster's sum of points, and then its size."""
    length = points.shape[1]
    totals = np.zeros((count, length + 1), np.float32)
    for n in range(len(points)):
        label = np.uint64(labels[n])
        totals[label, length] += 1
        for i in range(length):
            totals[label, i] += points[n, i]
    return totals


def members(labels: Array) -> Iterator[tuple[int, Ints]]:
    """Yield each label that occurs, and where."""
    for label in np.flatnonzero(np.bincount(labels)):
        yield int(label), np.flatnonzero(labels == label)
