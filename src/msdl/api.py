"""The methods on users' arrays: any range, grey or colour, with or without a known sigma."""

import math
import numbers
from collections.abc import Iterable
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from msdl.denoisers import pipeline
from msdl.denoisers.recipe import Recipe
from msdl.denoisers.registry import DEFAULT_METHOD
from msdl.denoisers.restraint import noise_in
from msdl.denoisers.settings import Decomposition
from msdl.denoisers.stored import check_agreement, checked_model
from msdl.dictionaries.model_file import Model
from msdl.images.colour import channels_last, colour_channels, grey, opponent_axes
from msdl.images.gaps import without_gaps
from msdl.images.limits import DECOMPOSE_MEGAPIXELS, check_size
from msdl.images.scale import Scale
from msdl.noise import estimation
from msdl.runtime.arrays import Array, floats
from msdl.runtime.errors import InputError, unknown_name
from msdl.runtime.threads import single_threaded_blas, spans
from msdl.runtime.validation import validate

_REACH = 1e5  # sigmas from black; further out float32 cannot hold the noise, and it stays
_EMDS = {"remd": "remd", "uoa": "uoa", "uoa-emd": "uoa"}


def denoise(
    image: ArrayLike,
    sigma: float | None = None,
    method: str | None = None,
    *,
    data_range: float | None = None,
    channel_axis: int | None = None,
    dictionary: Model | str | Path | None = None,
    **settings: Any,
) -> Array:
    """Remove white Gaussian noise from a grey or colour image.

    Args:
        image: 2-D, or 3-D with 1 to 4 channels. The last of 2 or 4 is alpha, and passes through,
            as do masked, NaN and infinite values.
        sigma: the noise's standard deviation in the image's units; estimated if None.
        method: a name that `msdl methods` lists; by default the dictionary's, or "hybrid".
        data_range: the value of white, black being 0; inferred from the values if None.
        channel_axis: where the channels are, if not last.
        dictionary: what `learn` returned, or the file that it was saved to.
        settings: the method's settings.

    Returns:
        An array of the image's shape and units: float32 for float32 input, else float64.
        It is masked as the image is.

    Raises:
        InputError: a ValueError that says what is wrong with the input.
    """
    recipe, start = prepare(method, dictionary, settings)
    min_side = max(recipe.min_side, pipeline.largest_patch(start))
    colours, gaps = _colours(image, channel_axis, min_side, recipe.method.max_megapixels)
    sigma = _estimate(colours, gaps) if sigma is None else _non_negative("sigma", sigma)
    original = np.asarray(image)
    result = original.astype(np.float32 if original.dtype == np.float32 else float)
    usable = without_gaps(colours, gaps, sigma)
    scale = _scale(usable, sigma, data_range)
    if sigma and not gaps.all() and (usable != usable[0, 0]).any():
        if sigma * scale.gain > 4 * 255:
            raise InputError(
                f"sigma {sigma:g} is far above this image's range: give it in the image's units"
            )
        scale = scale.for_denoising(usable, sigma, stated=data_range is not None)
        channels = channels_last(result, channel_axis)
        output = channels[..., : 3 if channels.shape[2] > 2 else 1]
        _denoise_colours(recipe, start, usable, ~gaps, sigma, scale, output)
    if isinstance(image, np.ma.MaskedArray):
        return np.ma.array(result, mask=image.mask.copy(), fill_value=image.fill_value)
    return result


def prepare(
    method: str | None, dictionary: Model | str | Path | None, settings: dict[str, Any]
) -> tuple[Recipe, dict[str, Array] | None]:
    """Check a choice of method, and load the model that it starts from."""
    if dictionary is None:
        recipe = Recipe.of(method or DEFAULT_METHOD, settings)
        return recipe, pipeline.starting_model(recipe)
    model = checked_model(dictionary if isinstance(dictionary, Model) else Model.load(dictionary))
    recipe = Recipe.of(method or model.method, settings)
    if recipe.method.name != model.method:
        raise InputError(f"this dictionary is for {model.method}, not {recipe.method.name}")
    check_agreement(model, recipe, settings)
    return recipe, model.arrays


def _denoise_colours(
    recipe: Recipe,
    start: dict[str, Array] | None,
    colours: Array,
    valid: Array,
    sigma: float,
    scale: Scale,
    output: Array,
) -> None:
    """Subtract each opponent channel's noise from `output`, converting a band of rows at a time."""
    count, bands = colours.shape[2], spans(len(colours), 64)
    shrink, plane = count**-0.5, np.empty(colours.shape[:2], np.float32)
    level, limits = sigma * scale.gain * shrink, scale.black + _REACH * sigma * np.array([-1, 1])
    method = partial(pipeline.denoise, recipe, sigma=level, start=start)
    valid &= (limits[0] < colours) & (colours < limits[1])
    for number, axis in enumerate(opponent_axes(count)):
        centre = 128 if number else 0
        for rows in bands:
            plane[rows] = scale.inward(colours[rows].clip(*limits)) @ (axis * shrink) + centre
        removed = noise_in(plane, level, method, trusted=recipe.method.wiener)
        for rows in bands:
            output[rows] -= removed[rows, :, None] * (axis / shrink / scale.gain) * valid[rows]
        del removed
    least = colours.min(where=valid, initial=colours.max())
    np.clip(output, least, colours.max(where=valid, initial=least), out=output, where=valid)


def estimate_sigma(image: ArrayLike, *, channel_axis: int | None = None) -> float:
    """Estimate the standard deviation of white noise, in the image's units."""
    return _estimate(*_colours(image, channel_axis, 16, math.inf))


def decompose(
    image: ArrayLike,
    sigma: float = 0,
    method: str = "remd",
    *,
    data_range: float | None = None,
    channel_axis: int | None = None,
    **settings: Any,
) -> Array:
    """Return the IMFs from fine to coarse, then the residue, stacked on axis 0.

    They are in the image's units and sum to it; colour is first made grey. `method` is "remd"
    (Chen et al.) or "uoa" (our reconstruction of UOA-EMD). `sigma` is the noise's, and the other
    arguments are as for `denoise`.
    """
    from msdl.denoisers.remd import decompose_whole

    if method.lower() not in _EMDS:
        raise unknown_name("method", method, _EMDS)
    chosen = validate(Decomposition, {"emd": _EMDS[method.lower()]} | settings)
    plane = grey(checked(image, channel_axis, 1, DECOMPOSE_MEGAPIXELS))
    scale = _scale(plane, _non_negative("sigma", sigma), data_range)
    with single_threaded_blas():
        modes = decompose_whole(floats(scale.inward(plane)), sigma * scale.gain, chosen)["modes"]
    result: Array = modes.astype(float) / scale.gain
    result[-1] = plane - result[:-1].sum(axis=0)
    return result


def learn(
    images: Iterable[ArrayLike],
    method: str = "ksvd",
    *,
    data_range: float | None = None,
    **settings: Any,
) -> Model:
    """Learn a method's dictionary from clean images, made grey. Keep it with `.save(path)`."""
    known = Recipe.of(method).method
    stage = known.stages.get("pretrain")
    own = stage.settings.model_fields if stage else {}
    recipe = Recipe.of(method, {f"pretrain.{k}" if k in own else k: v for k, v in settings.items()})
    planes = []
    for image in images:
        plane = grey(checked(image, None, recipe.min_side, known.max_megapixels))
        planes.append(floats(_scale(plane, 0, data_range).inward(plane)))
    if not planes:
        raise InputError("no images to learn from")
    return pipeline.pretrain(recipe, planes)


def _sized(image: Array, channel_axis: int | None, min_side: int, max_megapixels: float) -> Array:
    if not image.size:
        raise InputError("the image is empty")
    channels = channels_last(image, channel_axis)
    check_size(channels.shape, max_megapixels, min_side)
    return channels.view(np.uint8) if channels.dtype == bool else channels


def checked(
    image: ArrayLike, channel_axis: int | None, min_side: int, max_megapixels: float
) -> Array:
    """For work that needs every pixel."""
    channels = _sized(np.asarray(image), channel_axis, min_side, max_megapixels)
    if np.ma.is_masked(image) or not np.isfinite(channels).all():
        raise InputError("the image holds masked, NaN or infinite values")
    return channels


def _colours(
    image: ArrayLike, channel_axis: int | None, min_side: int, max_megapixels: float
) -> tuple[Array, Array]:
    """The channels to denoise, and which of their values are masked or not finite."""
    channels = _sized(np.asarray(image), channel_axis, min_side, max_megapixels)
    colours = colour_channels(channels)
    missing = ~np.isfinite(colours)
    if np.ma.is_masked(image):
        mask = channels_last(np.ma.getmaskarray(np.asanyarray(image)), channel_axis)
        mask = mask[..., : 3 if channels.shape[2] > 2 else 1]
        missing |= mask if mask.shape == missing.shape else mask.any(axis=2, keepdims=True)
    return colours, missing


def _non_negative(name: str, value: Any) -> float:
    if not (isinstance(value, numbers.Real) and 0 <= float(value) < math.inf):
        raise InputError(f"{name} must be a finite number, not negative; got {value!r}")
    return float(value)


def _scale(image: Array, sigma: float, data_range: float | None) -> Scale:
    if data_range is None:
        return Scale.infer(image, sigma)
    if not _non_negative("data_range", data_range):
        raise InputError("data_range must be above zero")
    return Scale(0, data_range)


def _estimate(colours: Array, missing: Array) -> float:
    present = [c for c in range(colours.shape[2]) if not missing[..., c].all()]
    with single_threaded_blas():
        sigmas = [estimation.estimate_sigma(colours[..., c], missing[..., c]) for c in present]
    return float(np.mean(np.square(sigmas or [0])) ** 0.5)
