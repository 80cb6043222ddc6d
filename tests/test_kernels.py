"""The comparison methods' vector kernels, against libraries and slow, obvious formulations."""

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import ndimage, stats
from scipy.cluster import vq

from benchmarks.oracles import envelope_system
from msdl.denoisers import plow
from msdl.denoisers.collaborative import Transform, filter_groups, with_margin
from msdl.dictionaries.clusters import kmeans, nearest_centres
from msdl.dictionaries.likelihoods import Mixture
from msdl.dictionaries.transforms import Union, refit_transform
from msdl.emd.banded import BandFactor
from msdl.emd.bilateral import add_roughness, bilateral_weights, framed
from msdl.emd.morphology import dilated, eroded
from msdl.patches.extraction import extract, weighted_sums
from msdl.patches.grouping import Groups
from msdl.patches.steering import steering_kernels
from msdl.runtime.rounded import Rounded

seeds = st.integers(0, 1000)


def normal(random, *shape):
    return random.normal(size=shape).astype(np.float32)


def haar(size):
    if size == 1:
        return np.ones((1, 1))
    return (
        np.vstack([np.kron(haar(size // 2), [1, 1]), np.kron(np.eye(size // 2), [1, -1])]) / 2**0.5
    )


@given(seeds, st.sampled_from([8, 11]), st.booleans())
def test_the_collaborative_filter_is_shrinkage_in_three_dimensions(seed, size, wiener):
    random = np.random.default_rng(seed)
    noisy, pilot = 10 * normal(random, 2, 20, 23)
    matrix = np.eye(size) + 0.1 * normal(random, size, size)
    rows, columns = (random.integers(side - size + 1, size=(4, 64)) for side in noisy.shape)
    groups, sizes = Groups(rows, columns, np.array([1, 7, 16, 64])), [1, 4, 16, 64]
    guide = with_margin(pilot) if wiener else None
    found = filter_groups(with_margin(noisy), guide, groups, Transform.of(matrix), 9)
    ends = np.cumsum(sizes)
    assert len(found.patches) == ends[-1]
    for n, members in enumerate(sizes):
        places, square = (rows[n, :members], columns[n, :members]), np.kron(matrix, matrix)
        own, other = (haar(members) @ extract(v, *places, size) @ square.T for v in (noisy, pilot))
        if not wiener and np.abs(np.abs(own) - 9).min() < 1e-4:
            continue  # rounding decides
        gains = other**2 / (other**2 + 81) if wiener else np.abs(own) > 9
        mine = slice(ends[n] - members, ends[n])
        expected = haar(members).T @ (own * gains) @ np.linalg.inv(square).T
        np.testing.assert_allclose(found.patches[mine], expected, atol=1e-3)
        np.testing.assert_allclose(found.weights[mine], 1 / np.sum(gains**2), 1e-4)
        assert np.array_equal([found.rows[mine], found.columns[mine]], places)


@given(st.integers(1, 30), st.integers(1, 30), st.integers(0, 40))
def test_window_extremes_are_scipys(height, width, reach):
    image, side = normal(np.random.default_rng(reach), height, width), 2 * reach + 1
    assert np.array_equal(dilated(image, side), ndimage.maximum_filter(image, side, mode="nearest"))
    assert np.array_equal(eroded(image, side), ndimage.minimum_filter(image, side, mode="nearest"))


@given(seeds, st.integers(2, 20), st.integers(1, 12))
def test_weighted_sums_are_those_of_the_extracted_patches(seed, size, count):
    random = np.random.default_rng(seed)
    image, weights = normal(random, 25, 25), normal(random, 3, count)
    rows, columns = random.integers(26 - size, size=(2, 3, count))
    patches = extract(image, rows.ravel(), columns.ravel(), size).reshape(3, count, -1)
    ours = weighted_sums(image, rows, columns, weights, size)
    np.testing.assert_allclose(ours, np.vecmat(weights, patches), atol=1e-4)


@given(seeds, st.integers(50, 70), st.sampled_from([0, 5, 40]))
def test_screening_spares_only_components_beyond_the_margin(seed, components, margin):
    random = np.random.default_rng(seed)
    roots = normal(random, components, 6, 12) * np.geomspace(0.1, 1e4, components)[:, None, None]
    covariances, shares = roots @ roots.mT, random.dirichlet(np.ones(components))
    patches = normal(random, 150, 6) * np.geomspace(0.1, 1e4, 150, dtype=np.float32)[:, None]
    laws = (stats.multivariate_normal(cov=v + np.eye(6)) for v in covariances)
    exact = np.transpose([law.logpdf(patches) for law in laws]) + np.log(shares * (2 * np.pi) ** 3)
    ours = Mixture(shares, covariances, 1).log_likelihoods(patches, margin)
    spared = ours < -1e37
    assert spared.any()
    assert (exact < exact.max(axis=1, keepdims=True) - margin)[spared].all()
    np.testing.assert_allclose(ours[~spared], exact[~spared], rtol=1e-3, atol=1e-2)


@pytest.mark.parametrize(("count", "length", "clusters"), [(25_000, 10, 15), (300, 64, 37)])
def test_k_means_finds_scipys_centres(count, length, clusters):
    points = normal(np.random.default_rng(0), count, length)
    ours = kmeans(points, clusters, 3, np.random.default_rng(1))
    start = points[np.random.default_rng(1).choice(count, clusters, replace=False)]
    np.testing.assert_allclose(ours, vq.kmeans2(points, start, 3, minit="matrix")[0], atol=0.01)
    assert np.mean(nearest_centres(points, ours) == vq.vq(points, ours)[0]) > 0.999


def test_steering_kernels_have_no_seam_between_bands():
    image = 30 * normal(np.random.default_rng(0), 330, 20)
    rows, columns = np.arange(10, 100), np.full(90, 4)
    for top in (100, 210):
        whole, part = steering_kernels(image), steering_kernels(image[top : top + 120])
        np.testing.assert_allclose(whole(top + rows, columns), part(rows, columns), atol=1e-5)


def test_plows_estimate_is_the_wiener_filter_of_its_paper():
    random = np.random.default_rng(0)
    examples = normal(random, 900, 121) @ (normal(random, 121, 121) + 30 * np.eye(121))
    extended, totals = np.c_[examples, np.ones(900)], np.geomspace(1e-3, 0.1, 60, dtype="f4")
    sums = (128 + 40 * normal(random, 60, 121)) * totals[:, None]
    ours, certainty, mine = sums.copy(), np.zeros_like(sums), np.arange(0, 60, 2)
    plow._shrink(ours, certainty, totals, mine, *plow._prior(extended.T @ extended, 0))
    precision, mean = np.linalg.inv(np.cov(examples.T, bias=True)), 128 + examples.mean(axis=0)
    for n in mine:
        error = np.linalg.inv(precision + totals[n] * np.eye(121))
        np.testing.assert_allclose(ours[n], error @ (sums[n] + precision @ mean), atol=0.005)
        np.testing.assert_allclose(certainty[n], 1 / error.diagonal(), rtol=1e-3)
    assert np.array_equal(ours[1::2], sums[1::2])


def largest_kept(coefficients, sparsity):
    return coefficients * (np.argsort(np.argsort(-np.abs(coefficients))) < sparsity)


def test_settling_alternates_labels_and_sparsities():
    random = np.random.default_rng(0)
    transforms = np.linalg.qr(normal(random, 3, 64, 64))[0] + 0.01 * normal(random, 3, 64, 64)
    patches, bound, fidelity = normal(random, 40, 64), 35, 0.01
    conditioning = np.sum(transforms**2, axis=(1, 2)) - np.linalg.slogdet(transforms)[1]

    def approximation(patch, transform):
        """Wen et al.'s least-squares update, at the first sparsity that meets the bound."""
        system = transform.T @ transform + fidelity * np.eye(64)
        for sparsity in range(55):
            pulled = transform.T @ largest_kept(transform @ patch, sparsity) + fidelity * patch
            estimate = np.linalg.solve(system, pulled)
            if np.sum((patch - estimate) ** 2) <= bound:
                break
        return estimate, sparsity

    estimates, labels = Union(transforms, fidelity).settle(patches, bound)
    assert len(set(labels)) == 3
    for patch, ours, our_label in zip(patches, estimates, labels, strict=True):
        coefficients, sparsity = transforms @ patch, 6
        for _ in range(4):
            lost = np.sum((coefficients - largest_kept(coefficients, sparsity)) ** 2, axis=1)
            label = np.argmin(lost + 0.031 * conditioning * (patch @ patch))
            estimate, sparsity = approximation(patch, transforms[label])
        assert our_label == label
        np.testing.assert_allclose(ours, estimate, atol=1e-4)


def test_a_refitted_transform_is_stationary_for_the_old_codes():
    random = np.random.default_rng(0)
    patches, sparsities = normal(random, 1500, 64), random.integers(0, 12, 1500)
    old = np.linalg.qr(normal(random, 64, 64))[0]
    new = refit_transform(old, patches, sparsities, 1)
    misfit = patches @ new.T - largest_kept(patches @ old.T, sparsities[:, None])
    weight = 0.031 * np.sum(patches**2)
    gradient = 2 * misfit.T @ patches + weight * (2 * new - np.linalg.inv(new).T)
    assert np.abs(gradient).max() < 1e-4 * weight


@given(seeds, st.integers(0, 130), st.integers(1, 70), st.integers(1, 70))
def test_a_rounded_product_errs_by_a_small_share_of_the_norms(seed, count, length, width):
    random = np.random.default_rng(seed)
    rows = normal(random, count, length) * np.geomspace(1e-6, 1e6, count, dtype=np.float32)[:, None]
    matrix = normal(random, length, width) * np.geomspace(1e4, 1e-4, width, dtype=np.float32)
    matrix[: random.integers(length), : width // 2] = 0
    rows[:1] = 1e3 * matrix[:, 0]  # the largest sum that there can be
    norms = np.outer(np.linalg.norm(rows, axis=1), np.linalg.norm(matrix, axis=0))
    errors = Rounded.of(matrix).product(rows) - rows.astype(float) @ matrix
    assert (np.abs(errors) <= 1e-4 * norms).all()


@given(seeds, st.integers(1, 150), st.integers(0, 80))
def test_a_band_solve_agrees_with_lapack(seed, size, reach):
    random = np.random.default_rng(seed)
    root = np.triu(np.tril(normal(random, size, size), reach))
    matrix, loads = root.T @ root + np.eye(size, dtype=np.float32), normal(random, size)
    rows, columns = np.nonzero(np.triu(matrix))
    ours = BandFactor.of(rows, columns, matrix[rows, columns]).solve(loads)
    np.testing.assert_allclose(ours, np.linalg.solve(matrix, loads), atol=2e-3)


@given(seeds, st.integers(2, 13), st.integers(2, 40))
def test_the_envelope_operator_is_the_assembled_band_matrix(seed, height, width):
    image, *pair = 20 * normal(np.random.default_rng(seed), 3, height, width)
    matrix, _ = envelope_system(image, np.zeros(image.shape, bool), 11, 30, 0.8)
    out = framed(np.zeros((2, height, width)))
    add_roughness(bilateral_weights(image, 11, 30), width, 0.8, framed(np.array(pair)), out)
    expected = np.array([matrix @ values.ravel() for values in pair]).reshape(2, height, width)
    np.testing.assert_allclose(out, framed(expected), atol=0.3)
