"""`msdl.sparse` as users call it, and its atoms in `msdl.denoise`."""

import inspect

import numpy as np
import pytest
from scipy import fft

import msdl
from benchmarks.oracles import spams_tree
from msdl.denoisers.registry import METHODS
from msdl.dictionaries.dct import overcomplete_dct
from msdl.dictionaries.model_file import Model
from msdl.runtime.errors import InputError
from msdl.sparse import Tree, learn_dictionary, omp, tree_code
from tests.conftest import psnr, with_noise
from tests.test_sparse import problem

pytestmark = pytest.mark.quick
TREE = Tree.balanced((8, 2), (2, 1), 0.5)
SIGNALS, ATOMS = problem(40, 20, TREE.size)
L1 = Tree.balanced([32], [1])


def objectives(signals, codes, atoms, tree, weight):
    costs = sum(share * np.linalg.norm(codes[:, own], axis=1) for own, share in tree.atom_groups())
    return np.sum((signals - codes @ atoms.astype(float)) ** 2, axis=1) / 2 + weight * costs


def test_a_tree_shows_its_parents_and_groups():
    tree = Tree.balanced([2, 2, 1], [2, 1, 1], 0.5)
    assert tree.parents.tolist() == [-1, -1, -1, -1, 0, 1, 4, 5, 0, 1, 8, 9]
    assert [(own.tolist(), weight) for own, weight in tree.atom_groups()[5:]] == [
        ([7], 0.25),
        ([5, 7], 0.5),
        ([11], 0.25),
        ([9, 11], 0.5),
        ([1, 3, 5, 7, 9, 11], 1),
    ]


@pytest.mark.parametrize("scale", [1e-30, 1, 1e30])
def test_the_norm_and_the_prox_of_one_vector_at_any_scale(scale):
    tree, point = Tree.balanced([1, 1], [1, 1], 2), scale * np.array([3, 6])
    assert tree.norm(point) / scale == pytest.approx(45**0.5 + 12)
    np.testing.assert_allclose(tree.prox(point, scale) / scale, [2.4, 3.2], rtol=1e-5)


@pytest.mark.parametrize("length", [12, 100])
def test_l1_codes_meet_the_lassos_optimality_conditions(length):
    signals, atoms = problem(40, length, 32)
    atoms = atoms * np.geomspace(0.3, 3, 32)[:, None]
    codes = tree_code(signals, atoms, L1, 0.5).toarray()
    slopes = (signals - codes @ atoms) @ atoms.T / 0.5
    assert 0.1 < np.mean(codes != 0) < 0.9
    assert np.abs(slopes).max() < 1.01
    np.testing.assert_allclose(slopes[codes != 0], np.sign(codes[codes != 0]), atol=0.02)


@pytest.mark.parametrize(("weight", "tolerance"), [(1.5, 1e-3), (0.03, 1e-3), (0.3, 1e-5)])
def test_coherent_atoms_are_coded_as_well_as_by_spams(weight, tolerance):
    spams = pytest.importorskip("spams")
    atoms, (described, order) = ATOMS + np.float32(0.5), spams_tree(TREE)
    start = np.zeros((TREE.size, len(SIGNALS)), np.float32, order="F")
    options = {"loss": "square", "regul": "tree-l2", "lambda1": weight, "max_it": 3000, "tol": 0}
    theirs = spams.fistaTree(SIGNALS.T, atoms[order].T, start, described, numThreads=1, **options)
    ours = tree_code(SIGNALS, atoms, TREE, weight, tolerance=tolerance).toarray()
    own, least = (
        objectives(SIGNALS, codes, atoms, TREE, weight)
        for codes in (ours, theirs.T[:, np.argsort(order)])
    )
    assert (own <= least * (1 + tolerance)).all()


@pytest.mark.parametrize(("loud", "long"), [(1e-25, 1), (1e25, 1), (1, 1e-25), (3e100, 7e90)])
def test_codes_follow_the_scales_of_signals_and_atoms(loud, long):
    signals, atoms = loud * SIGNALS.astype(float), long * ATOMS.astype(float)
    found = omp(signals, atoms, max_atoms=3).toarray() * (long / loud)
    np.testing.assert_allclose(found, omp(SIGNALS, ATOMS, max_atoms=3).toarray(), atol=1e-4)
    found = tree_code(signals, atoms, TREE, loud * long).toarray() * (long / loud)
    np.testing.assert_allclose(found, tree_code(SIGNALS, ATOMS, TREE, 1).toarray(), atol=0.01)


def test_codes_that_are_not_proven_bring_a_warning():
    with pytest.warns(RuntimeWarning, match="of 40 codes"):
        tree_code(SIGNALS, ATOMS, TREE, 0.1, max_steps=2)


def test_nothing_to_code_gives_empty_codes():
    assert tree_code(SIGNALS[:0], ATOMS, TREE, 1).shape == (0, 32)
    assert TREE.norm(tree_code(SIGNALS, 0 * ATOMS, TREE, 1)).tolist() == [0] * 40
    assert tree_code(SIGNALS[0].astype(np.float16), ATOMS, TREE, 1e300).nnz == 0


def recovered(planted, learnt):
    return np.mean(np.abs(planted @ learnt.T).max(axis=1) > 0.97)


def planted_signals(scale):
    random = np.random.default_rng(1)
    support = random.permuted(np.tile(np.arange(32) < 3, (2000, 1)), axis=1)
    return scale * (support * random.normal(size=support.shape)) @ ATOMS


@pytest.mark.parametrize("scale", [1e-20, 1e20])
def test_a_planted_dictionary_is_recovered(scale):
    signals = planted_signals(scale)
    for learnt in (
        learn_dictionary(signals, 32, max_atoms=3),
        learn_dictionary(signals, 32, max_atoms=4, max_error=(0.3 * scale) ** 2),
        learn_dictionary(signals, L1, weight=0.2 * scale, iterations=80),
    ):
        np.testing.assert_allclose(np.linalg.norm(learnt, axis=1), 1, rtol=1e-5)
        assert recovered(ATOMS, learnt) > 0.85


def test_learning_on_a_tree_puts_the_planted_parents_above_their_children():
    random, tree = np.random.default_rng(0), Tree.balanced([6, 1], [1, 1])
    atoms = problem(1, 30, 12)[1]
    roots = np.eye(6)[random.integers(6, size=2000)]
    support = np.hstack([roots, roots * (random.random((2000, 1)) < 0.3)])
    signals = (support * random.normal(size=support.shape)) @ atoms
    learnt = learn_dictionary(signals, tree, weight=0.1, iterations=100)
    assert recovered(atoms[:6], learnt[:6]) > 0.8
    assert recovered(atoms[:6], learnt[6:]) < 0.2


@pytest.mark.parametrize(("atoms", "limit"), [(32, {"max_atoms": 3}), (L1, {"weight": 0.2})])
def test_learning_follows_its_seed_and_its_start(atoms, limit):
    signals, start = planted_signals(1), 5 * ATOMS
    first, again, other = (
        learn_dictionary(signals, atoms, iterations=3, seed=seed, **limit) for seed in (1, 1, 2)
    )
    assert np.array_equal(first, again) and not np.allclose(first, other)
    assert (
        recovered(ATOMS, learn_dictionary(signals, atoms, iterations=3, start=start, **limit)) == 1
    )
    assert np.array_equal(start, 5 * ATOMS)


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda: Tree.balanced(4, 1), "branching must list"),
        (lambda: Tree.balanced([], []), "branching must list"),
        (lambda: Tree.balanced([4, 0], [1, 1]), "entry of branching"),
        (lambda: Tree.balanced([4], [1.5]), "entry of node_atoms"),
        (lambda: Tree.balanced([4, 2], [1]), "one entry for each level"),
        (lambda: Tree.balanced([4, 2], [1, 1], -1), "decay"),
        (lambda: Tree.balanced([4, 2], [1, 1], 1e300), "decay"),
        (lambda: TREE.prox(np.ones((2, 100)), 1), "tree has 32 atoms"),
        (lambda: TREE.prox(np.ones(32), -1), "threshold"),
        (lambda: TREE.norm(np.ones((2, 64))), "tree has 32 atoms"),
        (lambda: tree_code(SIGNALS, SIGNALS, TREE, 1), "32 atoms, but atoms has 40"),
        (lambda: tree_code(SIGNALS, ATOMS.T, TREE, 1), "rows of one length"),
        (lambda: tree_code([[1, 2], [3]], ATOMS, TREE, 1), "rows of one length"),
        (lambda: tree_code(SIGNALS * np.nan, ATOMS, TREE, 1), "NaN"),
        (lambda: tree_code(SIGNALS * 1j, ATOMS, TREE, 1), "real numbers"),
        (lambda: tree_code(SIGNALS, ATOMS, (8, 2), 1), "Tree.balanced"),
        (lambda: tree_code(SIGNALS, ATOMS, TREE, 0), "weight"),
        (lambda: tree_code(SIGNALS * 1e30, ATOMS * 1e-30, TREE, 1), "range of float32"),
        (lambda: learn_dictionary(SIGNALS, 8), "give max_atoms"),
        (lambda: learn_dictionary(SIGNALS, 8, weight=1), "needs a tree"),
        (lambda: learn_dictionary(SIGNALS, TREE, max_atoms=2), "takes a weight"),
        (lambda: learn_dictionary(SIGNALS, TREE), "weight must"),
        (lambda: learn_dictionary(SIGNALS, 41, max_atoms=2), "as many signals"),
        (lambda: learn_dictionary(0 * SIGNALS, 8, max_atoms=2), "all are zero"),
        (lambda: learn_dictionary(SIGNALS, 8, max_atoms=2, start=ATOMS), "8 rows"),
        (lambda: learn_dictionary(SIGNALS, 8, max_error=1e9), "every code empty"),
        (lambda: learn_dictionary(SIGNALS, TREE, weight=1e9, iterations=2), "every code empty"),
    ],
)
def test_bad_arguments_are_named(call, message):
    with pytest.raises(InputError, match=message):
        call()


@pytest.mark.parametrize(("method", "count"), [("ksvd", 36), ("remd", 81)])
def test_a_models_atoms_denoise_as_the_model_does(photo, method, count):
    model, noisy = msdl.learn([photo], method, iterations=1, atoms=count), with_noise(photo, 20)
    bare = msdl.denoise(noisy, 20, None if method == "ksvd" else method, dictionary=model.atoms)
    assert np.array_equal(bare, msdl.denoise(noisy, 20, dictionary=model))


def test_atoms_made_elsewhere_denoise(photo):
    lines, noisy = fft.dct(np.eye(6), axis=0), with_noise(photo, 20)
    result = msdl.denoise(noisy, 20, dictionary=np.kron(lines, lines).tolist())
    assert psnr(photo, result) > psnr(photo, noisy) + 4


@pytest.mark.parametrize(
    ("atoms", "method", "message"),
    [
        (overcomplete_dct(8, 256).T, None, "as columns"),
        (overcomplete_dct(8, 128).T, None, "as columns"),
        (overcomplete_dct(8, 64).T, None, "as columns"),
        (np.ones((100, 60)), None, "squares of side"),
        (np.ones((100, 8, 8)), None, "flattened patch"),
        (np.full((100, 64), np.nan), None, "NaN"),
        (np.eye(64), "bm3d", "for ksvd or remd"),
    ],
)
def test_matrices_that_are_no_dictionary_are_refused(photo, atoms, method, message):
    with pytest.raises(InputError, match=message):
        msdl.denoise(photo, 20, method, dictionary=atoms)


@pytest.mark.parametrize("method", ["epll", "hybrid", "multiscale-ksvd"])
def test_a_model_without_one_matrix_of_atoms_says_so(method):
    with pytest.raises(InputError, match="no single matrix"):
        _ = Model.load(METHODS[method].shipped_model).atoms


@pytest.mark.parametrize("coder", [omp, tree_code])
def test_a_coders_signature_can_be_read(coder):
    assert list(inspect.signature(coder).parameters)[:2] == ["signals", "atoms"]
