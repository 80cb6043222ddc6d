"""The parts of the noise front end, against closed forms and simulation."""

import numpy as np
import pytest
from scipy.fft import dctn
from scipy.ndimage import gaussian_filter
from skimage import data

from msdl import estimate_noise
from msdl.noise.fitting import clipped_moments
from msdl.noise.known import known_noise
from msdl.noise.learnt import tiles
from msdl.noise.learnt.examples import examples
from msdl.noise.learnt.network import KINDS, SHIPPED, initial_model, predict
from msdl.noise.models import MODELS, add_noise
from msdl.noise.profile import Noise, summary
from msdl.noise.response import Response
from msdl.noise.sampling import sample
from msdl.noise.whitening import correlated_noise_in
from msdl.runtime.archives import read_arrays

pytestmark = pytest.mark.quick
PHOTOS = [np.float32(photo()[:180, :180]) for photo in (data.camera, data.coins)]


def test_stabilising_a_line_is_the_generalised_anscombe_transform():
    gain, read, knots = 3, 5, np.array([0, 40, 900])
    response = Response(knots, np.sqrt(gain * knots + 3 / 8 * gain**2 + read**2), 0 * knots, 1)
    values = np.linspace(0, 900, 37)
    anscombe = 2 / gain * np.sqrt(gain * values + 3 / 8 * gain**2 + read**2)
    np.testing.assert_allclose(response.stabilise(values), anscombe - anscombe[0], atol=1e-9)


@pytest.mark.parametrize("seed", range(10))
def test_restoring_with_nothing_removed_gives_the_values_back(seed):
    random = np.random.default_rng(seed)
    knots = np.sort(random.uniform(0, 100, random.integers(1, 9)))
    response = Response(knots, random.uniform(0.1, 20, len(knots)), 0 * knots, 1)
    values = random.uniform(-50, 150, 500)
    restored = response.restore(values, 0 * values, response.bias(values, 0 * values))
    np.testing.assert_allclose(restored, values, atol=1e-9)


@pytest.mark.parametrize("ends", [(0, 255), (0, np.inf), (-np.inf, 255)])
def test_clipped_moments_match_simulation(ends):
    truths, sigmas = np.array([0, 10, 128, 250.0]), np.array([5, 50, 90, 20.0])
    drawn = np.random.default_rng(0).normal(truths, sigmas, (400_000, 4)).clip(*ends)
    means, variances = clipped_moments(truths, sigmas, *ends)
    np.testing.assert_allclose(means, drawn.mean(axis=0), atol=0.4)
    np.testing.assert_allclose(variances, drawn.var(axis=0), rtol=0.015)


def test_a_method_is_shown_white_noise_of_the_stated_sigma_at_each_size():
    white = np.random.default_rng(0).normal(size=(2, 383, 512))
    noise = np.float32(white[0] + 6 * gaussian_filter(white[1], 1.5))
    spectrum = np.sqrt(np.mean(tiles.octaves(tiles.cut(noise[..., None])) ** 2, axis=(0, 1)))
    shown = []

    def all_of_it(plane, sigma):
        spectra = dctn(plane - plane.mean(), norm="ortho")
        height, width = np.array(plane.shape) // 4
        shown.extend(part.std() / sigma for part in (spectra[:height, :width], spectra[height:]))
        return plane.copy()

    removed = correlated_noise_in(noise + 100, spectrum, all_of_it, 16)
    assert shown == pytest.approx([1] * 6, abs=0.15)
    np.testing.assert_allclose(removed, noise - noise.mean(), atol=1e-3)


def test_a_large_image_is_sampled_and_its_border_left_out():
    image = np.pad(np.random.default_rng(0).integers(1, 256, (3000, 2000), np.uint8), 300)
    part = image[sample(image[..., None])]
    assert part.all()
    assert 400_000 < part.size < 700_000


def test_the_summary_names_what_was_found():
    def white(*sigmas):
        responses = {c: Response.even(sigma) for c, sigma in enumerate(sigmas) if sigma}
        return Noise(len(sigmas), responses, np.ones((len(responses), 1)))

    assert str(white(5, 5, 5)) == "sigma 5 (estimated: white)"
    assert str(white(0, 12.5, 3)) == "sigma 0/12.5/3 (estimated: white)"
    assert summary([white(9), white(0)]) == "sigma 0 to 9 (estimated: white, no noise)"


def test_the_shipped_network_fits_the_examples_that_the_code_draws():
    """It fails if the features or the simulation change and the network is not retrained."""
    model = {name: np.float32(weights) for name, weights in read_arrays(SHIPPED).items()}
    drawn = [
        example for seed in range(10**6, 10**6 + 60) for example in examples(PHOTOS, seed)[::2]
    ]
    answers = [predict(model, np.float32(example.features)[None]) for example in drawn]
    assert {example.kind for example in drawn} == set(range(len(KINDS)))
    assert np.mean([a[0].argmax() == e.kind for a, e in zip(answers, drawn, strict=True)]) > 0.8
    errors = [
        np.abs(a[1] - e.log_sigmas)[..., :3].ravel() for a, e in zip(answers, drawn, strict=True)
    ]
    assert np.nanmedian(np.concatenate(errors)) < 0.15


def test_training_lowers_the_error():
    pytest.importorskip("torch")
    from msdl.noise.learnt.training import train

    drawn = [example for seed in range(8) for example in examples(PHOTOS, seed)]
    start = initial_model(drawn[0].features.shape[1], np.random.default_rng(0))

    def error(model):
        logs = (predict(model, np.float32(e.features)[None])[1] - e.log_sigmas for e in drawn)
        return np.nanmean(np.abs(np.concatenate([part.ravel() for part in logs])))

    assert error(train(drawn, 60, np.random.default_rng(0))) < error(start) / 2


@pytest.mark.parametrize("model", MODELS)
def test_each_model_has_its_sigma_at_mid_grey_and_is_known_as_it_is_measured(model):
    scene = np.float32(np.tile(np.linspace(0, 255, 256), (256, 1)))
    noisy = add_noise(scene, "ab", 20, 0, model)
    flat = add_noise(np.full_like(scene, 127.5), "ab", 20, 0, model)
    assert (flat.mean(), flat.std()) == pytest.approx((127.5, 20), abs=0.6)
    known, found = known_noise(model, 20, 1), estimate_noise(noisy)
    assert known.traits == found.traits
    levels = np.array([40, 128, 215])
    profiles = (np.outer(n.responses[0].sigma_at(levels), n.spectra[0, :3]) for n in (found, known))
    np.testing.assert_allclose(*profiles, rtol=0.25 if known.correlated else 0.08)
