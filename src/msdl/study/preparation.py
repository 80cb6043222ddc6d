"""From a raw file to an image on the 0-255 scale."""

import math
from pathlib import Path

import numpy as np

from msdl.images.colour import channels_last, colour_channels, grey
from msdl.images.files import read_stored
from msdl.images.picture import Picture, as_seen
from msdl.runtime.arrays import Array, Floats, floats
from msdl.runtime.errors import InputError
from msdl.runtime.fingerprint import file_digest


def _shrunk(image: Array, side: int) -> Array:
    """Average square blocks, then keep the centre."""
    factor = max(min(image.shape[:2]) // side, 1)
    height, width = (min(side, length // factor) for length in image.shape[:2])
    top, left = (np.array(image.shape[:2]) - [height * factor, width * factor]) // 2
    centre = image[top : top + height * factor, left : left + width * factor]
    return np.asarray(
        centre.reshape(height, factor, width, factor, *image.shape[2:]).mean(axis=(1, 3))
    )


def _certain_white(picture: Picture) -> int | None:
    """The white of a file's type, unless fewer bits may have been stored in it."""
    pixels, white = picture.samples[..., picture.colours], picture.type_range
    if not white or pixels.itemsize == 1 or picture.table is not None:
        return white
    if white < np.iinfo(pixels.dtype).max:  # the file states its depth
        return white
    # A few hot pixels are no evidence that the top bit is in use.
    return white if pixels.itemsize == 2 and np.mean(pixels > white // 2) > 1e-3 else None


def prepared(
    path: Path,
    sha256: str,
    data_range: float | None,
    shrink_to: int | None,
    colour: bool = False,
    clean: bool = True,
) -> tuple[Floats, str]:
    """The image, and whether it is in "colour", "grey" or "made grey"."""
    stored = read_stored(path, math.inf)
    if file_digest(path) != sha256:
        raise InputError("changed since the run was planned")
    if not (certain := _certain_white(stored)) and not data_range:
        raise InputError(
            f"{stored.pixels.dtype} values up to {stored.pixels.max():g} do not say what white is: "
            "set data_range in the config"
        )
    picture = as_seen(stored, certain or float(data_range or 0))
    # One data_range serves all files, so it may be more than a shallow one can hold.
    white = min(filter(None, (data_range, picture.type_range)))
    channels = colour_channels(channels_last(picture.pixels, None))
    kind = "grey" if channels.shape[2] == 1 else "colour" if colour else "made grey"
    image = (channels if kind == "colour" else grey(channels)).astype(float) * (255 / white)
    if clean and (image.min() < -0.5 or image.max() > 255.5):
        raise InputError(f"its values leave the range 0 to {white:g}, to which results are clipped")
    print(f"{path.name}: {picture.pixels.dtype} {picture.pixels.shape}, white at {white:g}")
    return floats(_shrunk(image, shrink_to) if shrink_to else image), kind
