"""Measuring an image's noise. A network tells its kind, and its spectrum if it is not white."""

import numpy as np

from msdl.images.colour import opponent_axes, varied_channels
from msdl.images.gaps import without_gaps
from msdl.noise.fitting import fit_response
from msdl.noise.learnt import tiles
from msdl.noise.learnt.network import judge
from msdl.noise.profile import Noise, stable_axes
from msdl.noise.response import Response
from msdl.noise.sampling import sample
from msdl.noise.variance import brightness_bins, noisy_patches, weak_variance
from msdl.runtime.arrays import Array, floats
from msdl.runtime.threads import single_threaded_blas

_CLEAN = 0.5  # the chance of no noise above which an image is left alone
_SHARED = 1.5  # a ratio between the opponent planes' variances that texture rarely causes
_UNEVEN = 1.3  # a ratio of sigmas across brightness that is worth following
_FAR = 1e6  # steps from the median; the network works in float32
_MARGIN, _MOST_MARGIN = 1.8, 0.8  # tuned on simulated cameras and PolyU's Canon pairs

Found = tuple[dict[int, Response], Array]


def measure(colours: Array, missing: Array) -> Noise:
    """Both are (row, column, channel). The cost is bounded, as a large image is sampled."""
    chosen = sample(colours)
    with single_threaded_blas():
        return _measure(colours[chosen], missing[chosen])


def _measure(colours: Array, missing: Array) -> Noise:
    channels = colours.shape[2]
    if min(colours.shape[:2]) < 8 or not (live := varied_channels(colours, missing)):
        return Noise(channels)
    colours, missing = colours[..., live], missing[..., live]
    step = _usual_step(colours, missing)
    colours = without_gaps(colours, missing, step).astype(float)
    cut, holes = tiles.cut(colours), tiles.cut(missing).mean(axis=(1, 2, 3))
    cut = cut[tiles.varied(cut) & (holes <= holes.min() + 0.1)]
    if not len(cut):
        return Noise(channels)
    levels = cut.mean(axis=(1, 2, 3))
    centred = (cut - np.median(levels)).reshape(len(cut), len(live), -1) / step
    planes = floats(opponent_axes(len(live)) @ centred.clip(-_FAR, _FAR)).reshape(cut.shape)
    chances, sigmas = judge(planes)
    if chances["none"] > _CLEAN:
        return Noise(channels)
    if chances["white"] > chances["blurred"] + chances["processed"]:
        return Noise(channels, *_white(noisy_patches(colours, missing), live))
    responses, spectra = _correlated(levels, sigmas * step, live)
    margin = 1 + chances["processed"] * _margin(sigmas, tiles.octaves(planes))
    # The expected variance, given that there may be no noise.
    return Noise(channels, responses, spectra * (1 - chances["none"]) ** 0.5, margin)


def _usual_step(colours: Array, missing: Array) -> float:
    """Between neighbours: close enough to sigma to fill gaps by, and to tell a hot pixel."""
    values = np.where(missing, np.nan, colours.astype(float))[:: len(colours) // 128 + 1]
    steps = np.abs(np.diff(values, axis=1))
    return float(np.median(steps[steps > 0])) if (steps > 0).any() else 1


def _white(patches: Array, live: list[int]) -> Found:
    own = dict(zip(live, patches, strict=True))
    responses = {c: response for c in live if own[c].size and (response := fit_response(own[c]))}
    variances = np.ones(len(responses))
    if len(responses) > 1:  # the channels may share their noise
        stable = [
            response.stabilise(own[c][:: len(own[c]) // 3000 + 1])
            for c, response in responses.items()
        ]
        planes = np.tensordot(stable_axes(responses), stable, 1)
        shares = np.array([weak_variance(plane)[0] for plane in planes])
        if shares.max() > _SHARED * shares.min():
            variances = (shares / shares.mean()).clip(1e-4)
    return responses, np.sqrt(variances)[:, None]


def _correlated(levels: Array, sigmas: Array, live: list[int]) -> Found:
    """From each tile's brightness, and its sigma by plane and octave."""
    variances = (sigmas**2 @ tiles.OCTAVE_SHARES).mean(axis=1)
    parts = brightness_bins(levels, int(np.clip(len(levels) // 12, 1, 8)))
    knots, curve = (np.array([v[part].mean() for part in parts]) for v in (levels, variances))
    rms = float(variances.mean() ** 0.5)
    response = Response.even(rms)
    if curve.max() > _UNEVEN**2 * curve.min():
        response = Response(knots, np.sqrt(curve).clip(rms / 3), 0 * knots, rms, shot=True)
    even = sigmas / response.sigma_at(levels)[:, None, None]
    return dict.fromkeys(live, response), np.sqrt(np.mean(even**2, axis=0))


def _margin(sigmas: Array, seen: Array) -> float:
    """A camera's processing and JPEG leave noise in clumps, which a method takes for detail.

    So it pays to assume more of it, the less texture there is to lose.
    """
    noise_share = (np.minimum(sigmas / (seen + 1e-9), 1)[:, 0, :3] ** 2).mean(axis=0).min()
    return min(_MARGIN * float(noise_share), _MOST_MARGIN)
