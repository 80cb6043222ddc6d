"""A mixture of zero-mean Gaussians over patches, fitted by mini-batch EM.

With a patch's pairwise pixel products as features, the second moments of all components are
linear, at half the cost of the full outer products.
"""

from collections.abc import Callable
from functools import partial

import numpy as np

from msdl.dictionaries.likelihoods import Mixture
from msdl.patches.extraction import energies
from msdl.runtime.arrays import Array, Floats, floats
from msdl.runtime.compiled import kernel
from msdl.runtime.progress import share, steps
from msdl.runtime.simd import WIDE, load_part, store_part
from msdl.runtime.threads import ordered_map, spans

_BATCH = 2048
_NEGLIGIBLE = 40  # in log-likelihood, below the best component's
_VARIANCE_FLOOR = 1
_IMAGINED = 10


@kernel
def _pair_products(patches: Floats) -> Floats:
    """Return the upper triangle of each patch's outer product."""
    count, length = patches.shape
    products = np.empty((count, length * (length + 1) // 2), np.float32)
    for n in range(count):
        at = 0
        for i in range(length):
            for j in range(i, length, WIDE):
                later = load_part(patches, (n, j), WIDE, length - j)
                store_part(products, (n, at + j - i), later * patches[n, i], length - j)
            at += length - i
    return products


def symmetric(triangles: Array) -> Array:
    """Expand rows of upper triangles into matrices."""
    length = int((2 * triangles.shape[1]) ** 0.5)
    rows, columns = np.triu_indices(length)
    matrices = np.empty((len(triangles), length, length))
    matrices[:, rows, columns] = matrices[:, columns, rows] = triangles
    return matrices


def _moments(patches: Floats, belong: Callable[[slice], Floats]) -> tuple[Array, Array]:
    def measure(piece: slice) -> Array:
        products, membership = _pair_products(patches[piece]), belong(piece)
        return np.column_stack([membership.sum(axis=0), membership.T @ products])

    sums = np.asarray(sum(ordered_map(measure, spans(len(patches), _BATCH))), float)
    return sums[:, 0] / len(patches), sums[:, 1:] / len(patches)


def _covariances(shares: Array, moments: Array, count: float) -> Array:
    """Blend in a few imagined patches of the average shape, at each component's own contrast.

    A component fitted to fewer patches than pixels would explain no fresh patch, and die.
    """
    own, average = symmetric(moments / shares[:, None]), symmetric(moments.sum(axis=0)[None])
    typical = average * (np.linalg.trace(own) / np.linalg.trace(average))[:, None, None]
    imagined = (_IMAGINED / (_IMAGINED + count * shares))[:, None, None]
    return np.asarray(own + imagined * (typical - own))


def _posterior(mixture: Mixture, patches: Floats, piece: slice) -> Floats:
    scores = mixture.log_likelihoods(patches[piece], _NEGLIGIBLE)
    odds = np.exp(np.maximum(scores - scores.max(axis=1, keepdims=True), -_NEGLIGIBLE))
    return floats(odds / odds.sum(axis=1, keepdims=True))


def fit_mixture(draw: Callable[[], Floats], components: int, rounds: int) -> tuple[Array, Array]:
    """Return the shares and the covariances' upper triangles. `draw` gives fresh patches."""
    patches = draw()
    patches = patches[np.argsort(energies(patches))]
    # Start with few flat components: many would split their share, and lose to noisy ones.
    contrast = np.cumsum(energies(patches) ** 0.25 + 1, dtype=float)
    groups = np.minimum(components * contrast / contrast[-1], components - 1).astype(int)
    one_hot = np.eye(components, dtype=np.float32)
    with share(1 / (1 + rounds)):
        shares, moments = _moments(patches, lambda piece: one_hot[groups[piece]])
    shares, moments = shares + 1e-9, moments + 1e-12
    covariances = _covariances(shares, moments, len(patches))
    for step in steps(range(rounds)):
        mixture, fresh = Mixture(shares, covariances, _VARIANCE_FLOOR), draw()
        new_shares, new_moments = _moments(fresh, partial(_posterior, mixture, fresh))
        rate = np.interp(step / rounds, [0, 0.5, 0.8, 1], [0.3, 0.2, 0.08, 0.02])
        shares += rate * (new_shares + 1e-9 - shares)
        moments += rate * (new_moments - moments)
        covariances = _covariances(shares, moments, len(patches) / rate)
    return shares, covariances[:, *np.triu_indices(patches.shape[1])]
