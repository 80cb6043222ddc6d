import json

import numpy as np
import pytest
from scipy import fft, stats
from scipy.spatial import distance

import msdl
from msdl.denoisers.recipe import Recipe
from msdl.denoisers.registry import METHODS
from msdl.denoisers.settings import TreeCoding
from msdl.denoisers.tree_coding import PatchCoder
from msdl.dictionaries import hierarchical, ksvd
from msdl.dictionaries.dct import dct_matrix, overcomplete_dct
from msdl.dictionaries.imf import oscillation, select_atoms
from msdl.dictionaries.likelihoods import Mixture
from msdl.dictionaries.mixture import fit_mixture, symmetric
from msdl.dictionaries.model_file import Model
from msdl.dictionaries.quadtree import quadtree
from msdl.dictionaries.tolerance import Tolerance, threshold_steps
from msdl.patches.extraction import sample, unit_rows
from msdl.runtime.errors import InputError
from msdl.sparse.codes import Codes
from msdl.sparse.tree import Tree
from msdl.sparse.tree_coder import TreeCoder
from tests.conftest import with_noise


def normal(*shape):
    return np.random.default_rng(shape).normal(size=shape).astype(np.float32)


def test_the_dct_is_scipys():
    np.testing.assert_allclose(dct_matrix(11), fft.dct(np.eye(11), axis=0, norm="ortho"), atol=1e-6)


def test_a_patch_splits_only_if_it_fails_both_quadtree_tests():
    step, checks = np.zeros((16, 16)), np.indices((16, 16)).sum(axis=0) % 2
    step[:8, :8] = 1
    patches = np.float32([0 * step, 30 * step, 100 * checks, 20 * step]).reshape(4, -1)
    assert quadtree(patches, 2, 16, 80)[1].all(axis=(1, 2)).tolist() == [False, True, False, False]
    assert not quadtree(patches, 2, 16, 200)[1].any()


def test_power_steps_converge_to_the_rank_one_fit_of_ksvd():
    signals, atom, values = normal(30, 8), unit_rows(normal(1, 8)), normal(30)
    residuals, rows = signals - values[:, None] * atom, np.arange(30)
    ksvd.update_atoms(atom, residuals, rows, 0 * rows, values, rows[:1], power_steps=300)
    _, singular, right = np.linalg.svd(signals)
    assert abs(atom[0] @ right[0]) == pytest.approx(1, abs=1e-4)
    assert np.sum(residuals**2) == pytest.approx(np.sum(singular[1:] ** 2), rel=1e-4)


def test_block_descent_recovers_the_atoms_and_keeps_them_in_their_cells():
    tree = Tree.balanced((4, 2, 2), (2, 1, 1))
    layout = hierarchical.Layout.random(tree, 8, np.random.default_rng(0))
    inside = np.zeros((tree.size, 64), bool)
    for members, _, _, pixels in layout.blocks():
        inside[np.ix_(members, pixels)] = True
    assert np.array_equal(inside.sum(axis=1), 64 // 4**layout.levels)
    truth, codes = unit_rows(normal(tree.size, 64) * inside), normal(500, tree.size)
    atoms = hierarchical.dct_start(tree, layout)
    sums = hierarchical.statistics(layout, codes @ truth, Codes.of(codes), None)
    for _ in range(30):
        hierarchical.update_atoms(atoms, layout, sums, joint=True)
    np.testing.assert_allclose(atoms, truth, atol=1e-3)


def test_a_separate_update_fits_each_scale_as_if_the_others_had_no_codes():
    tree = Tree.balanced((4, 2), (2, 1))
    layout = hierarchical.Layout.random(tree, 8, np.random.default_rng(0))
    patches, codes = normal(300, 64), normal(300, tree.size)

    def updated(used, joint):
        atoms = hierarchical.dct_start(tree, layout)
        sums = hierarchical.statistics(layout, patches, Codes.of(codes * used), None)
        hierarchical.update_atoms(atoms, layout, sums, joint)
        return atoms

    separate = updated(True, joint=False)
    assert not np.allclose(separate, updated(True, joint=True), atol=1e-3)
    for own in (layout.levels == 0, layout.levels == 1):
        np.testing.assert_allclose(separate[own], updated(own, joint=True)[own], atol=1e-5)


def test_patch_codes_are_those_of_eq_4_in_the_order_of_the_models_atoms():
    model, settings = Model.load(METHODS["hierarchical"].shipped_model).arrays, TreeCoding()
    patches = normal(12, 256) * np.float32([1, 40] * 6)[:, None]
    coder = PatchCoder(model, settings, None)
    busy, codes = coder.code(patches, 60, 200)
    expected = TreeCoder(model["atoms"], coder.tree).fista(patches, 60, 1000, exact=1000)
    assert busy.tolist() == np.flatnonzero(expected.any(axis=1)).tolist() == [1, 3, 5, 7, 9, 11]
    dense = codes.synthesise(np.eye(coder.tree.size, dtype=np.float32))
    np.testing.assert_allclose(dense, expected[busy], atol=0.2)


def test_imf_atoms_are_grouped_by_frequency_and_chosen_by_amplitude():
    def wave(half_period, amplitude):
        return np.tile(amplitude * np.sin(np.pi * (np.arange(16) + 0.5) / half_period), 16)

    atoms = np.float32([wave(2, 1), wave(2, 3), wave(4, 5), wave(4, 2)])
    assert oscillation(atoms)[0].tolist() == [2, 2, 4, 4]
    assert select_atoms(atoms, None).tolist() == [1, 2]
    assert select_atoms(atoms, 4, max_correlation=2).tolist() == [1, 2, 0, 3]
    assert select_atoms(atoms, 4, max_correlation=0.8).tolist() == [1, 2]


@pytest.mark.parametrize("sigma", [5, 20, 60])
def test_the_proximal_scheme_never_raises_its_objective(photo, sigma):
    patches = sample([with_noise(photo, sigma)], 8, 1500, np.random.default_rng(0))
    problem = Tolerance(patches, overcomplete_dct(8, 256), 150, 0.04, 0.01, 0.14)
    trace = problem.learn_proximally(30)["objective"]
    assert (np.diff(trace) <= 1e-6 * trace[1:]).all()
    assert trace[-1] < 0.9 * trace[0]
    assert problem.learn_proximally(30, printed=True)["objective"][-1] > trace[0]


@pytest.mark.parametrize(("length", "tau"), [(16, 2), (150, 2), (150, 0.085)])
def test_the_sweep_of_b_goes_row_by_row_whatever_the_guard_refuses(length, tau):
    random = np.random.default_rng(0)
    shapes = (300, length), (300, length), (40, length)
    patches, fitted, base = (np.float32(random.normal(size=shape)) for shape in shapes)
    ours, slow, refused = np.eye(length, dtype=np.float32), np.eye(length), 0
    Tolerance(patches, base, 1, 20, 0.5, tau * 500).sweep(ours, fitted, 2, np.full(length, 1600))
    for i in [*range(length)] * 2:
        others = np.delete(slow, i, axis=0)
        slope = (fitted @ slow[i] - patches[:, i]) @ fitted + 40 * (others @ slow[i]) @ others
        moved = slow[i] - slope / 1600
        moved = np.sign(moved) * np.maximum(abs(moved) - 0.5 / 1600, 0)
        if 1 - distance.cosine(base @ moved, base[:, i]) >= (0.08 / tau) ** 0.5:
            slow[i] = moved / np.linalg.norm(moved)
        else:
            refused += 1
    assert 20 < refused < 280 if tau < 1 else not refused
    np.testing.assert_allclose(ours, slow, atol=1e-5)


def test_em_recovers_a_mixture_and_its_likelihoods_are_scipys():
    random, deviations = np.random.default_rng(0), np.array([[9, 3, 3], [30, 30, 90]])

    def draw():
        return np.float32(random.normal(0, deviations[(random.random(4000) < 0.3).astype(int)]))

    shares, triangles = fit_mixture(draw, 2, 60)
    covariances, patches = symmetric(triangles), draw()[:5]
    np.testing.assert_allclose(shares, [0.7, 0.3], atol=0.02)
    np.testing.assert_allclose(np.diagonal(covariances, 0, 1, 2) ** 0.5, deviations, rtol=0.06)
    theirs = stats.multivariate_normal(cov=covariances[1] + 4 * np.eye(3)).logpdf(patches)
    ours = Mixture(shares, covariances, 4).log_likelihoods(patches)[:, 1]
    np.testing.assert_allclose(ours, theirs + np.log(shares[1]) + 1.5 * np.log(2 * np.pi), 1e-4)


@pytest.mark.parametrize("name", [name for name, method in METHODS.items() if method.generic])
def test_shipped_models_were_learnt_at_the_default_settings(name):
    defaults = Recipe.of(name).settings["pretrain"].model_dump(mode="json")
    assert Model.load(METHODS[name].shipped_model).settings == defaults


def test_a_file_of_format_1_opens(tmp_path, photo):
    header = json.dumps({"format_version": 1, "method": "ksvd", "settings": {}})
    np.savez(tmp_path / "d.npz", header=header, atoms=overcomplete_dct(8, 256))
    noisy = with_noise(photo, 20)
    ours = msdl.denoise(noisy, 20, dictionary=tmp_path / "d.npz")
    assert np.array_equal(ours, msdl.denoise(noisy, 20, "dct"))


@pytest.mark.parametrize(
    ("version", "arrays", "message"),
    [
        (2, {"atoms": np.eye(64)}, "newer msdl"),
        (1, {"atoms": np.array([{}], object)}, "not a dictionary"),
        (1, {"atoms": np.full((4, 64), np.nan)}, "not finite"),
    ],
)
def test_unusable_model_files_are_refused(tmp_path, version, arrays, message):
    header = json.dumps({"format_version": version, "method": "ksvd", "settings": {}})
    np.savez(tmp_path / "d.npz", header=header, **arrays)
    with pytest.raises(InputError, match=message):
        Model.load(tmp_path / "d.npz")


@pytest.mark.parametrize("count", [1, 20, 70])
def test_threshold_steps_are_gradient_steps_with_small_codes_dropped(count):
    random = np.random.default_rng(count)
    atoms, patches = (random.standard_normal((n, 16), np.float32) for n in (count, 300))
    theta, codes = 1.2 * np.linalg.norm(atoms, 2) ** 2, np.zeros((300, count), np.float32)
    ours = threshold_steps(patches, atoms, codes, 0.2, 5)
    for _ in range(5):
        codes = codes + (patches - codes @ atoms) @ atoms.T / theta
        codes *= np.abs(codes) > (0.4 / theta) ** 0.5
    assert 0 < np.count_nonzero(codes) < codes.size
    np.testing.assert_allclose(ours, codes, atol=1e-4)


def test_an_atoms_statistics_count_only_the_patches_that_have_its_cell():
    random, tree = np.random.default_rng(0), Tree.balanced((4, 2, 2), (2, 1, 1))
    layout = hierarchical.Layout.random(tree, 8, random)
    patches, codes = (random.standard_normal((50, n), np.float32) for n in (64, tree.size))
    codes, nodes = codes.clip(0), [random.random((50, 2**k, 2**k)) < 0.5 for k in range(3)]
    sums = hierarchical.statistics(layout, patches, Codes.of(codes), nodes)
    for atom, (level, cell) in enumerate(zip(layout.levels, layout.cells, strict=True)):
        expected = (codes[:, atom] * nodes[level][:, *cell]) @ np.hstack([codes, patches])
        np.testing.assert_allclose(sums[atom], expected, atol=1e-4)
