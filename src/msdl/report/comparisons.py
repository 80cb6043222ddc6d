"""Figures that set images or methods side by side."""

from collections.abc import Iterator
from typing import Any

import numpy as np
import pandas as pd
from matplotlib.figure import Figure

from msdl.denoisers.registry import METHODS
from msdl.images.crops import busiest_square
from msdl.images.metrics import quality
from msdl.report.style import BLUE, ORANGE, RED, label_point, new_figure, plain_log_axis, show
from msdl.runtime.arrays import Array


def panels_of(entries: list[dict[str, Any]]) -> list[dict[str, Any]]:
    """Sort the clean, noisy and denoised images of one noise draw by image."""
    rows: dict[str, dict[str, Any]] = {}
    for entry in entries:
        row = rows.setdefault(entry["name"], {"name": entry["name"], "results": {}})
        if "method" in entry:
            row["results"][entry["method"]] = entry
        else:
            row |= {"noisy": entry, "sigma": entry["sigma"]} if entry["sigma"] else {"clean": entry}
    return list(rows.values())


def labelled_views(panels: dict[str, Any]) -> Iterator[tuple[str, str, Array]]:
    """The clean, noisy and denoised images, each with a name, and a label that gives its PSNR."""
    clean = panels["clean"]["image"]
    yield "Original", f"Original ({panels['name']})", clean
    views = {"Noisy": panels["noisy"]["image"]}
    views |= {METHODS[k].title: v["image"].clip(0, 255) for k, v in panels["results"].items()}
    for name, view in views.items():
        level = f", sigma {panels['sigma']:g}" * (name == "Noisy")
        yield name, f"{name}{level}: {quality(clean, view)['psnr']:.2f} dB", view


def side_by_side(title: str, images: list[dict[str, Any]], remark: str = "") -> Figure:
    rows = panels_of(images)
    columns = (len(rows[0]["results"]) + 3) // 2
    caption = f"Each inset enlarges the outlined square, the original's most detailed. {remark}"
    figure = new_figure(title, caption, (3 * columns, 6.3 * len(rows) + 0.7))
    grid = figure.subplots(2 * len(rows), columns).reshape(len(rows), -1)
    for places, panels in zip(grid, rows, strict=True):
        clean = panels["clean"]["image"]
        lines, across = busiest_square(clean, min(clean.shape) // 6)
        corner = [0.55 * (across.start < clean.shape[1] / 2), 0.55 * (lines.start > len(clean) / 2)]
        for axes, (_, label, view) in zip(places, labelled_views(panels), strict=True):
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


def training_images(images: list[dict[str, Any]]) -> Figure:
    caption = "The paper does not name its five training images; these stand in for them."
    figure = new_figure(
        "Chen et al., Figure 6: the training images", caption, (max(2.4 * len(images), 7), 3.4)
    )
    for axes, entry in zip(figure.subplots(1, len(images), squeeze=False)[0], images, strict=True):
        show(axes, entry["image"], entry["name"])
    return figure


def quality_against_time(cells: pd.DataFrame, sigma: float) -> Figure:
    means = cells.groupby("method")[["psnr", "seconds", "pixels"]].mean()
    caption = (
        f"Means over the images of Shen's Table 1 at sigma {sigma:g}. Times include adaptation, "
        "and are this run's."
    )
    figure = new_figure("Beyond the papers: quality against time", caption, (7.5, 5))
    axes = figure.subplots()
    points = np.c_[means["seconds"] / means["pixels"] * 512**2, means["psnr"]]
    for method, point in zip(means.index, map(tuple, points), strict=True):
        axes.scatter(
            *point,
            color=RED if method == "hybrid" else BLUE,
            marker="D" if method == "hybrid" else "o",
        )
        label_point(axes, METHODS[str(method)].title, point, points)
    axes.set(xlabel="CPU seconds for 512x512 pixels", ylabel="PSNR (dB)")
    axes.margins(0.15)
    plain_log_axis(axes)
    return figure
