"""Clusters of patches."""

from collections.abc import Iterator

import numpy as np

from msdl.runtime.arrays import Array, Floats, Ints, floats
from msdl.runtime.compiled import kernel
from msdl.runtime.simd import WIDE, load_part, minimum, splat, store_part, where


def kmeans(
    points: Floats, count: int, steps: int, random: np.random.Generator
) -> tuple[Floats, Ints]:
    """Lloyd's algorithm from one random start: centres and labels. Clusters may end up empty."""
    centres = points[random.choice(len(points), min(count, len(points)), replace=False)]
    features, labels = floats(points.T), np.full(len(points), -1)
    for _ in range(steps):
        previous, labels = labels, nearest_centres(features, centres)
        if np.array_equal(labels, previous):
            break
        _move_centres(centres, points, labels)
    return centres, labels


@kernel
def nearest_centres(features: Floats, centres: Floats) -> Ints:
    """`features` has a column for each point, and `centres` a row for each centre."""
    length, count = features.shape
    labels = np.empty(count, np.float32)
    for start in range(0, count, WIDE):
        label, least = splat(0, WIDE), splat(np.inf, WIDE)
        for k in range(len(centres)):
            distance = splat(0, WIDE)
            for i in range(length):
                gap = load_part(features, (i, start), WIDE, count - start) - centres[k, i]
                distance += gap * gap
            label, least = where(distance < least, k, label), minimum(distance, least)
        store_part(labels, start, label, count - start)
    return labels.astype(np.int64)


@kernel
def _move_centres(centres: Floats, points: Floats, labels: Ints) -> None:
    sums, counts = np.zeros(centres.shape), np.zeros(len(centres))
    for n in range(len(points)):
        label = np.uint64(labels[n])
        counts[label] += 1
        for i in range(points.shape[1]):
            sums[label, i] += points[n, i]
    for k in np.flatnonzero(counts):
        for i in range(points.shape[1]):
            centres[k, i] = sums[k, i] / counts[k]


def members(labels: Array) -> Iterator[tuple[int, Ints]]:
    """Yield each label that occurs, and where."""
    for label in np.flatnonzero(np.bincount(labels)):
        yield int(label), np.flatnonzero(labels == label)
