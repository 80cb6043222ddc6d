"""Clusters of patches."""

import warnings
from collections.abc import Iterator

import numpy as np
from scipy.cluster.vq import kmeans2

from msdl.runtime.arrays import Array, Floats, Ints


def kmeans(
    points: Floats, count: int, steps: int, random: np.random.Generator
) -> tuple[Floats, Array]:
    """Return centres and labels, from one random start. Clusters may end up empty."""
    with warnings.catch_warnings(action="ignore", category=UserWarning):
        centres, labels = kmeans2(
            points, min(count, len(points)), steps, minit="points", check_finite=False, rng=random
        )
    return centres, labels


def members(labels: Array) -> Iterator[tuple[int, Ints]]:
    """Yield each label that occurs, and where."""
    for label in np.flatnonzero(np.bincount(labels)):
        yield int(label), np.flatnonzero(labels == label)
