import numpy as np
import pytest
from scipy import linalg
from skimage import data

import msdl
from benchmarks.oracles import envelope_system
from msdl.emd.envelopes import EnvelopeSolver, extrema
from msdl.emd.robust import masking_signal
from tests.conftest import with_noise


@pytest.mark.parametrize(
    ("sigma", "window", "shape"),
    [(0, 3, (48, 48)), (20, 15, (45, 53)), (60, 7, (48, 48)), (10, 7, (6, 512 + 40))],
)
def test_envelopes_match_a_direct_solve(sigma, window, shape):
    """The last shape is wide enough for the coarse solve to work in strips."""
    image = with_noise(np.tile(data.camera(), 2)[120:, 230:][: shape[0], : shape[1]], sigma)
    marks, tonal = extrema(image, window), max(sigma, 11)
    ours = EnvelopeSolver(11, tonal, 0.8).solve(image, marks)
    for envelope, mask in zip(ours, marks, strict=True):
        matrix, load = envelope_system(image, mask, 11, tonal, 0.8)
        exact = linalg.solve(matrix.toarray(), load, assume_a="pos")
        assert np.sqrt(np.mean((envelope.ravel() - exact) ** 2)) < 0.1


@pytest.mark.parametrize("method", ["remd", "uoa"])
def test_two_tones_come_apart(method):
    y, x = np.indices((128, 128)) + 0.3
    fine, coarse = (10 * (np.sin(2 * np.pi * x / p) + np.sin(2 * np.pi * y / p)) for p in (6, 40))
    modes = msdl.decompose(128 + fine + coarse, method=method, data_range=255)
    assert np.corrcoef(modes[0].ravel(), fine.ravel())[0, 1] > 0.85
    assert np.corrcoef(modes[1:].sum(axis=0).ravel(), coarse.ravel())[0, 1] > 0.85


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
    assert mask.max() == pytest.approx(1, abs=0.05)
