"""A residual U-Net (after Zhang et al. 2021), written once for NumPy and for PyTorch.

Images are (image, row, column, channel), in units of sigma. A layer is a matrix whose first row is
its bias. The other rows follow the window's rows, then its columns, then the channels.
"""

from collections.abc import Callable, Mapping, Sequence
from types import ModuleType
from typing import NamedTuple

import numpy as np

from msdl.runtime.arrays import Arrays, Floats, Tensor, floats

# From x and two layers, x + second * max(first * x, 0), with 3x3 windows.
Block = Callable[[Tensor, Tensor, Tensor], Tensor]
SIGMA_RANGE = (0.5, 110)
MULTIPLE = 8  # of an image's sides, which are halved at each of three scales
RESIDUAL = 1  # its place among the features; the two slopes of each estimate follow
_STEEPEST = 400  # sigmas from one pixel to the next
_FURTHEST = 8  # sigmas from the estimate


class Design(NamedTuple):
    planes: int  # estimates that it sees: its own plane's, then that of brightness
    widths: tuple[int, int, int]


DESIGNS = {"brightness": Design(1, (32, 64, 96)), "colour": Design(2, (32, 32, 64))}


def features(
    library: ModuleType, residual: Tensor, estimates: Sequence[Tensor], sigma: Tensor
) -> Tensor:
    """Bounded, and blind to an offset, so that no image is far from those trained on.

    The first is positive, which tells the image from the zeros that pad it.
    """
    level = 1 + library.log(sigma.clip(*SIGMA_RANGE)) / 4
    found = [level * library.ones_like(residual), residual.clip(-_FURTHEST, _FURTHEST)]
    for plane in estimates:
        for axis, last in ((1, plane[:, -1:]), (2, plane[:, :, -1:])):
            slope = library.diff(plane, 1, axis, append=last).clip(-_STEEPEST, _STEEPEST)
            found.append(library.arcsinh(slope))
    return library.stack(found, -1)


def predict(layers: Mapping[str, Tensor], values: Tensor, block: Block, scale: int = 0) -> Tensor:
    """From `features` to the estimate's correction. Coarser scales work amid a scale's blocks."""
    images, height, width, _ = values.shape
    cells = images, height // 2, width // 2

    def dense(name: str, inputs: Tensor) -> Tensor:
        layer = layers[f"{name}{scale}"]
        outputs = inputs.reshape(-1, len(layer) - 1) @ layer[1:]
        outputs += layer[0]
        return outputs

    folded = values.reshape(images, height // 2, 2, width // 2, -1).swapaxes(2, 3)
    state, blocks = dense("down", folded).reshape(*cells, -1), block_count(layers)
    for number in range(blocks):
        if number == blocks // 2 and f"down{scale + 1}" in layers:
            state = state + predict(layers, state, block, scale + 1)
        state = block(state, layers[f"first{scale}_{number}"], layers[f"second{scale}_{number}"])
    return (
        dense("up", state).reshape(*cells, 2, -1).swapaxes(2, 3).reshape(images, height, width, -1)
    )


def block_count(layers: Mapping[str, Tensor]) -> int:
    return sum(name.startswith("first0_") for name in layers)


def residual_filters(layers: Arrays) -> Floats:
    """The 6x6 filters, flattened, with which the first block looks at what BM3D removed."""
    width = layers["down0"].shape[1]
    cells = layers["down0"][1:].reshape(2, 2, -1, width)[:, :, RESIDUAL]
    windows = layers["first0_0"][1:].reshape(3, 3, width, width)
    return floats(np.einsum("abc,ijco->oiajb", cells, windows).reshape(width, -1))


def shapes(design: Design, blocks: int) -> dict[str, tuple[int, int]]:
    found, inputs, outputs = {}, 2 + 2 * design.planes, 1
    for scale, width in enumerate(design.widths):
        found[f"down{scale}"] = 1 + 4 * inputs, width
        for number in range(blocks):
            for part in ("first", "second"):
                found[f"{part}{scale}_{number}"] = 1 + 9 * width, width
        found[f"up{scale}"] = 1 + width, 4 * outputs
        inputs = outputs = width
    return found


def initial_layers(design: Design, blocks: int, random: np.random.Generator) -> Arrays:
    """Whatever is added to something starts small, and the correction at zero."""
    return {
        name: floats(random.normal(0, _spread(name) / shape[0] ** 0.5, shape))
        for name, shape in shapes(design, blocks).items()
    }


def _spread(name: str) -> float:
    return 1 if name.startswith(("down", "first")) else 0 if name == "up0" else 0.2


def layers_of(model: Arrays, network: str) -> Arrays:
    """A model names its arrays as in `colour_down0`."""
    prefix = f"{network}_"
    return {k.removeprefix(prefix): v for k, v in model.items() if k.startswith(prefix)}
