"""Draws docs/example.png from NASA's public-domain portrait of Eileen Collins."""

import numpy as np
from matplotlib.figure import Figure
from skimage import data

import msdl
from msdl.denoisers.registry import METHODS
from msdl.images.colour import grey
from msdl.images.metrics import quality
from msdl.report.style import save_figure, show

clean = grey(data.astronaut())[10:266, 100:356]
noisy = np.random.default_rng(0).normal(clean, 30)
views = {"Noisy, sigma 30": noisy}
for method in ("remd", "hierarchical", "bm3d", "hybrid"):
    views[METHODS[method].title] = msdl.denoise(noisy, 30, method, data_range=255).clip(0, 255)
figure = Figure((10.5, 2.35))
for axes, (name, view) in zip(figure.subplots(1, len(views)), views.items(), strict=True):
    show(axes, view, f"{name}: {quality(clean, view)['psnr']:.2f} dB")
save_figure(figure, ["docs/example.png"])
