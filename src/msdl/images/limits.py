"""How small and how large an image may be."""

import math

from msdl.runtime.errors import InputError

DECOMPOSE_MEGAPIXELS = 8  # the bilateral weights take 242 bytes a pixel
MIN_SIDE = 16  # no method takes less, so a shorter last axis counts channels


class TooLargeError(InputError):
    def __init__(self, message: str, shape: tuple[int, ...]) -> None:
        super().__init__(message)
        self.shape = shape


def check_size(shape: tuple[int, ...], max_megapixels: float, min_side: int = 0) -> None:
    size = f"{shape[1]}x{shape[0]}"
    if math.prod(shape[:2]) > max_megapixels * 1e6:
        raise TooLargeError(
            f"{size} pixels is past the limit of {max_megapixels:g} megapixels", shape
        )
    if min(shape[:2]) < min_side:
        raise InputError(f"{size} pixels is too small: each side needs at least {min_side}")
