"""python bm3dcpu.py NOISY.npy DENOISED.npy SIGMA STEP RANGE: denoise, and print the CPU time.

This runs under the peer's own Python, which has NumPy and VapourSynth but not msdl.
"""

import sys
import time

import numpy as np
import vapoursynth


def denoise(noisy, sigma, step, reach):
    def fill(n, f):
        frame = f.copy()
        np.asarray(frame[0])[:] = noisy / 255
        return frame

    core, (height, width) = vapoursynth.core, noisy.shape
    core.num_threads = 1
    blank = core.std.BlankClip(format=vapoursynth.GRAYS, width=width, height=height, length=1)
    clip = core.std.ModifyFrame(blank, blank, fill)
    options = {"sigma": sigma, "block_step": step, "bm_range": reach, "radius": 0}
    basic = core.bm3dcpu.BM3D(clip, **options)
    return 255 * np.asarray(core.bm3dcpu.BM3D(clip, ref=basic, **options).get_frame(0)[0])


source, target, *settings = sys.argv[1:]
image, times = np.load(source), []
for _ in range(3):
    started = time.process_time()
    result = denoise(image, *map(int, settings))
    times.append(time.process_time() - started)
np.save(target, result)
print(min(times))
