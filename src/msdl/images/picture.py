"""What an image file holds, whatever its format: planes of numbers, and what they mean."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import DTypeLike

from msdl.runtime.arrays import Array

ORIENTATION_TAG = 274
TRANSPOSED = (5, 6, 7, 8)  # the orientations that swap rows and columns
BAND, PREMULTIPLIED_ALPHA, ALPHA = range(3)  # as TIFF numbers its extra samples


class TiffOrigin(NamedTuple):
    """What a TIFF copy takes over from the page that a picture came from."""

    tags: Sequence[Any] = ()  # raw, as TiffWriter.write takes them
    options: Mapping[str, Any] = {}  # its other arguments
    byteorder: Any = None  # of the tags
    orientation: int = 1  # to turn back to, where metadata refers to the stored rows
    imagej: bool = False
    required_name: str | None = None  # where other files refer to this one


@dataclass(frozen=True)
class Picture:
    """One plane: its stored numbers, upright with channels last, and what they mean."""

    pixels: Array
    white: int | None = None  # where the file states one, as PGM does
    look: dict[str, Any] = field(default_factory=dict)  # icc_profile, gamma, dpi
    stated_extras: tuple[int, ...] | None = None
    min_is_white: bool = False
    table: Array | None = None  # the 8-bit colour in which each intensity is shown
    no_data: float | None = None
    valid: Array | None = None  # where the file has a mask of the pixels that hold data
    tiff: TiffOrigin = field(default_factory=TiffOrigin)

    @property
    def type_range(self) -> int | None:
        integral = self.pixels.dtype.kind in "iu"
        return self.white or (int(np.iinfo(self.pixels.dtype).max) if integral else None)

    @property
    def samples(self) -> Array:
        """The pixels, with an axis of channels even if there is one."""
        return np.atleast_3d(self.pixels)

    @property
    def extras(self) -> tuple[int, ...]:
        """What each channel after the grey or RGB ones is."""
        count = self.samples.shape[2]
        if self.stated_extras is not None:
            return self.stated_extras
        return (BAND,) * (count - 1) if count > 4 else (ALPHA,) * (count in (2, 4))

    @property
    def colours(self) -> slice:
        return slice(0, self.samples.shape[2] - len(self.extras))

    @property
    def layers(self) -> list[slice]:
        """The channels that are an image together: the colours, then each band. Not alpha."""
        extras = enumerate(self.extras, self.colours.stop)
        return [self.colours, *(slice(n, n + 1) for n, kind in extras if kind == BAND)]

    @property
    def premultiplier(self) -> Array | None:
        """The alpha by which the colours are already multiplied, if they are."""
        if PREMULTIPLIED_ALPHA not in self.extras:
            return None
        return self.samples[..., self.colours.stop + self.extras.index(PREMULTIPLIED_ALPHA), None]

    def missing(self, channels: slice) -> Array:
        """Where these channels hold no data."""
        values = self.samples[..., channels]
        missing: Array = ~np.isfinite(values)
        if values.dtype.kind == "f":
            missing |= values == np.finfo(np.float32).min
        if self.no_data is not None:
            missing |= values == self.no_data
        if self.valid is not None:
            missing |= ~self.valid[..., None]
        return missing

    def layer(self, channels: slice) -> Array:
        """These channels, as a masked array if some of their data is missing."""
        values, missing = self.samples[..., channels], self.missing(channels)
        return np.ma.MaskedArray(values, missing) if missing.any() else values


class Stack(NamedTuple):
    """A file's planes, in stored order. Only `read` decodes one."""

    headers: list[Picture]  # their pixels may be blank, but have the right shape and type
    read: Callable[[int], Picture]
    axes: tuple[int, ...] = ()  # the lengths of those that count planes

    @classmethod
    def of(cls, picture: Picture) -> Stack:
        return cls([picture], lambda _: picture)


def _native(dtype: DTypeLike) -> np.dtype[Any]:
    return np.dtype(np.uint8 if np.dtype(dtype).kind == "b" else dtype).newbyteorder("=")


def blank(shape: tuple[int, ...], dtype: DTypeLike) -> Array:
    """Stands for pixels that are not yet decoded, and takes no memory."""
    return np.broadcast_to(np.zeros((), _native(dtype)), shape)


def turned(pixels: Array, orientation: int) -> Array:
    """A view in which an EXIF orientation is undone."""
    if orientation in TRANSPOSED:
        pixels = pixels.swapaxes(0, 1)
    pixels = pixels[:: -1 if orientation in (3, 4, 7, 8) else 1]
    return pixels[:, :: -1 if orientation in (2, 3, 6, 7) else 1]


def upright(pixels: Array, orientation: int = 1) -> Array:
    """Undo an EXIF orientation, and make the type a native number."""
    pixels = turned(pixels, orientation)
    if pixels.dtype == bool:
        return pixels * np.uint8(255)
    return np.ascontiguousarray(pixels, _native(pixels.dtype))


def as_seen(picture: Picture, white: float | None = None) -> Picture:
    """Apply the display table, or make black the least value by counting down from `white`."""
    if picture.table is not None:
        return Picture(picture.table[picture.pixels], look=picture.look)
    if not picture.min_is_white:
        return picture
    signed = picture.pixels.dtype.kind == "i"  # counting down from -1 cannot overflow
    white = white or (-1 if signed else picture.type_range or 1)
    grey = white - picture.samples[..., :1]
    pixels = np.dstack([grey, picture.samples[..., 1:]]).reshape(picture.pixels.shape)
    return replace(picture, pixels=pixels, min_is_white=False)
