"""Dictionaries that were edited, or made elsewhere."""

import json
from functools import cache

import numpy as np
import pytest
from skimage import data

import msdl
from msdl.denoisers.registry import METHODS
from msdl.dictionaries.model_file import Model
from tests.conftest import with_noise
from tests.test_methods import QUICK

LEARNING = [name for name, method in METHODS.items() if "pretrain" in method.stages]


@cache
def model_of(method):
    if METHODS[method].generic:
        return Model.load(METHODS[method].shipped_model)
    return msdl.learn([data.coins()[:48, :48]], method, iterations=2)


def denoised(photo, method, changes, **settings):
    model = model_of(method)
    arrays = {name: v for name, v in (model.arrays | changes).items() if v is not None}
    quick = QUICK.get(method, {}) if METHODS[method].generic else {}
    dictionary = Model(method, model.settings, arrays)
    return msdl.denoise(with_noise(photo, 20), 20, dictionary=dictionary, **quick, **settings)


@pytest.mark.parametrize("method", LEARNING)
def test_float64_in_fortran_order_gives_the_same_result(photo, method):
    other = {name: v.astype(float, order="F") for name, v in model_of(method).arrays.items()}
    assert np.array_equal(denoised(photo, method, other), denoised(photo, method, {}))


@pytest.mark.parametrize("method", ["ksvd", "remd", "hierarchical", "multiscale-ksvd"])
def test_the_atoms_norms_do_not_matter(photo, method):
    doubled = {name: 2 * v for name, v in model_of(method).arrays.items() if name[:5] == "atoms"}
    difference = denoised(photo, method, doubled) - denoised(photo, method, {})
    assert np.sqrt(np.mean(difference**2)) < 0.5


@pytest.mark.parametrize("method", LEARNING)
def test_an_array_that_is_absent_or_of_another_shape_is_named(photo, method):
    arrays = model_of(method).arrays
    for name in sorted(arrays.keys() - {"objective", "base", "tolerance"})[:12]:
        array = arrays[name]
        for wrong in (None, array[None], np.atleast_1d(array)[..., :-1], array * np.nan):
            with pytest.raises(ValueError, match=f"this {method} dictionary: "):
                denoised(photo, method, {name: wrong})


@pytest.mark.parametrize(
    ("method", "name", "change"),
    [
        ("ksvd", "atoms", np.zeros_like),
        ("hierarchical", "branching", lambda counts: counts + 1),
        ("hierarchical", "cells", lambda cells: cells + 1),
        ("hierarchical", "levels", np.flip),
        ("octobos", "transforms", np.ones_like),
        ("epll", "shares", np.negative),
        ("epll", "covariances", np.negative),
    ],
)
def test_values_that_no_method_could_have_learnt_are_refused(photo, method, name, change):
    with pytest.raises(ValueError, match="must"):
        denoised(photo, method, {name: change(model_of(method).arrays[name])})


def test_settings_must_agree_with_the_dictionary(photo):
    assert denoised(photo, "ksvd", {}, atoms=256, gain=1.1).shape == photo.shape
    assert denoised(photo, "hierarchical", {}, branching=[128, 2]).shape == photo.shape
    for method, settings, changes, message in (
        ("ksvd", {"atoms": 128}, {}, "atoms is fixed.*256"),
        ("ksvd", {"atoms": 256}, {"atoms": model_of("ksvd").arrays["atoms"][:99]}, "99"),
        ("hierarchical", {"patch_size": 8}, {}, "patch_size is fixed.*16"),
    ):
        with pytest.raises(ValueError, match=message):
            denoised(photo, method, changes, **settings)


def test_a_gated_hybrid_dictionary_gives_what_it_gave_in_the_first_release(photo, tmp_path):
    random, arrays = np.random.default_rng(0), {}
    for number, (pixels, count) in enumerate([(256, 128), (64, 64)] * 6):
        shapes = dict.fromkeys(("strength", "agreement", "restore", "amplify"), (count, count))
        shapes |= {"analysis": (pixels, count), "detection": (pixels, count)}
        shapes |= {"atoms": (count, pixels), "bias": (2, count)}
        arrays |= {
            f"{k}_{number}": np.float32(random.normal(0, 0.08, v)) for k, v in shapes.items()
        }
    header = json.dumps({"format_version": 1, "method": "hybrid", "settings": {"passes": 6}})
    np.savez(tmp_path / "gated.npz", header=header, **arrays)
    result = msdl.denoise(with_noise(photo, 20), 20, dictionary=tmp_path / "gated.npz", passes=6)
    from_0_1_0 = [38.34, 34.65, 43.18, 60.45, 86.35, 201.14, 192.86, 167.37]
    assert result.diagonal()[::9] == pytest.approx(from_0_1_0, abs=0.05)
