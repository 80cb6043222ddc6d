import numpy as np
import pytest
from PIL import Image
from scipy import linalg, ndimage
from skimage import data

import msdl
from benchmarks.oracles import envelope_system
from msdl.denoisers.decomposition import decompose, mosaic, robust_emd
from msdl.denoisers.named import shipped_variants
from msdl.denoisers.settings import Decomposition, SampledDecomposition
from msdl.emd.envelopes import EnvelopeSolver, extrema
from msdl.emd.masks import masking_signal
from msdl.emd.uoa import _symmetry_rows, uoa_decompose
from tests.conftest import with_noise


def emd(sigma=0, **settings):
    return robust_emd(sigma, dict(Decomposition(**settings)))


def mean_envelope(image, window=3, **settings):
    return emd(**settings).envelopes(np.float32(image), window).mean(axis=0)


def assert_solved(envelopes, image, marks, tonal):
    for envelope, mask in zip(envelopes, marks, strict=True):
        matrix, load = envelope_system(image, mask, 11, tonal, 0.8)
        exact = linalg.solve(matrix.toarray(), load, assume_a="pos")
        assert np.sqrt(np.mean((envelope.ravel() - exact) ** 2)) < 0.1


def gradient_energy(image):
    return sum(np.square(np.diff(image, axis=axis)).sum() for axis in (0, 1))


@pytest.mark.parametrize(
    ("sigma", "window", "shape"),
    [(0, 3, (48, 48)), (20, 15, (45, 53)), (60, 7, (48, 48)), (10, 7, (6, 512 + 40))],
)
@pytest.mark.parametrize("widths", ["adaptive", "swapped"])
def test_envelopes_match_a_direct_solve(sigma, window, shape, widths):
    """The last shape is wide enough for the coarse solve to work in strips."""
    image = with_noise(np.tile(data.camera(), 2)[120:, 230:][: shape[0], : shape[1]], sigma)
    marks, tonal = extrema(image, window), emd(sigma, widths=widths).tonal_width(image, window)
    ours = EnvelopeSolver(11, 0.8).solve(image, marks, tonal)
    assert_solved(ours, image, marks, tonal)


@pytest.mark.parametrize(("sigma", "window"), [(25, 3), (25, 15), (100, 7)])
def test_a_guess_leads_to_the_same_envelopes(sigma, window):
    image = with_noise(data.camera()[120:168, 230:283], sigma)
    solver, marks = emd(sigma), extrema(image, window)
    guess = np.float32([image + 30, image - 30])
    ours = solver.envelopes(image, window, guess)
    assert_solved(ours, image, marks, solver.tonal_width(image, window))


@pytest.mark.parametrize("method", ["remd", "uoa"])
def test_two_tones_come_apart(method):
    y, x = np.indices((128, 128)) + 0.3
    fine, coarse = (10 * (np.sin(2 * np.pi * x / p) + np.sin(2 * np.pi * y / p)) for p in (6, 40))
    modes = msdl.decompose(128 + fine + coarse, method=method, data_range=255)
    assert np.corrcoef(modes[0].ravel(), fine.ravel())[0, 1] > 0.85
    assert np.corrcoef(modes[1:].sum(axis=0).ravel(), coarse.ravel())[0, 1] > 0.85


@pytest.mark.parametrize("shape", [(14, 19), (21, 12)])
def test_the_uoa_mean_is_the_least_squares_solution(shape):
    image = with_noise(data.camera()[200 : 200 + shape[0], 200 : 200 + shape[1]], 20)
    symmetry, pixels = _symmetry_rows(image).toarray(), np.eye(image.size).reshape(*shape, -1)
    bends = [
        np.diff(pixels, 2, axis=0),
        np.diff(pixels, 2, axis=1),
        2**0.5 * np.diff(np.diff(pixels, axis=0), axis=1),
    ]
    rows = np.vstack([symmetry, *(bend.reshape(-1, image.size) for bend in bends)])
    targets = np.pad(symmetry @ image.ravel(), (0, len(rows) - len(symmetry)))
    mean = uoa_decompose(np.float32(image), 1)[1]
    np.testing.assert_allclose(mean.ravel(), linalg.lstsq(rows, targets)[0], atol=0.01)


@pytest.mark.parametrize("masking", [False, True])
def test_modes_run_from_fine_to_coarse_and_leave_the_trend(masking):
    """The residue is what the IMFs leave, so wrong IMFs would show in it."""
    ramp = np.linspace(0, 2000, 128)
    image = 8.0 * data.grass()[:96, :128] + ramp
    modes = msdl.decompose(image, masking=masking, data_range=4095)
    assert np.abs(np.diff(modes[-1], axis=0)).mean() < 0.1 * np.abs(np.diff(image, axis=0)).mean()
    assert np.polyfit(ramp, modes[-1].mean(axis=0), 1)[0] == pytest.approx(1, abs=0.25)
    crossings = [np.diff(mode > np.median(mode)).mean() for mode in modes[:-1]]
    assert len(crossings) >= 3
    assert crossings == sorted(crossings, reverse=True)


@pytest.mark.parametrize("settings", [{}, {"masking": True}, {"method": "uoa"}])
@pytest.mark.parametrize(
    "image",
    [
        np.full((20, 20), 7.0),
        np.ones((1, 1)),
        np.arange(6.0).reshape(2, 3),
        with_noise(np.zeros((1, 40)), 50),
        with_noise(np.zeros((70, 5)), 50),
        np.kron(np.indices((5, 6)).sum(axis=0) % 2, np.full((8, 8), 255)),
    ],
)
def test_awkward_images_finish(image, settings):
    modes = msdl.decompose(image, **settings)
    assert np.abs(modes).max() <= 4 * np.abs(image).max()
    assert modes.shape[1:] == image.shape
    assert np.ptp(image) or not modes[:-1].any()


def test_only_a_mixed_mode_is_masked():
    def wave(period):
        return np.outer(*[np.sin(2 * np.pi * (np.arange(64) + 0.2) / period)] * 2)

    assert masking_signal(wave(8)[2:-2, 2:-2], 3, 2) is None
    mask = masking_signal(np.hstack([wave(6), wave(32)]), 3, 2)
    assert mask.max() == pytest.approx(0.9, abs=0.1)
    assert masking_signal(wave(8)[2:-2, 2:-2], 3, 2, mixing="printed") is not None


def test_one_bright_spot_does_not_set_the_masks_strength():
    mode = with_noise(np.zeros((64, 64)), 2) * (np.arange(64) < 32)
    mode[30, 50] = 100
    assert masking_signal(mode, 3, 2).max() < 5 < 50 < masking_signal(mode, 3, 2, "range").max()


@pytest.mark.parametrize("corner", [(300, 420), (400, 330), (350, 300)])
def test_envelopes_pass_over_barbaras_stripes(mirror, corner):
    barbara = np.float32(Image.open(mirror / "benchmark/barbara.png").convert("L"))
    stripes = barbara[corner[0] :, corner[1] :][:64, :64]
    left, printed = (
        gradient_energy(mean_envelope(stripes, widths=v)) for v in ("adaptive", "swapped")
    )
    assert left < 0.1 * gradient_energy(stripes) < printed


@pytest.mark.parametrize("amplitude", [0, 30])
def test_envelopes_keep_a_step(amplitude):
    y, x = np.indices((64, 64))
    mean = mean_envelope(70 + 100 * (x >= 32) + amplitude * np.sin(2 * np.pi * (y + 0.3) / 5))
    assert (mean[:, 32] - mean[:, 31]).mean() > 85
    assert mean[8:-8, :24].std() < 3


@pytest.mark.parametrize("masking", [False, True])
@pytest.mark.parametrize("tolerance", [0.1, 0.2])
def test_each_imf_meets_the_tolerance(photo, masking, tolerance):
    settings = {"masking": masking, "tolerance": tolerance, "imfs": 3, "sifts": 30}
    modes, siftings = msdl.decompose(photo, data_range=255, full_output=True, **settings)
    assert [sifting.capped for sifting in siftings] == [False] * 3
    assert any(sifting.masked_sifts for sifting in siftings) == masking
    for imf, window in zip(modes, (3, 7, 15), strict=False):
        assert np.linalg.norm(mean_envelope(imf, window)) < tolerance * np.linalg.norm(imf)
        peaks = imf == ndimage.maximum_filter(imf, window)
        assert np.mean(imf[peaks] <= 0) < 2 * tolerance


def test_the_cap_on_sifts_is_reported(photo):
    _, siftings = msdl.decompose(photo, sifts=2, tolerance=0.001, imfs=2, full_output=True)
    assert siftings == [(2, 0, True)] * 2


def test_a_wider_window_gives_a_coarser_first_imf(photo):
    narrow, wide = (msdl.decompose(photo, window=window, imfs=1)[0] for window in (3, 11))
    assert np.diff(wide > 0).mean() < 0.8 * np.diff(narrow > 0).mean()


@pytest.mark.parametrize(
    ("shape", "kept"),
    [
        ((384, 384), (384, 384)),
        ((321, 481), (321, 481)),
        ((512, 512), (384, 384)),
        ((700, 3001), (348, 375)),
        ((100, 5000), (100, 1500)),
        ((20_000, 16), (9271, 16)),
        ((4, 51_200), (4, 36_864)),
    ],
)
def test_a_mosaic_has_about_the_pixels_asked_for_and_none_twice(shape, kept):
    places = np.random.default_rng(0).permutation(shape[0] * shape[1]).reshape(shape)
    found = mosaic(np.float32(places), 384)
    assert found.shape == kept
    assert len(np.unique(found)) == found.size


def test_a_mosaic_is_the_crops_with_the_most_contrast():
    random = np.random.default_rng(0)
    strengths = random.permutation(20).reshape(4, 5) + 1
    crops = strengths[..., None, None] * random.choice([-1, 1], (4, 5, 128, 128))
    crops += 1000 * (strengths < 5)[..., None, None]  # brightness is no contrast
    found = mosaic(np.float32(crops.swapaxes(1, 2).reshape(512, 640)), 384)
    found = found.reshape(3, 128, 3, 128).swapaxes(1, 2).reshape(9, 128, 128)
    np.testing.assert_array_equal(found, crops[strengths > 11])


def test_the_papers_variants_decompose_their_images_whole():
    image = np.random.default_rng(0).random((512, 512), np.float32)
    assert decompose(image, 0, SampledDecomposition(emd="none"))["modes"][0].shape == (384, 384)
    sides = {own["mosaic"] for (method, _), own in shipped_variants().items() if method == "remd"}
    for side in sides:
        modes = decompose(image, 0, SampledDecomposition(emd="none", mosaic=side))["modes"]
        np.testing.assert_array_equal(modes[0], image)
