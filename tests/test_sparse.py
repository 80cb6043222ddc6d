import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import optimize

from benchmarks.oracles import spams_tree
from msdl.runtime.errors import InputError
from msdl.sparse import omp
from msdl.sparse.cholesky import refit, whiteners
from msdl.sparse.codes import Codes
from msdl.sparse.pursuit import Pursuit
from msdl.sparse.tree import Tree
from msdl.sparse.tree_coder import TreeCoder

pytestmark = pytest.mark.quick
trees = st.lists(st.tuples(st.integers(1, 5), st.integers(1, 3)), min_size=1, max_size=3).map(
    lambda levels: Tree.balanced(*zip(*levels, strict=True), decay=0.5)
)


def problem(count, length, atom_count, seed=0):
    random = np.random.default_rng(seed)
    atoms = random.normal(size=(atom_count, length))
    atoms /= np.linalg.norm(atoms, axis=1, keepdims=True)
    return random.normal(size=(count, length)).astype(np.float32), atoms.astype(np.float32)


def slow_omp(signal, atoms, max_atoms, max_error):
    code, support = np.zeros(len(atoms)), []
    while len(support) < max_atoms and np.sum((signal - code @ atoms) ** 2) > max_error:
        support.append(np.abs(atoms @ (signal - code @ atoms)).argmax())
        code[support] = np.linalg.lstsq(atoms[support].T, signal)[0]
    return code


@given(st.integers(10, 70), st.integers(10, 150), st.integers(0, 8), st.floats(0, 1.2))
def test_omp_is_the_textbook_algorithm(length, atom_count, max_atoms, share):
    signals, atoms = problem(6, length, atom_count)
    ours = omp(signals, 3 * atoms, max_atoms=max_atoms, max_error=share * length).toarray()
    slow = [slow_omp(signal, atoms, max_atoms, share * length) for signal in signals]
    np.testing.assert_allclose(3 * ours, slow, atol=2e-3)


def test_order_recursive_omp_agrees_with_spams():
    spams = pytest.importorskip("spams")
    signals, atoms = problem(200, 64, 256)
    # SPAMS returns empty codes now and then unless it is given all three limits.
    theirs = spams.omp(signals.T, atoms.T, L=8, eps=0.0, lambda1=0.0, numThreads=1).T.toarray()
    ours = omp(signals, atoms, max_atoms=8, order_recursive=True).toarray()
    assert np.isclose(ours, theirs, atol=1e-3).all(axis=1).mean() > 0.98


def test_omp_survives_repeated_and_zero_atoms():
    signals, atoms = problem(5, 8, 3)
    atoms = np.vstack([atoms, atoms, np.zeros(8)])
    codes = omp(signals, atoms, max_error=0)
    assert codes.nnz == 15
    np.testing.assert_allclose((signals - codes @ atoms) @ atoms.T, 0, atol=1e-4)


@pytest.mark.parametrize(
    ("signals", "limits"),
    [
        ([1, 2], {}),
        ([1, np.nan], {"max_atoms": 1}),
        ([1], {"max_atoms": 1}),
        ([1, 2], {"max_error": -1}),
    ],
)
def test_omp_refuses_bad_input(signals, limits):
    with pytest.raises(InputError):
        omp(signals, np.eye(2), **limits)


@given(st.integers(1, 70))
def test_cholesky_solves_agree_with_lapack(size):
    signals, atoms = problem(3, 80, size)
    gram = atoms @ atoms.T
    whiten = whiteners(gram[None], 0.5)[0]
    np.testing.assert_allclose(whiten.T @ whiten, np.linalg.inv(gram + np.eye(size) / 2), atol=1e-4)
    ridges = np.maximum(signals[:, :size], 0)
    listed = Codes.of(ridges)
    fits = refit(listed, listed.values, signals @ atoms.T, gram).synthesise(atoms)
    for signal, ridge, fit in zip(signals, ridges, fits, strict=True):
        used = atoms[ridge > 0]
        code = np.linalg.solve(used @ used.T + np.diag(ridge[ridge > 0]), used @ signal)
        np.testing.assert_allclose(fit, code @ used, atol=1e-3)


@given(trees, st.floats(0.05, 2))
def test_the_prox_agrees_with_spams(tree, threshold):
    spams = pytest.importorskip("spams")
    points, (described, order) = problem(4, tree.size, 1)[0], spams_tree(tree)
    theirs = spams.proximalTree(
        np.asfortranarray(points[:, order].T), described, lambda1=threshold, regul="tree-l2"
    )
    theirs = np.nan_to_num(theirs.T)  # SPAMS divides 0 by 0 at the root when every atom is zero
    np.testing.assert_allclose(tree.prox(points, threshold)[:, order], theirs, atol=1e-5)


@given(trees, st.floats(0.05, 2))
def test_codes_form_rooted_subtrees(tree, weight):
    signals, atoms = problem(20, 12, tree.size)
    active = TreeCoder(atoms, tree).admm(signals, weight, 30).reshape(20, -1, tree.width) != 0
    for first, end in tree.groups:
        assert np.array_equal(active[:, first:end].any(axis=1), active[:, first])


@pytest.mark.parametrize("solver", ["admm", "fista"])
def test_both_solvers_reach_the_minimum_that_a_general_optimiser_finds(solver):
    tree = Tree.balanced((3, 2), (2, 1), 0.25)
    signals, atoms = problem(1, 9, tree.size)

    def objective(code):
        slots = code.reshape(4, 3)
        norms = np.sqrt((slots**2).sum(axis=0) + 1e-12), np.sqrt(slots[2:] ** 2 + 1e-12)
        return np.sum((signals - code @ atoms) ** 2) / 2 + 0.7 * (
            norms[0].sum() + norms[1].sum() / 4
        )

    slow = optimize.minimize(objective, np.ones(tree.size))
    ours = getattr(TreeCoder(atoms, tree), solver)(signals, 0.7, 300)[0]
    assert objective(ours) == pytest.approx(slow.fun, rel=1e-4)
    np.testing.assert_allclose(ours, slow.x, atol=0.01)


def test_the_coder_agrees_with_spams_on_the_papers_tree():
    spams = pytest.importorskip("spams")
    tree = Tree.balanced((128, 2), (2, 1), 0.25)
    (signals, atoms), (described, order) = problem(5, 256, 512), spams_tree(tree)
    start = np.zeros((512, 5), np.float32, order="F")
    options = {"loss": "square", "regul": "tree-l2", "lambda1": 1.5, "max_it": 1000, "tol": 1e-9}
    theirs = spams.fistaTree(signals.T, atoms[order].T, start, described, numThreads=1, **options)
    ours = TreeCoder(atoms, tree).admm(signals, 1.5, 200)
    assert np.count_nonzero(ours) > 100
    np.testing.assert_allclose(ours[:, order], theirs.T, atol=5e-3)


def slow_admm(signals, atoms, tree, weight, steps, likely):
    """Boyd's scaled form. The first three steps keep to the subtrees in `likely`, if given."""
    inverse = np.linalg.inv(atoms @ atoms.T + 1.5 * np.eye(len(atoms)))
    z = u = np.zeros((len(signals), len(atoms)))
    for step in range(steps):
        a = (signals @ atoms.T + 1.5 * (z - u)) @ inverse
        t = z + 1.8 * (a - z) + u
        z = tree.prox(t, weight / 1.5) * (likely if step < 3 else 1)
        u = t - z
    return z


@given(trees, st.integers(1, 130), st.integers(1, 70), st.sampled_from([0, 2, 6]))
def test_admm_takes_the_textbook_steps_rounded_or_exact(tree, count, length, exact):
    signals, atoms = problem(count, length, tree.size)
    ours = TreeCoder(atoms, tree).admm(signals, 0.3, 6, exact=exact)
    expected = slow_admm(signals, atoms, tree, 0.3, 6, 1)
    np.testing.assert_allclose(ours, expected, atol=1e-4 if exact == 6 else 1e-2)


@given(trees, st.integers(1, 130), st.integers(1, 70), st.sampled_from([0, 9]))
def test_fista_takes_the_textbook_steps_rounded_or_exact(tree, count, length, exact):
    signals, atoms = problem(count, length, tree.size)
    stride, speed = 1 / np.linalg.norm(atoms, 2) ** 2, 1
    z = y = np.zeros((count, tree.size))
    for _ in range(9):
        old, z = z, tree.prox(y + stride * (signals - y @ atoms) @ atoms.T, 0.3 * stride)
        before, speed = speed, (1 + np.sqrt(1 + 4 * speed**2)) / 2
        y = z + (before - 1) / speed * (z - old)
    ours = TreeCoder(atoms, tree).fista(signals, 0.3, 9, exact)
    np.testing.assert_allclose(ours, z, atol=1e-4 if exact else 1e-2)


@pytest.mark.parametrize("steps", [2, 3, 4])
def test_early_steps_keep_to_the_working_set(steps):
    tree, (signals, atoms) = Tree.balanced((9, 2), (2, 1), 0.25), problem(130, 20, 36)
    likely = np.tile(np.random.default_rng(0).integers(2, size=(130, 9)), 4).astype(np.float32)
    ours = TreeCoder(atoms, tree).admm(signals, 0.5, steps, likely=likely)
    assert ours[likely == 0].any() == (steps == 4)
    np.testing.assert_allclose(ours, slow_admm(signals, atoms, tree, 0.5, steps, likely), atol=2e-3)


@given(trees, st.floats(0.3, 2))
def test_working_sets_that_start_empty_still_lead_to_the_minimum(tree, weight):
    signals, atoms = problem(70, 12, tree.size)
    coder, nothing = TreeCoder(atoms, tree), np.zeros((70, tree.size), np.float32)
    least = coder.objective(signals, coder.admm(signals, weight, 300, exact=300), weight)
    ours = coder.admm(signals, weight, 300, likely=nothing)
    assert coder.objective(signals, ours, weight) == pytest.approx(least, rel=1e-3)


def test_a_favoured_atom_wins_if_its_scaled_correlation_does():
    atoms, signals = np.eye(3, dtype=np.float32), np.float32([[2, 1, 0], [3, 1, 0]])
    codes = Pursuit(atoms, favoured=[1], favour=2.5).code(signals, 1)
    assert (codes.atoms.tolist(), codes.values.tolist()) == ([1, 0], [1, 3])
