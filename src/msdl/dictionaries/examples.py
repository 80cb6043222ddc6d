"""What a method learns from."""

from collections.abc import Sequence
from typing import NamedTuple

from msdl.runtime.arrays import Floats


class Examples(NamedTuple):
    images: Sequence[Floats]
    sigma: float = 0  # of the noise in them
    modes: Sequence[Floats] = ()  # each image's IMFs and residue, for methods that decompose
