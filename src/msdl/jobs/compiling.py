"""Compiling a method's kernels once, before its many jobs start side by side."""

import numpy as np

from msdl.api import denoise
from msdl.runtime.atomic import write_text


def compile_kernels(outputs: list[str], method: str) -> None:
    denoise(np.random.default_rng(0).uniform(0, 255, (32, 32)), 20, method)
    write_text(outputs[0], "")
