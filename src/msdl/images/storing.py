"""From computed values back to a file's own numbers."""

import numpy as np

from msdl.images.picture import Picture
from msdl.runtime.arrays import Array
from msdl.runtime.errors import InputError


def stored(values: Array, like: Picture, channels: slice) -> Array:
    """Give new values for some of a picture's channels its type. No-data stays where it was."""
    original, missing = like.samples[..., channels], like.missing(channels)
    values = np.where(missing, 0, np.atleast_3d(np.ma.getdata(values)))
    with np.errstate(over="ignore"):
        result = values if like.type_range else values.astype(original.dtype, copy=False)
    if not np.isfinite(result).all():
        raise InputError("the result holds NaN or infinite values, so nothing was written")
    if like.type_range:
        result = _rounded(values, original.dtype, like.type_range)
    if (alpha := like.premultiplier) is not None and channels.start == 0:
        colours = like.colours
        if (original[..., colours] <= alpha).all():  # only light that glows exceeds its alpha
            np.minimum(result[..., colours], alpha, out=result[..., colours])
    if like.no_data is not None:
        clash = result == like.no_data
        result[clash] = _step(result[clash], towards=original[clash])
    np.copyto(result, original, where=missing)
    return result


def _rounded(values: Array, dtype: np.dtype[np.integer], white: int) -> Array:
    values = values.astype(float, copy=False)
    # The greatest 64-bit integers round up to a float that would overflow.
    top = float(white) if float(white) <= white else np.nextafter(float(white), 0)
    np.clip(np.rint(values, out=values), np.iinfo(dtype).min, top, out=values)
    return values.astype(dtype)


def _step(values: Array, towards: Array) -> Array:
    """The next numbers that the type has."""
    if values.dtype.kind == "f":
        return np.asarray(np.nextafter(values, towards))
    return np.asarray(values + (towards > values) - (towards < values))
