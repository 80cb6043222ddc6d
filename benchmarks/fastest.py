"""`bm3d` beside the fastest BM3D that we know, at equal quality, on Shen's images at sigma 25."""

import os
from functools import partial

import numpy as np
import vapoursynth

from benchmarks.quality import cases, shens_twelve
from benchmarks.timing import seconds
from msdl.denoisers import pipeline
from msdl.denoisers.recipe import Recipe
from msdl.images.metrics import quality

# Its best sigma for a true 25, and the steps and ranges that none of its quicker ones match.
THEIR_SIGMA, THEIRS = 34, [(3, 19), (3, 12), (4, 12), (4, 10), (4, 9)]
NAMES = "first_step", "second_step", "first_group", "second_group", "radius", "second_radius"
LOOSE = {"first_bound": 5000, "second_bound": 5000, "threshold": 2.8}
OURS = [
    ((3, 3, 16, 32, 19, 19), {}),
    ((5, 5, 16, 16, 15, 11), LOOSE),
    ((6, 7, 16, 16, 11, 7), LOOSE),
]


def _bm3dcpu(noisy, step, reach):
    def fill(n, f):
        frame = f.copy()
        np.asarray(frame[0])[:] = noisy / 255
        return frame

    core, (height, width) = vapoursynth.core, noisy.shape
    core.num_threads = 1
    blank = core.std.BlankClip(format=vapoursynth.GRAYS, width=width, height=height, length=1)
    clip = core.std.ModifyFrame(blank, blank, fill)
    options = {"sigma": THEIR_SIGMA, "block_step": step, "bm_range": reach, "radius": 0}
    basic = core.bm3dcpu.BM3D(clip, **options)
    return 255 * np.asarray(core.bm3dcpu.BM3D(clip, ref=basic, **options).get_frame(0)[0])


def _theirs(settings, noisy):
    work = partial(_bm3dcpu, noisy, *settings)
    return work(), seconds(work)


def _ours(settings, more, noisy):
    """The method alone, as a study runs it."""
    recipe = Recipe.of("bm3d", dict(zip(NAMES, settings, strict=True)) | more)
    work = partial(pipeline.denoise, recipe, noisy, 25, None)
    return work(), seconds(work)


def _measure(denoise, pairs):
    """The mean PSNR, and CPU seconds for each 512x512 pixels."""
    results, times = zip(*(denoise(noisy) for _, noisy in pairs), strict=True)
    scores = [quality(c, r.clip(0, 255))["psnr"] for (c, _), r in zip(pairs, results, strict=True)]
    return np.mean(scores), sum(times) * 512**2 / sum(clean.size for clean, _ in pairs)


def against_bm3dcpu():
    """Each of our rows is held against the peer's best that it still equals or beats."""
    yield "Program", "Settings", "PSNR", "CPU (s)", "Times as fast"
    if not os.environ.get("MSDL_MIRROR"):
        yield "Not run: it needs MSDL_MIRROR", *[""] * 4
        return
    pairs = list(cases(*shens_twelve(), 25))
    peers = [_measure(partial(_theirs, settings), pairs) for settings in THEIRS]
    for settings, (psnr, spent) in zip(THEIRS, peers, strict=True):
        yield "bm3dcpu", "step {}, range {}".format(*settings), f"{psnr:.2f}", spent, ""
    for settings, more in OURS:
        psnr, spent = _measure(partial(_ours, settings, more), pairs)
        _, theirs = max(peer for peer in peers if peer[0] <= psnr)
        label = "steps {} and {}, groups {} and {}, radii {} and {}".format(*settings)
        yield "msdl", label, f"{psnr:.2f}", spent, theirs / spent
