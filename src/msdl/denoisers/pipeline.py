"""A recipe's stages run in one process. The workflow runs the same functions as separate jobs."""

import math
import pkgutil
from collections.abc import Sequence
from functools import cache
from pathlib import Path
from typing import Any

import numpy as np

from msdl.denoisers.recipe import Recipe
from msdl.dictionaries.examples import Examples
from msdl.dictionaries.model_file import Model
from msdl.runtime.arrays import Arrays, Floats, floats
from msdl.runtime.errors import InputError
from msdl.runtime.progress import share, steps
from msdl.runtime.threads import single_threaded_blas


def load(recipe: Recipe, stage: str) -> Any:
    return pkgutil.resolve_name(recipe.method.stages[stage].function)


def _run(recipe: Recipe, stage: str, *data: Any, **more: Any) -> Any:
    function = load(recipe, stage)
    # Once glibc has freed a block this large it reuses smaller ones, and they stop faulting anew.
    np.empty(30 << 20, np.uint8)
    with single_threaded_blas():  # after the import, which may load another BLAS
        return function(*data, recipe.settings[stage], **more)


def _examples(recipe: Recipe, images: Sequence[Floats], sigma: float) -> Examples:
    if "decompose" not in recipe.method.stages:
        return Examples(images, sigma)
    with share(0.95):
        modes = [_run(recipe, "decompose", image, sigma)["modes"] for image in steps(images)]
    return Examples(images, sigma, modes)


def pretrain(recipe: Recipe, clean: Sequence[Floats]) -> Model:
    if "pretrain" not in recipe.method.stages:
        raise InputError(f"{recipe.method.name} learns no dictionary")
    arrays = _run(recipe, "pretrain", _examples(recipe, clean, 0))
    return Model(recipe.method.name, recipe.settings["pretrain"].model_dump(mode="json"), arrays)


@cache
def _shipped(path: Path) -> Arrays:
    """Reading a model takes as long as denoising a small image. No stage changes its arrays."""
    arrays = Model.load(path).arrays
    return {name: floats(v) if v.dtype == np.float16 else v for name, v in arrays.items()}


def starting_model(recipe: Recipe) -> Arrays | None:
    """What a method starts from when it is given no dictionary."""
    name = recipe.method.name
    if recipe.training != "noisy":
        raise InputError(
            f"training '{recipe.training}' is for studies; learn a dictionary and pass it"
        )
    if not recipe.method.generic:
        return None
    if recipe.matches_shipped_model:
        return dict(_shipped(recipe.method.shipped_model))
    if recipe.needs_corpus:
        changed = ", ".join(recipe.settings["pretrain"].model_dump(exclude_defaults=True))
        raise InputError(
            f"{name} ships a model for the default {changed} only: learn a dictionary and pass it"
        )
    with share(0):  # it learns nothing
        return pretrain(recipe, []).arrays


def largest_patch(model: Arrays | None) -> int:
    return math.isqrt(model["atoms"].shape[-1]) if model and "atoms" in model else 0


def denoise(recipe: Recipe, noisy: Floats, sigma: float, start: Arrays | None) -> Floats:
    """A generic model is adapted to the image; any other given model is used as it is."""
    model = start
    if "adapt" in recipe.method.stages and (start is None or recipe.method.generic):
        cost = 1e6 * recipe.method.adaptation_megapixels
        with share(cost / (cost + noisy.size)):
            model = _run(recipe, "adapt", _examples(recipe, [noisy], sigma), start=start)
    result: Floats = _run(recipe, "denoise", noisy, sigma, model=model)
    return result
