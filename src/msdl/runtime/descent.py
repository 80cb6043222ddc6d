"""Gradient descent on a network's weights. It needs PyTorch."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from contextvars import Context
from functools import partial

import numpy as np
import torch

from msdl.runtime.arrays import Arrays, Tensor
from msdl.runtime.progress import steps
from msdl.runtime.threads import for_each, ordered_map, single_threaded_blas

Loss = Callable[[dict[str, Tensor]], Tensor]
_DECAY, _MOMENTUM = 0.1, 0.95
_QUINTIC = 3.4445, -4.7750, 2.0315


def descend(
    start: Arrays,
    next_losses: Callable[[], Sequence[Loss]],
    rounds: int,
    rate: float,
    device: str = "cpu",
) -> Arrays:
    """Lower the sum of each round's losses, with a thread for each and a rate that falls to zero.

    The result has half precision.
    """
    layers = {k: torch.tensor(v, device=device, requires_grad=True) for k, v in start.items()}
    momenta = [torch.zeros_like(layer) for layer in layers.values()]

    def gradients(loss: Loss) -> Sequence[Tensor]:
        found: Sequence[Tensor] = torch.autograd.grad(loss(layers), list(layers.values()))
        return found

    def step(rate: float) -> None:
        by_layer = zip(*ordered_map(gradients, next_losses()), strict=True)
        for layer, parts in zip(layers.values(), by_layer, strict=True):
            layer.grad = sum(parts)
        torch.nn.utils.clip_grad_norm_(layers.values(), 1.0)
        for_each(partial(_muon, rate), zip(layers.values(), momenta, strict=True))

    with _one_thread_an_operation(), single_threaded_blas():
        for number in steps(range(rounds)):
            factor = np.interp(number / rounds, [0, 0.02, 1], [0.02, 1, 0])
            Context().run(step, rate * float(factor))  # an empty context reports no progress
    return {k: v.detach().cpu().numpy().astype(np.float16) for k, v in layers.items()}


@contextmanager
def _one_thread_an_operation() -> Iterator[None]:
    before = torch.get_num_threads()
    torch.set_num_threads(1)
    try:
        yield
    finally:
        torch.set_num_threads(before)


def _muon(rate: float, state: tuple[Tensor, Tensor]) -> None:
    """A step of Muon (Jordan et al. 2024), scaled as by Liu et al. (2025).

    PyTorch's own works in bfloat16, which is far slower on a CPU that lacks it.
    """
    layer, momentum = state
    update = layer.grad.lerp(momentum.lerp_(layer.grad, 1 - _MOMENTUM), _MOMENTUM)
    tall, (a, b, c) = len(update) > update.shape[1], _QUINTIC
    wide = (update.T if tall else update) / update.norm().clamp(min=1e-7)
    for _ in range(5):  # of Newton and Schulz, towards the nearest orthogonal rows
        gram = wide @ wide.T
        wide = wide.addmm(gram.addmm(gram, gram, beta=b, alpha=c), wide, beta=a)
    size = 0.2 * max(layer.shape) ** 0.5
    layer.detach().mul_(1 - rate * _DECAY).sub_(wide.T if tall else wide, alpha=rate * size)
