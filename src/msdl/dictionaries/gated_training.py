"""End-to-end training of the gated dictionary. The one module that needs PyTorch."""

from collections.abc import Sequence
from functools import cache
from typing import Any

import numpy as np
import torch

from msdl.dictionaries.gated import Scale, Tensor, correction, noise_level, steps_of
from msdl.patches.aggregation import add_patches
from msdl.patches.extraction import extract
from msdl.runtime.arrays import Arrays, Floats, Ints
from msdl.runtime.progress import steps

CROP = 56
_BATCH = 6
_RATE = 1.5e-3


@cache
def _places(scale: Scale) -> tuple[Ints, Ints]:
    """The patches of a batch of crops, stacked into one tall image."""
    starts = np.arange(0, CROP - scale.size + 1, scale.stride)
    tops, rows, columns = np.meshgrid(CROP * np.arange(_BATCH), starts, starts, indexing="ij")
    return (tops + rows).ravel(), columns.ravel()


def _cut(crops: Tensor, scale: Scale) -> Tensor:
    patches = extract(crops.contiguous().numpy().reshape(-1, CROP), *_places(scale), scale.size)
    return torch.from_numpy(patches).view(_BATCH, -1, scale.size**2)


def _paste(patches: Tensor, scale: Scale) -> Tensor:
    crops = np.zeros((_BATCH * CROP, CROP), np.float32)
    add_patches(crops, patches.contiguous().numpy().reshape(-1, scale.size**2), *_places(scale))
    return torch.from_numpy(crops).view(_BATCH, CROP, CROP)


class _Linear(torch.autograd.Function):  # type: ignore[misc]
    """A linear map with a known adjoint; our patch kernels are much faster than `unfold`."""

    @staticmethod
    def forward(context: Any, values: Tensor, scale: Scale, apply: Any, adjoint: Any) -> Tensor:
        context.adjoint = lambda gradient: adjoint(gradient, scale)
        return apply(values.detach(), scale)

    @staticmethod
    def backward(context: Any, gradient: Tensor) -> tuple[Tensor, None, None, None]:
        return context.adjoint(gradient), None, None, None


@cache
def _coverage(scale: Scale) -> Tensor:
    return _paste(_cut(torch.ones(_BATCH, CROP, CROP), scale), scale)


def _refine(model: dict[str, Tensor], noisy: Tensor, estimate: Tensor, level: Tensor) -> Tensor:
    for scale, step in steps_of(model):
        own, missed = (_Linear.apply(v, scale, _cut, _paste) for v in (estimate, noisy - estimate))
        centred = own - own.mean(dim=-1, keepdim=True)
        change = correction(step, centred, missed, level)
        estimate = estimate + _Linear.apply(change, scale, _paste, _cut) / _coverage(scale)
    return estimate


def train(
    start: Arrays,
    examples: Sequence[tuple[float, Floats]],
    rounds: int,
    random: np.random.Generator,
) -> Arrays:
    """An example is a sigma, and a stack of a clean image, its noisy copy and a first estimate."""
    model = {name: torch.tensor(weights, requires_grad=True) for name, weights in start.items()}
    optimiser = torch.optim.Adam(model.values(), betas=(0.9, 0.99), fused=True)
    for progress in steps(np.arange(rounds) / rounds):
        optimiser.param_groups[0]["lr"] = _RATE * np.interp(
            progress, [0, 0.02, 0.3, 1], [0.02, 1, 1, 0]
        )
        sigmas, crops = np.empty((_BATCH, 1, 1), np.float32), []
        for n, pick in enumerate(random.integers(len(examples), size=_BATCH)):
            sigmas[n], stack = examples[pick]
            top, left = random.integers(np.subtract(stack.shape[1:], CROP - 1))
            crop = np.rot90(
                stack[:, top : top + CROP, left : left + CROP], int(random.integers(4)), (1, 2)
            )
            crops.append(crop / sigmas[n])
        clean, noisy, first = torch.from_numpy(np.stack(crops, axis=1))
        error = _refine(model, noisy, first, torch.from_numpy(noise_level(sigmas))) - clean
        # Errors grow about as sigma^1.2, so this weight makes every noise level count alike.
        loss = (error[:, 3:-3, 3:-3] ** 2 * torch.from_numpy(sigmas**0.8)).mean()
        optimiser.zero_grad()
        loss.backward()
        torch.nn.utils.clip_grad_norm_(model.values(), 1.0)
        optimiser.step()
    return {name: weights.detach().numpy() for name, weights in model.items()}
