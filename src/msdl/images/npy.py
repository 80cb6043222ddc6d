"""NumPy's files, which hold numbers and say nothing of their meaning."""

import math
from collections.abc import Iterable
from pathlib import Path

import numpy as np

from msdl.images.limits import MIN_SIDE
from msdl.images.picture import Picture, Stack, blank, upright
from msdl.runtime.arrays import Array
from msdl.runtime.errors import InputError


def open_npy(path: Path) -> Stack:
    def mapped() -> Array:
        """Anew for each plane, as a map keeps all that was read through it in memory."""
        array: Array = np.load(path, mmap_mode="r", allow_pickle=False)
        return array

    def read(number: int) -> Picture:
        return Picture(upright(np.array(mapped()[np.unravel_index(number, axes)])))

    shape, dtype = mapped().shape, mapped().dtype
    if len(shape) < 2 or 0 in shape or dtype.kind not in "biuf":
        raise InputError(f"holds {dtype} of shape {shape}, which is no image")
    axes = shape[: -3 if shape[-1] < MIN_SIDE else -2]
    return Stack([Picture(blank(shape[len(axes) :], dtype))] * math.prod(axes), read, axes)


def check_npy(stack: Stack) -> None:
    if len({(header.pixels.shape, header.pixels.dtype) for header in stack.headers}) > 1:
        raise InputError("'.npy' cannot hold pages of different sizes or types; write a .tif")


def write_npy(path: Path, stack: Stack, planes: Iterable[Picture]) -> None:
    first = stack.headers[0].pixels
    header = {"descr": first.dtype.str, "fortran_order": False, "shape": stack.axes + first.shape}
    with path.open("wb") as file:
        np.lib.format.write_array_header_1_0(file, header)
        for plane in planes:
            plane.pixels.tofile(file)
