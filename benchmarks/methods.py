"""Whole methods, through the library, the command and the workflow."""

import os
import sys
import tempfile
import time
from functools import partial
from pathlib import Path

import numpy as np

import msdl
from benchmarks.timing import noisy_photo, seconds, usage, yardstick
from msdl.denoisers.registry import METHODS

SIDES = [int(side) for side in os.environ.get("SIDES", "512").split()]
SIGMAS = [int(sigma) for sigma in os.environ.get("SIGMAS", "25").split()]


def _library(method, side, sigma, clock=time.process_time):
    msdl.denoise(noisy_photo(32, sigma), sigma, method)  # loads the kernels
    work = partial(msdl.denoise, noisy_photo(side, sigma), sigma, method, data_range=255)
    first = seconds(work, 1, clock)
    return min(first, seconds(work, 2, clock)) if first < 1 else first


def by_size():
    cases = [(512, 25), (512, 5), (512, 75), (128, 25)]
    yield "Method", *(f"{side}, sigma {sigma}" for side, sigma in cases), "1600 / 512"
    yield "Y, in seconds", *(yardstick(*case) for case in cases), ""
    for method in METHODS:
        times = [_library(method, *case) for case in cases]
        ratios = (own / yardstick(*case) for own, case in zip(times, cases, strict=True))
        yield method, *ratios, _library(method, 1600, 25) / times[0]


def on_two_threads():
    """The best of three wall times each, taken in turns, since a shared machine's pace drifts."""
    yield "Method", "Speed-up"
    for method in METHODS:
        times = {"1": [], "2": []}
        for threads in "212121":  # the other sections expect to be left with one
            os.environ["OMP_NUM_THREADS"] = threads
            times[threads].append(_library(method, 512, 25, time.perf_counter))
        yield method, min(times["1"]) / min(times["2"])


def by_interface():
    """CPU seconds with start-up. SIDES and SIGMAS in the environment choose other cases."""
    yield "Method", "Side", "Sigma", "Command (s)", "Command (MB)", "Workflow (s)"
    with tempfile.TemporaryDirectory() as folder:
        run = partial(usage, folder=folder)
        run("msdl", "init", ".")
        for side in SIDES:
            np.save(Path(folder, "clean.npy"), noisy_photo(side, 0).round().astype(np.uint8))
            for sigma in SIGMAS:
                np.save(Path(folder, "noisy.npy"), noisy_photo(side, sigma))
                for method in METHODS:
                    grid = f"{{images: clean.npy, sigmas: {sigma}, methods: {method}}}"
                    Path(folder, f"{method}.yaml").write_text(grid)
                    workflow = run("snakemake", "--cores", 1, "--configfile", f"{method}.yaml")
                    options = ("-o", "out.npy", "--force", "-m", method, "-s", sigma)
                    command = run("msdl", "denoise", "noisy.npy", *options)
                    yield method, side, sigma, command.seconds, command.megabytes, workflow.seconds


def large_inputs():
    yield "Work", "CPU (s)", "Y at 512x512", "Peak (MB)"
    timed = (
        "import msdl, numpy, time; image = numpy.load('noisy.npy');"
        "msdl.decompose(image[:40, :40]);"
        "start = time.process_time(); msdl.decompose(image, 25); print(time.process_time() - start)"
    )
    with tempfile.TemporaryDirectory() as folder:
        run = partial(usage, folder=folder)
        for side in (512, 1600):
            np.save(Path(folder, "noisy.npy"), noisy_photo(side, 25))
            _, peak, spent = run(sys.executable, "-c", timed)
            yield f"decompose, {side}x{side}", float(spent), float(spent) / yardstick(), peak
        np.save(Path(folder, "noisy.npy"), noisy_photo(4900, 25).clip(0, 255).astype(np.uint8))
        for name, command in (
            ("msdl --help", ["--help"]),
            ("msdl denoise, 24 megapixels", ["denoise", "noisy.npy", "-o", "out.png"]),
        ):
            spent, peak, _ = run("msdl", *command)
            yield name, spent, spent / yardstick(), peak
