"""Gradient descent on a network's weights. It needs PyTorch."""

from collections.abc import Callable

import numpy as np
import torch

from msdl.runtime.arrays import Arrays, Tensor
from msdl.runtime.progress import steps

_DECAY = 0.1


def descend(
    start: Arrays,
    next_loss: Callable[[dict[str, Tensor]], Tensor],
    rounds: int,
    rate: float,
    device: str = "cpu",
) -> Arrays:
    """Muon (Jordan et al. 2024) with a rate that falls to zero. The result has half precision."""
    layers = {k: torch.tensor(v, device=device, requires_grad=True) for k, v in start.items()}
    optimiser = torch.optim.Muon(
        layers.values(), weight_decay=_DECAY, adjust_lr_fn="match_rms_adamw"
    )
    for number in steps(range(rounds)):
        factor = np.interp(number / rounds, [0, 0.02, 1], [0.02, 1, 0])
        optimiser.param_groups[0]["lr"] = rate * float(factor)
        optimiser.zero_grad()
        next_loss(layers).backward()
        torch.nn.utils.clip_grad_norm_(layers.values(), 1.0)
        optimiser.step()
    return {k: v.detach().cpu().numpy().astype(np.float16) for k, v in layers.items()}
