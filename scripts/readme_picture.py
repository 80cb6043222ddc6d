"""Draws docs/example.png from NASA's public-domain portrait of Eileen Collins."""

import numpy as np
from matplotlib.figure import Figure
from skimage import data

import msdl
from msdl.images.metrics import quality
from msdl.noise.learnt.camera import as_jpeg, photographed
from msdl.report.style import save_figure

CROP = np.s_[40:200, 145:305]


def shot(photons):
    return photographed(np.float32(data.astronaut() / 255), photons, np.random.default_rng(1))[0]


random, grey = np.random.default_rng(0), data.astronaut()[..., 1].astype(float)
cases = {
    "Simulated camera JPEG": (255 * shot(1e12), 255 * as_jpeg(shot(100), 90)),
    "Shot noise": (grey, random.poisson(grey / 8) * 8.0),
}
views = {}
for name, (clean, noisy) in cases.items():
    result = msdl.denoise(noisy)  # the whole image, with no options
    views |= {name: (clean, noisy), f"{name}, denoised": (clean, result)}
figure = Figure((10.5, 2.9))
for axes, (name, (clean, view)) in zip(figure.subplots(1, len(views)), views.items(), strict=True):
    view = view.clip(0, 255)
    axes.imshow(view[CROP] / 255, cmap="gray", vmin=0, vmax=1, interpolation="nearest")
    label = "Denoised" if name.endswith("denoised") else name
    axes.set_title(f"{label}: {quality(clean, view)['psnr']:.1f} dB")
    axes.set_axis_off()
save_figure(figure, ["docs/example.png"])
