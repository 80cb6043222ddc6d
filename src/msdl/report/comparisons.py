"""Figures that set images or methods side by side."""

from typing import Any

import numpy as np
import pandas as pd
from matplotlib.figure import Figure

from msdl.denoisers.registry import METHODS
from msdl.images.metrics import quality
from msdl.report.style import BLUE, ORANGE, RED, new_figure, plain_log_axis, show
from msdl.runtime.arrays import Array, Arrays


def busiest_square(image: Array, side: int) -> tuple[slice, slice]:
    """The square with the most edges, on a coarse grid."""
    edges = np.abs(np.diff(image, axis=0))[:, 1:] + np.abs(np.diff(image, axis=1))[1:]
    starts = (range(0, max(length - side, 0) + 1, max(side // 4, 1)) for length in image.shape)
    tops, lefts = starts
    squares = [(slice(top, top + side), slice(left, left + side)) for top in tops for left in lefts]
    return max(squares, key=lambda square: edges[square].sum())


def labelled_views(panels: dict[str, Any]) -> dict[str, Array]:
    """The clean, noisy and denoised images, by a label that gives their PSNR."""
    clean = panels["clean"]["image"]
    views = {f"Noisy, sigma {panels['sigma']:g}": panels["noisy"]["image"]}
    views |= {
        METHODS[name].title: entry["image"].clip(0, 255)
        for name, entry in panels["results"].items()
    }
    scored = {
        f"{label}: {quality(clean, view)['psnr']:.2f} dB": view for label, view in views.items()
    }
    return {f"Original ({panels['name']})": clean} | scored


def side_by_side(title: str, rows: list[dict[str, Any]]) -> Figure:
    columns = (len(rows[0]["results"]) + 3) // 2
    caption = "Each inset enlarges the outlined square, which is the original's most detailed."
    figure = new_figure(title, caption, (3 * columns, 6.3 * len(rows) + 0.7))
    grid = figure.subplots(2 * len(rows), columns).reshape(len(rows), -1)
    for places, panels in zip(grid, rows, strict=True):
        clean = panels["clean"]["image"]
        lines, across = busiest_square(clean, min(clean.shape) // 6)
        corner = [0.55 * (across.start < clean.shape[1] / 2), 0.55 * (lines.start > len(clean) / 2)]
        for axes, (label, view) in zip(places, labelled_views(panels).items(), strict=True):
            show(axes, view, label)
            limits = {
                "xlim": (across.start - 0.5, across.stop - 0.5),
                "ylim": (lines.stop - 0.5, lines.start - 0.5),
            }
            inset = axes.inset_axes([*corner, 0.45, 0.45], xticks=[], yticks=[], **limits)
            inset.imshow(view, vmin=0, vmax=255, interpolation="nearest")
            inset.set(**limits)
            inset.spines[:].set(visible=True, color=ORANGE, linewidth=1.5)
            axes.indicate_inset(
                (across.start, lines.start, *[lines.stop - lines.start] * 2),
                edgecolor=ORANGE,
                alpha=1,
            )
    return figure


def training_images(images: list[Arrays], names: list[str]) -> Figure:
    caption = "The paper does not name its five training images; these stand in for them."
    figure = new_figure(
        "Chen et al., Figure 6: the training images", caption, (max(2.4 * len(names), 7), 3.4)
    )
    for axes, entry, name in zip(
        figure.subplots(1, len(names), squeeze=False)[0], images, names, strict=True
    ):
        show(axes, entry["image"], name)
    return figure


def quality_against_time(cells: list[dict[str, Any]], sigma: float) -> Figure:
    records = [(cell["method"], cell["score"]) for cell in cells]
    rows = [(method, s["psnr"], sum(s["seconds"].values()), s["pixels"]) for method, s in records]
    means = (
        pd.DataFrame(rows, columns=["method", "psnr", "seconds", "pixels"]).groupby("method").mean()
    )
    caption = (
        f"Means over the images of Shen's Table 1 at sigma {sigma:g}. Times include adaptation, "
        "and are this run's."
    )
    figure = new_figure("Beyond the papers: quality against time", caption, (7.5, 5))
    axes = figure.subplots()
    for method, row in means.iterrows():
        point = (row["seconds"] / row["pixels"] * 512**2, row["psnr"])
        axes.scatter(
            *point,
            color=RED if method == "hybrid" else BLUE,
            marker="D" if method == "hybrid" else "o",
        )
        axes.annotate(METHODS[str(method)].title, point, xytext=(6, 3), textcoords="offset points")
    axes.set(xlabel="CPU seconds for 512x512 pixels", ylabel="PSNR (dB)")
    axes.margins(0.15)
    plain_log_axis(axes)
    return figure
