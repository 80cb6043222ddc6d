"""`hybrid` against `bm3d` on drawn images, made with other tools and fonts than it learnt from."""

import numpy as np
from matplotlib.backends.backend_agg import FigureCanvasAgg
from matplotlib.figure import Figure
from skimage import data

import msdl

_WORDS = "Sparse codes explain a patch with few atoms; noise has no such code (Eq. 14, p. 207). "


def _rendered(draw, side):
    figure = Figure((side / 100, side / 100), dpi=100)
    draw(figure)
    canvas = FigureCanvasAgg(figure)
    canvas.draw()
    return np.asarray(canvas.buffer_rgba())[..., :3]


def _text(family, points):
    lines = "\n".join((3 * _WORDS)[7 * n % len(_WORDS) :] for n in range(40))
    return lambda figure: figure.text(0, 1, lines, family=family, size=points, va="top")


def _curves(figure):
    axes, x = figure.subplots(), np.linspace(0, 9, 40)
    for n, style in enumerate(("-", "o--", ":")):
        axes.plot(x, np.sin(x + n) * x, style, markersize=3)
    axes.grid()


def _bars(figure):
    figure.subplots().bar(range(5), [3, 5, 2, 7, 4], color=["C0", "C1"], hatch="//")


def drawn_images(side):
    """By name, on the 0-255 scale. Those with three axes are in colour."""
    rows, columns = np.indices((side, side))
    images = {
        "text, serif": _rendered(_text("serif", 8), side)[..., 0],
        "text, fixed width": _rendered(_text("monospace", 11), side)[..., 0],
        "text, large": 255 - _rendered(_text("sans-serif", 24), side)[..., 0],
        "chart, grey": _rendered(_curves, side).mean(axis=2),
        "chart, curves": _rendered(_curves, side),
        "chart, bars": _rendered(_bars, side),
        "pattern, scikit-image's board": data.checkerboard()[:side, :side],
        "pattern, grid": 230 - 200 * ((rows % 10 == 0) | (columns % 10 == 0)),
        "pattern, sine": 128 + 100 * np.sin((rows + 2 * columns) / 3.1),
        "pattern, rings": 128 + 100 * np.cos((rows**2 + columns**2) / side / 1.5),
        "pattern, bricks": 60 + 140 * ((rows % 12 > 1) & ((columns + rows // 12 * 12) % 24 > 1)),
        "pattern, red and blue": np.array([[220, 30, 40], [20, 60, 200]])[
            (rows // 6 + columns // 6) % 2
        ],
        "flat, grey": np.full((side, side), 128),
        "flat, ramp": 20 + 215 * columns / side,
        "flat, colours": np.dstack([255 * (columns * n // side % 2) for n in (2, 4, 8)]),
        "flat, phantom": 255 * data.shepp_logan_phantom()[::2, ::2][:side, :side],
    }
    for cell in (1, 4, 8, 16):
        images[f"pattern, checks of {cell}"] = 255 * ((rows // cell + columns // cell) % 2)
    for cell in (2, 5):
        images[f"pattern, stripes of {cell}"] = 64 + 128 * (columns // cell % 2)
    return {name: image.astype(np.float32) for name, image in images.items()}


def lead(clean, sigma, **chosen):
    """`hybrid`'s PSNR less `bm3d`'s."""
    noisy = np.random.default_rng(sigma).normal(clean, sigma)
    ours, theirs = (
        np.mean((msdl.denoise(noisy, sigma, data_range=255, **given).clip(0, 255) - clean) ** 2)
        for given in (chosen, {"method": "bm3d"})
    )
    return 10 * np.log10(theirs / ours)


def against_bm3d():
    sigmas, kinds = (1, 3, 10, 25, 50, 100), {}
    for name, clean in drawn_images(256).items():
        kinds.setdefault(name.split(",")[0], []).extend(lead(clean, sigma) for sigma in sigmas)
    yield "Drawn images", "Cases", "Least lead (dB)", "Median"
    for kind, leads in kinds.items():
        yield kind, len(leads), f"{min(leads):.1f}", f"{np.median(leads):.1f}"
