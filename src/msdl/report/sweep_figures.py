"""A sweep's plots."""

from typing import Any

import pandas as pd
from matplotlib.figure import Figure

from msdl.report.style import new_figure, plain_log_axis


def _grid(title: str, caption: str, count: int) -> tuple[Figure, list[Any]]:
    columns = min(count, 3)
    rows = -(-count // columns)
    figure = new_figure(title, caption, (max(4 * columns, 6.5), 3.3 * rows + 0.9))
    return figure, [figure.add_subplot(rows, columns, n + 1) for n in range(count)]


def against_settings(summary: pd.DataFrame, best: pd.DataFrame, swept: list[str]) -> Figure:
    """One panel for sigma, and one for each setting of each method that took several values."""
    varied = [
        (method, name, rows)
        for method, rows in summary.groupby("method", sort=False)
        for name in swept
        if rows[name].nunique() > 1
    ]
    caption = (
        "A setting's curve is the mean over the method's other settings, minus the curve's own "
        "best point."
    )
    figure, (first, *others) = _grid("Quality against each setting", caption, len(varied) + 1)
    for method, rows in best.groupby("method", sort=False):
        first.plot(rows["sigma"], rows["psnr"], label=f" {method}")
    first.set(title="Each method at its best", xlabel="sigma", ylabel="PSNR (dB)")
    for axes, (method, name, rows) in zip(others, varied, strict=True):
        numeric = pd.to_numeric(rows[name], errors="coerce")
        values = (
            rows[name].astype(str)
            if numeric.isna().any() or isinstance(rows[name].iloc[0], bool)
            else numeric
        )
        for sigma, part in rows.groupby("sigma"):
            means = part["psnr"].groupby(values).mean()
            axes.plot(means - means.max(), label=f"sigma {sigma:g}")
        axes.set(title=method, xlabel=name, ylabel="PSNR from the best (dB)")
    for axes in (first, *others):
        if axes.lines:
            axes.legend()
    return figure


def against_time(summary: pd.DataFrame) -> Figure:
    caption = (
        "One point for each variant. Times include adaptation to the image, but not shared "
        "pretraining."
    )
    figure, panels = _grid("Quality against time", caption, summary["sigma"].nunique())
    for axes, (sigma, rows) in zip(panels, summary.groupby("sigma"), strict=True):
        for method, part in rows.groupby("method", sort=False):
            axes.plot(
                part["seconds"].fillna(1).clip(lower=1e-4),
                part["psnr"],
                linestyle="",
                markersize=6,
                label=f" {method}",
            )
        axes.set(title=f"sigma {sigma:g}", xlabel="CPU seconds a cell", ylabel="PSNR (dB)")
        if rows["n"].any():
            plain_log_axis(axes)
        axes.legend()
    return figure
