"""Training the network. It needs PyTorch."""

from collections import defaultdict
from collections.abc import Iterable, Iterator
from functools import partial

import numpy as np
import torch

from msdl.noise.learnt.examples import Example
from msdl.noise.learnt.network import initial_model, predict
from msdl.runtime.arrays import Arrays, Tensor
from msdl.runtime.descent import descend

_BATCH = 64
_RATE = 4e-3


def _batches(examples: Iterable[Example], random: np.random.Generator) -> Iterator[list[Tensor]]:
    """Without end. The examples of a batch have as many tiles as each other."""
    groups = defaultdict(list)
    for example in examples:
        groups[len(example.features)].append(example)
    alike = list(groups.values())
    sizes = np.array([len(group) for group in alike])
    while True:
        group = alike[random.choice(len(alike), p=sizes / sizes.sum())]
        chosen = [group[index] for index in random.integers(len(group), size=_BATCH)]
        yield [torch.from_numpy(np.array(part)) for part in zip(*chosen, strict=True)]


def _loss(features: Tensor, log_sigmas: Tensor, kinds: Tensor, model: dict[str, Tensor]) -> Tensor:
    logits, logs = predict(model, features.float())
    error = ((logs - log_sigmas.nan_to_num()) * log_sigmas.isfinite()).abs().mean()
    return 3 * error + torch.nn.functional.cross_entropy(logits, kinds, label_smoothing=0.01)


def train(examples: list[Example], steps: int, random: np.random.Generator) -> Arrays:
    start = initial_model(examples[0].features.shape[1], random)
    batches = _batches(examples, random)
    return descend(start, lambda: [partial(_loss, *next(batches)) for _ in range(2)], steps, _RATE)
