"""Channels: alpha, grey, and the decorrelating transform."""

import numpy as np

from msdl.runtime.arrays import Array
from msdl.runtime.errors import InputError


def channels_last(image: Array, channel_axis: int | None) -> Array:
    """View an image as (row, column, channel). A last axis of 1 to 4 needs no `channel_axis`."""
    if image.dtype.kind not in "biuf":
        raise InputError(f"an image holds real numbers, not {image.dtype}")
    if image.ndim == 2 and channel_axis is None:
        return image[..., None]
    if image.ndim != 3:
        raise InputError(
            f"expected a 2-D image, or a 3-D one with channels; got shape {image.shape}"
        )
    if channel_axis is not None and not -3 <= channel_axis < 3:
        raise InputError(f"channel_axis {channel_axis} is not an axis of shape {image.shape}")
    moved = np.moveaxis(image, -1 if channel_axis is None else channel_axis, -1)
    if moved.shape[2] > 4:
        raise InputError(
            f"shape {image.shape} is a stack, or needs its channel_axis (at most 4 channels)"
        )
    return moved


def without_alpha(image: Array) -> Array:
    """Alpha is the last of 2 or 4 channels."""
    return image[..., : 3 if image.shape[2] > 2 else 1]


def colour_channels(image: Array) -> Array:
    """Drop alpha, and keep one channel of grey stored as RGB."""
    first, *others = np.moveaxis(colours := without_alpha(image), 2, 0)
    same = all(np.array_equal(first, other, equal_nan=True) for other in others)
    return colours[..., :1] if same else colours


def varied_channels(colours: Array, missing: Array) -> list[int]:
    """Those whose values are not all one. An empty channel holds no noise, and must get none."""
    found = []
    for channel in range(colours.shape[2]):
        plane, present = colours[..., channel], ~missing[..., channel]
        if (plane != plane.flat[present.argmax()]).any(where=present):
            found.append(channel)
    return found


def grey(image: Array) -> Array:
    """BT.601 luma of a channels-last image, unrounded."""
    colours = colour_channels(image)
    return colours[..., 0] if colours.shape[2] == 1 else colours @ np.array([0.299, 0.587, 0.114])


def opponent_axes(channels: int) -> Array:
    """Orthonormal rows, brightness first, so that white noise stays white."""
    axes = np.array([[[1]], [[1, 1], [1, -1]], [[1, 1, 1], [1, 0, -1], [1, -2, 1]]][channels - 1])
    return np.asarray(axes / np.linalg.norm(axes, axis=1, keepdims=True))
