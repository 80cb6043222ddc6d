"""Inputs that nothing was tuned on, and clocks."""

import os
import subprocess
import sys
import time
from functools import cache
from pathlib import Path
from typing import NamedTuple

import numpy as np
from skimage import color, data

from benchmarks.oracles import package_bm3d

BIN = Path(sys.executable).parent


def noisy_photo(side, sigma):
    """Mirrored copies of one photograph, so that every size has the same mix of content."""
    photo = 255 * color.rgb2gray(data.astronaut())
    if side < 512:
        photo = photo.reshape(side, 512 // side, side, -1).mean(axis=(1, 3))
    photo = np.pad(photo, (0, side - len(photo)), "symmetric")
    return np.random.default_rng(0).normal(photo, sigma).astype(np.float32)


def seconds(work, repeats=3, clock=time.process_time):
    def once():
        started = clock()
        work()
        return clock() - started

    return min(once() for _ in range(repeats))


@cache
def yardstick(side=512, sigma=25):
    """Y: the CPU time of the `bm3d` package."""
    noisy = noisy_photo(side, sigma)
    return seconds(lambda: package_bm3d(noisy, sigma), 1)


class Usage(NamedTuple):
    seconds: float
    megabytes: int
    output: str


def usage(*command, folder=None):
    """Run a command; return its CPU time, and the peak memory of its largest process."""
    # Through a small parent: a child's peak memory starts at its parent's.
    measure = (
        "import resource, subprocess, sys; subprocess.run(sys.argv[1:], check=True);"
        "used = resource.getrusage(resource.RUSAGE_CHILDREN);"
        "print(used.ru_utime + used.ru_stime, used.ru_maxrss)"
    )
    environment = os.environ | {"PATH": f"{BIN}{os.pathsep}{os.environ['PATH']}"}
    arguments = [sys.executable, "-c", measure, *map(str, command)]
    done = subprocess.run(arguments, cwd=folder, env=environment, capture_output=True, text=True)
    if done.returncode:
        raise RuntimeError(done.stderr)
    output, cpu, peak = f". {done.stdout}".rsplit(maxsplit=2)
    unit = 1e6 if sys.platform == "darwin" else 1e3
    return Usage(float(cpu), round(int(peak) / unit), output[2:])
