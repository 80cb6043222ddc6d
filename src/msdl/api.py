"""The methods on users' arrays: any range, grey or colour, with or without a known sigma."""

import math
from collections.abc import Callable, Iterable
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from msdl.denoisers import pipeline
from msdl.denoisers.front import restore, stabilised_noise
from msdl.denoisers.named import shipped_variants, variant_settings
from msdl.denoisers.recipe import Recipe
from msdl.denoisers.registry import DEFAULT_METHOD, find_method
from msdl.denoisers.restraint import noise_in
from msdl.denoisers.settings import Decomposition
from msdl.denoisers.stored import check_agreement, checked_model, model_of_atoms
from msdl.dictionaries.model_file import Model
from msdl.images.colour import channels_last, colour_channels, grey, without_alpha
from msdl.images.gaps import without_gaps
from msdl.images.limits import DECOMPOSE_MEGAPIXELS, check_size
from msdl.images.scale import Scale
from msdl.noise.measuring import measure
from msdl.noise.profile import Noise
from msdl.runtime.arrays import Array, Floats, floats
from msdl.runtime.errors import InputError, unknown_name
from msdl.runtime.threads import single_threaded_blas
from msdl.runtime.validation import validate
from msdl.sparse.arguments import amount

_STRONGEST = 10
_EMDS = {"remd": "remd", "uoa": "uoa", "uoa-emd": "uoa"}


def denoise(
    image: ArrayLike,
    sigma: float | Noise | None = None,
    method: str | None = None,
    *,
    strength: float = 1,
    data_range: float | None = None,
    channel_axis: int | None = None,
    dictionary: Model | str | Path | ArrayLike | None = None,
    **settings: Any,
) -> Array:
    """Remove the noise from a grey or colour image.

    Args:
        image: 2-D, or 3-D with 1 to 4 channels. The last of 2 or 4 is alpha, and passes through,
            as do masked, NaN and infinite values.
        sigma: the standard deviation of white Gaussian noise, in the image's units, or what
            `estimate_noise` returned. If None, the image's own noise is measured.
        method: a name that `msdl methods` lists; by default the dictionary's, or "hybrid".
        strength: multiplies the noise that is assumed: 0.5 keeps more grain, 2 smooths more.
        data_range: the value of white, black being 0; inferred from the values if None.
        channel_axis: where the channels are, if not last.
        dictionary: what `learn` returned, the file that it was saved to, or for ksvd (the
            default) and remd a matrix with a flattened square atom in each row.
        settings: the method's settings. `variant` starts them from an entry of data/variants.yaml.

    Returns:
        An array of the image's shape and units: float32 for float32 input, else float64.
        It is masked as the image is.

    Raises:
        InputError: a ValueError that says what is wrong with the input.
    """
    denoiser = Denoiser.of(*prepare(method, dictionary, settings), strength)
    return denoiser(image, sigma, data_range, channel_axis)


@dataclass(frozen=True)
class Denoiser:
    """A method behind the front end, ready for any number of images."""

    white_noise_in: Callable[[Floats, float], Floats]
    min_side: int = 16
    max_megapixels: float = math.inf
    strength: float = 1
    takes_margin: bool = False  # the others lose detail in proportion to the sigma assumed

    @classmethod
    def of(cls, recipe: Recipe, start: dict[str, Array] | None, strength: float = 1) -> Denoiser:
        if amount("strength", strength) > _STRONGEST:
            raise InputError(f"strength is a factor of at most {_STRONGEST}; got {strength:g}")

        def white_noise_in(plane: Floats, sigma: float) -> Floats:
            method = partial(pipeline.denoise, recipe, sigma=sigma * strength, start=start)
            return noise_in(plane, sigma * strength, method, trusted=recipe.method.wiener)

        min_side = max(recipe.min_side, pipeline.largest_patch(start))
        return cls(
            white_noise_in, min_side, recipe.method.max_megapixels, strength, recipe.method.wiener
        )

    def __call__(
        self,
        image: ArrayLike,
        sigma: float | Noise | None,
        data_range: float | None,
        channel_axis: int | None = None,
    ) -> Array:
        colours, gaps = _colours(image, channel_axis, self.min_side, self.max_megapixels)
        noise = _noise(colours, gaps, sigma)
        if self.takes_margin:
            noise = replace(noise, spectra=noise.spectra * noise.margin)
        usable = without_gaps(colours, gaps, noise.sigma)
        scale = _scale(usable, noise.sigma, data_range)
        valid = np.logical_not(gaps, out=gaps)
        removed = self._noise_in(usable, valid, noise, scale, stated=data_range is not None)
        # Only now, when the method has given its memory back.
        original = np.asarray(image)
        result = original.astype(np.float32 if original.dtype == np.float32 else float)
        if removed is not None:
            output = without_alpha(channels_last(result, channel_axis))
            for c, response in noise.responses.items():
                restore(response, *(v[..., c] for v in (usable, removed, valid, output)))
            if colours.shape[2] == 1:  # grey may be stored as RGB
                np.copyto(output[..., 1:], output[..., :1], where=valid)
        if isinstance(image, np.ma.MaskedArray):
            return np.ma.array(result, mask=image.mask.copy(), fill_value=image.fill_value)
        return result

    def _noise_in(
        self, colours: Array, valid: Array, noise: Noise, scale: Scale, stated: bool
    ) -> Floats | None:
        if not (noise.responses and self.strength):
            return None
        if noise.sigma * scale.gain > 4 * 255:
            raise InputError(
                f"sigma {noise.sigma:g} is far above this image's range: "
                "give it in the image's units"
            )
        first = min(noise.responses)
        scale = scale.for_denoising(colours[..., first], noise.sigmas[first], stated)
        return stabilised_noise(self.white_noise_in, self.min_side, colours, valid, noise, scale)


def prepare(
    method: str | None, dictionary: Model | str | Path | ArrayLike | None, settings: dict[str, Any]
) -> tuple[Recipe, dict[str, Array] | None]:
    """Check a choice of method, and load the model that it starts from."""
    if isinstance(dictionary, str | Path):
        dictionary = Model.load(dictionary)
    elif not (dictionary is None or isinstance(dictionary, Model)):
        dictionary = model_of_atoms(dictionary, method)
    model = dictionary and checked_model(dictionary)
    name = find_method(method or (model.method if model else DEFAULT_METHOD)).name
    if "variant" in settings:
        settings = variant_settings(shipped_variants(), name, str(settings["variant"])) | settings
        del settings["variant"]
    recipe = Recipe.of(name, settings)
    if not model:
        return recipe, pipeline.starting_model(recipe)
    if name != model.method:
        raise InputError(f"this dictionary is for {model.method}, not {name}")
    check_agreement(model, recipe, settings)
    return recipe, model.arrays


def estimate_noise(image: ArrayLike, *, channel_axis: int | None = None) -> Noise:
    """Measure the noise as `denoise` does. Print the result, or pass it as `sigma`."""
    return measure(*_colours(image, channel_axis, 16, math.inf))


def estimate_sigma(image: ArrayLike, *, channel_axis: int | None = None) -> float:
    """Estimate the noise's standard deviation, in the image's units."""
    return estimate_noise(image, channel_axis=channel_axis).sigma


def decompose(
    image: ArrayLike,
    sigma: float = 0,
    method: str = "remd",
    *,
    data_range: float | None = None,
    channel_axis: int | None = None,
    full_output: bool = False,
    **settings: Any,
) -> Any:
    """Return the IMFs from fine to coarse, then the residue, stacked on axis 0.

    They are in the image's units and sum to it; colour is first made grey. `method` is "remd"
    (Chen et al.) or "uoa" (our reconstruction of UOA-EMD). `sigma` is the noise's, and the other
    arguments are as for `denoise`. With `full_output`, also return a list that says how the robust
    EMD sifted each IMF: its `sifts`, its `masked_sifts`, and whether it was `capped`.
    """
    from msdl.denoisers.decomposition import decompose_whole
    from msdl.emd.robust import Sifting

    if method.lower() not in _EMDS:
        raise unknown_name("method", method, _EMDS)
    chosen = validate(Decomposition, {"emd": _EMDS[method.lower()]} | settings)
    plane = grey(checked(image, channel_axis, 1, DECOMPOSE_MEGAPIXELS))
    scale = _scale(plane, amount("sigma", sigma), data_range)
    with single_threaded_blas():
        found = decompose_whole(floats(scale.inward(plane)), sigma * scale.gain, chosen)
    modes = found["modes"].astype(float) / scale.gain
    modes[-1] = plane - modes[:-1].sum(axis=0)
    siftings = [Sifting(a, b, bool(capped)) for a, b, capped in found["siftings"].tolist()]
    return (modes, siftings) if full_output else modes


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
        mask = without_alpha(channels_last(np.ma.getmaskarray(np.asanyarray(image)), channel_axis))
        missing |= mask if mask.shape == missing.shape else mask.any(axis=2, keepdims=True)
    return colours, missing


def _scale(image: Array, sigma: float, data_range: float | None) -> Scale:
    if data_range is None:
        return Scale.infer(image, sigma)
    return Scale(0, amount("data_range", data_range, zero=False))


def _noise(colours: Array, missing: Array, given: float | Noise | None) -> Noise:
    if given is None:
        return measure(colours, missing)
    if not isinstance(given, Noise):
        return Noise.white(amount("sigma", given), colours, missing)
    if given.channels != colours.shape[2]:
        raise InputError("the noise and the image are not both grey or both in colour")
    return given
