"""Kernels beside their peers, and beside what the hardware allows."""

from functools import partial

import numpy as np
import spams
from scipy.sparse.linalg import cg

from benchmarks.oracles import envelope_system, spams_tree
from benchmarks.timing import noisy_photo, seconds
from msdl.denoisers.registry import METHODS
from msdl.denoisers.settings import TreeCoding
from msdl.denoisers.tree_coding import tree_of
from msdl.dictionaries.dct import overcomplete_dct
from msdl.dictionaries.likelihoods import Mixture
from msdl.dictionaries.mixture import symmetric
from msdl.dictionaries.model_file import Model
from msdl.emd.bilateral import add_roughness, bilateral_weights, framed
from msdl.emd.envelopes import EnvelopeSolver, extrema
from msdl.patches.extraction import sample
from msdl.patches.grid import Grid
from msdl.patches.matching import Matcher
from msdl.sparse import omp
from msdl.sparse.tree_coder import TreeCoder

SIGMA = 20


def _patches(size, count):
    return sample([noisy_photo(512, SIGMA)], size, count, np.random.default_rng(0))


def _tree_coder():
    model = Model.load(METHODS["hierarchical"].shipped_model).arrays
    return TreeCoder(model["atoms"], tree_of(model, TreeCoding()))


def _omp():
    """Both select order-recursively, as SPAMS always does."""
    patches, atoms, bound = _patches(8, 100_000), overcomplete_dct(8, 256), (8 * 1.15 * SIGMA) ** 2
    for name, ours, theirs in (
        ("8 atoms", {"max_atoms": 8}, {"L": 8, "eps": 0.0}),
        ("error-bounded", {"max_atoms": 32, "max_error": bound}, {"L": 32, "eps": bound}),
    ):
        peer = partial(spams.omp, patches.T, atoms.T, lambda1=0.0, numThreads=1, **theirs)
        own = partial(omp, patches, atoms, order_recursive=True, **ours)
        counts = []
        times = [
            seconds(lambda code=code, seen=counts: seen.append(code().nnz), 5)
            for code in (peer, own)
        ]
        if max(counts) > 1.01 * min(counts):
            raise RuntimeError(f"the coders did not do the same work: {counts} coefficients")
        yield f"OMP, 64x256, {name}", "spams.omp", *times


def _tree():
    """Each solver gets the fewest steps that bring it within 1e-3 of the least objective."""
    coder, patches, weight = _tree_coder(), _patches(16, 960), 32
    (described, order), trial = spams_tree(coder.tree), patches[:192]
    options = {"loss": "square", "regul": "tree-l2", "lambda1": weight, "tol": 0, "numThreads": 1}
    atoms, back = coder.atoms[order].T, np.argsort(order)

    def theirs(signals, steps):
        start = np.zeros((len(order), len(signals)), np.float32, order="F")
        codes = spams.fistaTree(
            signals.T, atoms, start, described, max_it=steps, it0=999, **options
        )
        return codes.T[:, back]

    def ours(signals, steps):
        return coder.admm(signals, weight, steps, penalty=1)

    least = coder.objective(trial, coder.fista(trial, weight, 2000, exact=2000), weight)
    goal, times = 1.001 * least, []
    for solve in (theirs, ours):
        steps = next(
            n for n in range(1, 200) if coder.objective(trial, solve(trial, n), weight) <= goal
        )
        times.append(seconds(partial(solve, patches, steps)))
    yield "Tree coder, gap 1e-3", "spams.fistaTree", *times


def _envelopes(window):
    """Both envelopes. CG runs until it is as close to the solution as we are."""
    image = noisy_photo(256, SIGMA)
    marks, solver = extrema(image, window), EnvelopeSolver(11, 0.8)
    peer = 0
    for envelope, mask in zip(solver.solve(image, marks, SIGMA), marks, strict=True):
        matrix, load = envelope_system(image, mask, 11, SIGMA, 0.8)
        run, iterates = partial(cg, matrix, load, image.ravel().astype(float)), []
        exact, _ = run(rtol=1e-9, callback=lambda x, kept=iterates: kept.append(x.copy()))
        error = np.linalg.norm(envelope.ravel() - exact)
        steps = 1 + next(n for n, x in enumerate(iterates) if np.linalg.norm(x - exact) <= error)
        peer += seconds(partial(run, rtol=0, maxiter=steps), 1)
    yield (
        f"Envelopes, 256x256, window {window}",
        "SciPy's CG",
        peer,
        seconds(partial(solver.solve, image, marks, SIGMA)),
    )


def against_peers():
    yield "Kernel", "Peer", "Peer (s)", "Ours (s)", "Ratio"
    for rows in (_omp, _tree, partial(_envelopes, 11), partial(_envelopes, 3)):
        for name, peer, theirs, ours in rows():
            yield name, peer, theirs, ours, theirs / ours


def against_hardware():
    """Useful arithmetic against a large float32 product, and traffic against a large sum."""
    square, stream = np.ones((2048, 2048), np.float32), np.ones(2**26, np.float32)
    peak = 2 * 2048**3 / seconds(lambda: square @ square) / 1e9
    bandwidth = stream.nbytes / seconds(lambda: stream @ stream) / 1e9
    image, small, large = noisy_photo(512, SIGMA), _patches(8, 25_600), _patches(16, 3840)
    coder, atoms, matcher = _tree_coder(), overcomplete_dct(8, 256), Matcher(image, 8, 19)
    prior = Model.load(METHODS["epll"].shipped_model).arrays
    mixture = Mixture(prior["shares"], symmetric(prior["covariances"]), SIGMA**2)
    places = Grid.square(3).positions(image.shape, 8, slice(0, 505))
    weights, pair = bilateral_weights(image, 11, SIGMA), framed(np.array([image, image]))
    operator = partial(add_roughness, weights, 512, 0.8, pair, pair.copy())

    yield "Kernel", "Rate", "Limit", "Unit", "Share"
    for name, work, operations in (
        (
            "OMP, 8 atoms",
            partial(omp, small, atoms, max_atoms=8),
            len(small) * 256 * (128 + 42 + 56),
        ),
        ("ADMM, 8 steps", partial(coder.admm, large, 4 * SIGMA, 8), len(large) * 17 * 256 * 512),
        (
            "Mixture likelihoods",
            partial(mixture.log_likelihoods, small),
            len(small) * 2 * 2080 * 200,
        ),
        ("Block matching", partial(matcher.nearest, *places, 16), len(places[0]) * 39**2 * 80),
        ("Envelope operator", operator, image.size * 8 * 121),
    ):
        rate = operations / seconds(work) / 1e9
        yield name, rate, peak, "GFLOP/s", f"{rate / peak:.0%}"
    rate = (weights.nbytes + 3 * pair.nbytes) / seconds(operator) / 1e9
    yield "Envelope operator", rate, bandwidth, "GB/s", f"{rate / bandwidth:.0%}"
