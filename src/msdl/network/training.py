"""Training a network, on a GPU if there is one. It needs PyTorch."""

import os
import sys
from collections.abc import Callable, Iterator
from contextvars import Context
from dataclasses import dataclass
from functools import partial
from typing import Any

import numpy as np
import torch

from msdl.network.convolution import ADD, RECTIFY, convolve
from msdl.network.gradients import block_gradients
from msdl.network.unet import MULTIPLE, features, predict
from msdl.runtime.arrays import Arrays, Floats, Tensor, floats
from msdl.runtime.descent import Loss, descend
from msdl.runtime.threads import spans, thread_count

# Sigma, and a stack in units of it: the clean tile, the noisy one, and the estimates to be seen.
Lesson = Callable[[np.random.Generator], tuple[float, Floats]]

_REUSE = 16  # times that a tile is seen, since BM3D takes longer than a GPU's step
_POOL = 32  # batches
_EASIEST = 0.02  # added to a tile's squared error in sigmas, so that flat ones do not rule the loss
_SHARD = 3  # tiles that one thread of a CPU takes at a time


@dataclass(frozen=True)
class _Tiles:
    """Each depends on its number alone, whichever process draws it."""

    lesson: Lesson
    seed: int

    def __getitem__(self, number: int) -> tuple[np.float32, Floats]:
        # An empty context keeps BM3D from reporting progress.
        sigma, stack = Context().run(self.lesson, np.random.default_rng([self.seed, number]))
        return np.float32(sigma), stack


def _one_thread(_: int) -> None:
    os.environ["OMP_NUM_THREADS"] = "1"


def _batches(tiles: _Tiles, size: int, rounds: int, device: str) -> Iterator[tuple[Tensor, ...]]:
    """Drawn from a pool, in which fresh tiles replace the oldest."""
    fresh, on_gpu = -(-size // _REUSE), device == "cuda"
    workers = thread_count() - 1 if on_gpu and sys.platform == "linux" else 0
    loader = torch.utils.data.DataLoader(
        tiles,
        fresh,
        sampler=range(rounds * fresh),
        num_workers=workers,
        multiprocessing_context="fork" if workers else None,  # the others rerun the user's script
        worker_init_fn=_one_thread,
        pin_memory=on_gpu,
    )
    capacity = _POOL * _REUSE * fresh
    pools: list[Tensor] = []
    random = torch.Generator(device).manual_seed(tiles.seed)
    for number, parts in enumerate(loader):
        pools = pools or [torch.empty(capacity, *part.shape[1:], device=device) for part in parts]
        for pool, part in zip(pools, parts, strict=True):
            pool.narrow(0, number * fresh % capacity, fresh).copy_(part, non_blocking=True)
        filled = min((number + 1) * fresh, capacity)
        chosen = torch.randint(filled, (size,), generator=random, device=device)
        sigmas, stacks = (pool[chosen] for pool in pools)
        stacks = (stacks.mT if number & 4 else stacks).rot90(number % 4, (2, 3)).contiguous()
        # As at the edges of an image whose sides are no multiple.
        side = stacks.shape[-1]
        ends = side - torch.randint(MULTIPLE, (2, size, 1), generator=random, device=device)
        down, across = torch.arange(side, device=device) < ends
        yield sigmas[:, None, None], stacks, down[:, :, None] & across[:, None]


def _convolve(values: Tensor, layer: Tensor) -> Tensor:
    kernel = layer[1:].view(3, 3, -1, layer.shape[1]).permute(3, 2, 0, 1)
    planes = torch.nn.functional.conv2d(values.permute(0, 3, 1, 2), kernel, layer[0], padding=1)
    return planes.permute(0, 2, 3, 1)


def gpu_block(values: Tensor, first: Tensor, second: Tensor) -> Tensor:
    return values + _convolve(_convolve(values, first).relu(), second)


class CpuBlock(torch.autograd.Function):  # type: ignore[misc]
    """On the kernels that run the network, which need a quarter of PyTorch's products."""

    @staticmethod
    def forward(context: Any, values: Tensor, first: Tensor, second: Tensor) -> Tensor:
        hidden, out = torch.empty_like(values), values.clone()
        context.arrays = [part.detach().numpy() for part in (values, hidden, first, second)]
        seen, inner, *layers = context.arrays
        convolve(seen, layers[0], inner, RECTIFY)
        convolve(inner, layers[1], out.numpy(), ADD)
        return out

    @staticmethod
    def backward(context: Any, slope: Tensor) -> tuple[Tensor, ...]:
        slope = slope.clone(memory_format=torch.contiguous_format)
        layers = block_gradients(slope.numpy(), *vars(context).pop("arrays"))
        return slope, *map(torch.from_numpy, layers)


def _loss(
    batch: int, sigmas: Tensor, stacks: Tensor, inside: Tensor, layers: dict[str, Tensor]
) -> Tensor:
    """Each tile's squared error over BM3D's, so a loss on easy graphics counts as on any other."""
    clean, noisy, *estimates = stacks.unbind(1)
    seen = features(torch, noisy - estimates[0], estimates, sigmas) * inside[..., None]
    kind, block = (torch.bfloat16, gpu_block) if seen.is_cuda else (torch.float32, CpuBlock.apply)
    change = predict({k: v.to(kind) for k, v in layers.items()}, seen.to(kind), block)[..., 0]
    before, after = (
        ((estimates[0] - clean + added) * inside).square().mean((1, 2)) for added in (0, change)
    )
    return (after / (before + _EASIEST)).sum() / batch


def train(start: Arrays, lesson: Lesson, rounds: int, batch: int, rate: float, seed: int) -> Arrays:
    start = {name: floats(layer) for name, layer in start.items()}
    device = "cuda" if torch.cuda.is_available() else "cpu"
    loss = torch.compile(_loss, dynamic=False) if device == "cuda" else _loss
    shards = spans(batch, batch if device == "cuda" else _SHARD)
    batches = _batches(_Tiles(lesson, seed), batch, rounds, device)

    def next_losses() -> list[Loss]:
        parts = next(batches)
        return [partial(loss, batch, *(part[shard] for part in parts)) for shard in shards]

    return descend(start, next_losses, rounds, rate, device)
