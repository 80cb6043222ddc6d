"""The contract that every registered method keeps, and their levels against outside values."""

import pkgutil
from typing import get_type_hints

import numpy as np
import pytest
from PIL import Image
from scipy.io import loadmat
from skimage import data

import msdl
from benchmarks.oracles import package_bm3d
from msdl.denoisers import pipeline
from msdl.denoisers.named import shipped_variants, variant_settings
from msdl.denoisers.recipe import Recipe
from msdl.denoisers.registry import METHODS
from msdl.study.as_typed import read_typed
from tests.conftest import REPOSITORY, psnr, with_noise

QUICK = {
    "hierarchical": {"rounds": 2},
    "multiscale-ksvd": {"iterations": 2},
    "octobos": {"iterations": 4},
}
PINNED = {"dct": 28.03, "gsm": 28.07, "ksvd": 28.39, "epll": 28.78, "plow": 28.41, "bm3d": 28.79}
PINNED |= {"octobos": 28.39, "multiscale-ksvd": 28.45, "hierarchical": 28.69, "remd": 28.17}
PINNED |= {"hybrid": 29.31}
every_method = pytest.mark.parametrize("method", METHODS)


def run(method, noisy, sigma, **settings):
    """Without the library's clipping and shortcuts, as the workflow runs it."""
    recipe = Recipe.of(method, settings)
    return pipeline.denoise(recipe, noisy, sigma, pipeline.starting_model(recipe))


@every_method
@pytest.mark.parametrize(("sigma", "gain"), [(1, 0), (25, 4), (100, 6)])
def test_it_improves_an_odd_non_square_image(photo, method, sigma, gain):
    clean = photo[:47, :61]
    noisy = with_noise(clean, sigma)
    result = run(method, noisy, sigma, **QUICK.get(method, {}))
    assert result.shape == clean.shape
    assert psnr(clean, result) > psnr(clean, noisy) + gain


@every_method
def test_it_repeats_on_any_number_of_threads_and_leaves_its_input(photo, method, monkeypatch):
    noisy = with_noise(np.tile(photo, (2, 1)), 20)
    kept, results = noisy.copy(), []
    for threads in "13":
        monkeypatch.setenv("OMP_NUM_THREADS", threads)
        results.append(run(method, noisy, 20, **QUICK.get(method, {})))
    assert np.array_equal(*results)
    assert np.array_equal(noisy, kept)


@every_method
@pytest.mark.parametrize(("level", "sigma"), [(0, 10), (140, 60)])
def test_it_keeps_the_smallest_constant_image(method, level, sigma):
    flat = np.full([METHODS[method].min_side] * 2, level, np.float32)
    np.testing.assert_allclose(run(method, flat, sigma, **QUICK.get(method, {})), level, atol=1.5)


@pytest.mark.parametrize(
    "variant",
    read_typed(REPOSITORY / "data" / "variants.yaml"),
    ids=lambda entry: entry["name"],
)
def test_every_audited_variant_runs_and_changes_the_recipe(photo, variant):
    method, changes = variant["method"], variant["settings"]
    named, usual = shipped_variants(), "chen-figure" if method == "remd" else "default"
    own, base = (
        variant_settings(named, method, v)
        for v in (variant["name"], variant.get("baseline", usual))
    )
    assert Recipe.of(method, own) != Recipe.of(method, base)
    if "training" not in changes:
        quick = {"generic_patches": 1000, "rounds": 1} if method == "hierarchical" else {}
        recipe = Recipe.of(method, QUICK.get(method, {}) | quick | changes)
        start = (
            pipeline.pretrain(recipe, [photo]).arrays if quick else pipeline.starting_model(recipe)
        )
        clean, noisy = photo[:40, :40], with_noise(photo[:40, :40], 20)
        assert psnr(clean, pipeline.denoise(recipe, noisy, 20, start)) > psnr(clean, noisy) + 2.5


@every_method
def test_its_psnr_on_a_bundled_photograph_is_pinned(method):
    clean = data.camera()[80:176, 200:296].astype(np.float32)
    result = run(method, with_noise(clean, 25), 25)
    assert psnr(clean, result) == pytest.approx(PINNED[method], abs=0.08)


def test_octobos_gets_as_far_with_momentum_as_with_thrice_the_updates(photo):
    fast, plain = (
        msdl.learn([photo], "octobos", iterations=6, momentum=momentum).arrays["objective"]
        for momentum in (True, False)
    )
    assert fast[-1] != plain[-1]
    assert fast[-1] - plain[-1] < 0.1 * (plain[0] - plain[-1])


@pytest.mark.quick
@every_method
def test_each_stage_is_annotated_with_its_settings(method):
    """The workflow builds a stage's settings from the annotation."""
    for function, kind in METHODS[method].stages.values():
        assert get_type_hints(pkgutil.resolve_name(function))["settings"] is kind


@pytest.mark.parametrize("sigma", [15, 50])
def test_bm3d_is_level_with_the_package_and_hybrid_is_ahead(sigma):
    pytest.importorskip("bm3d")
    clean = data.astronaut()[30:190, 140:300, 1].astype(np.float32)
    noisy = with_noise(clean, sigma)
    theirs = psnr(clean, package_bm3d(noisy, sigma))
    assert psnr(clean, run("bm3d", noisy, sigma)) == pytest.approx(theirs, abs=0.2)
    assert psnr(clean, run("hybrid", noisy, sigma)) > theirs + 0.25


@pytest.mark.parametrize("sigma", [25, 50])
@pytest.mark.parametrize(
    "change",
    [
        *({f"{stage}_step": 8} for stage in ("first", "second")),
        *({name: 1} for name in ("first_group", "second_group", "first_bound", "second_bound")),
        {"second_radius": 3},
    ],
    ids=str,
)
def test_fewer_or_smaller_groups_change_bm3d_a_little(photo, sigma, change):
    noisy = with_noise(photo, sigma)
    usual, cheaper = (psnr(photo, run("bm3d", noisy, sigma, **v)) for v in ({}, change))
    assert cheaper != usual
    assert usual - 2 < cheaper < usual + 0.1


@pytest.mark.parametrize("change", [{"first_step": 9}, {"second_group": 24}, {"first_group": 128}])
def test_bm3d_refuses_steps_that_leave_gaps_and_groups_without_a_haar_transform(photo, change):
    with pytest.raises(ValueError, match=next(iter(change))):
        msdl.denoise(photo, 25, "bm3d", data_range=255, **change)


@pytest.mark.parametrize(
    ("method", "expected"),
    [
        ("dct", 29.35),
        ("gsm", 29.44),
        ("plow", 29.54),
        ("ksvd", 29.87),
        ("bm3d", 30.33),
        ("octobos", 30.24),
    ],
)
def test_the_fixed_cameraman_scores_as_in_independent_implementations(mirror, method, expected):
    fixed = mirror / "noisy_Cameraman_sigma20.mat"
    if not fixed.exists():
        pytest.skip("needs the noisy Cameraman of the OCTOBOS authors")
    images = loadmat(fixed)
    result = run(method, np.ascontiguousarray(images["noisy"], np.float32), 20)
    assert psnr(images["oracle"], result) == pytest.approx(expected, abs=0.04)


@pytest.mark.parametrize("method", ["ksvd", "remd", "hierarchical", "multiscale-ksvd", "epll"])
def test_learnt_models_beat_the_dct(mirror, method):
    clean = np.array(Image.open(mirror / "benchmark" / "peppers.png"), np.float32)
    noisy = with_noise(clean, 20)
    assert psnr(clean, msdl.denoise(noisy, 20, method)) > psnr(
        clean, msdl.denoise(noisy, 20, "dct")
    )


@pytest.mark.quick
@pytest.mark.parametrize("method", ["hierarchical", "remd"])
def test_the_literal_run_has_no_departure_on(method):
    """But for tuned weights, and Chen's steps, which diverge as printed."""
    entries = [
        v for v in read_typed(REPOSITORY / "data" / "variants.yaml") if v["method"] == method
    ]
    literal = Recipe.of(method, shipped_variants()[method, "literal"])
    for entry in entries:
        if entry["kind"] == "departure" and entry["name"] != "printed-scheme":
            for key, value in entry["settings"].items():
                assert key.endswith("_lambda") or literal.value(key) == value, key
