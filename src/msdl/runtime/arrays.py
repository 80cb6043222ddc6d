"""Names for the array types that pass between modules."""

from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

Array = NDArray[Any]
Floats = NDArray[np.float32]
Ints = NDArray[np.int64]
Arrays = dict[str, Array]
Tensor = Any  # a NumPy array in use, a PyTorch tensor in training


def floats(values: ArrayLike) -> Floats:
    """Return contiguous float32, the one layout that kernels are compiled for."""
    return np.require(values, np.float32, ["C", "W", "E"])
