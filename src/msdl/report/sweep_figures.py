"""A sweep's plots, and its crops side by side."""

import textwrap
from typing import Any

import pandas as pd
from matplotlib.figure import Figure

from msdl.audit.grid import LEVEL
from msdl.report.style import label_point, new_figure, plain_log_axis
from msdl.report.sweep_results import SweepResults, level_name, metric_title

_LABELLED = 12  # points in a panel; of more, only each method's best gets a label


def _grid(title: str, caption: str, count: int) -> tuple[Figure, list[Any]]:
    columns = 2 if count == 4 else min(count, 3)
    rows = -(-count // columns)
    figure = new_figure(title, caption, (max(4.4 * columns, 6.5), 3.4 * rows + 0.9))
    return figure, [figure.add_subplot(rows, columns, n + 1) for n in range(count)]


def _legend(axes: Any) -> None:
    if axes.lines:
        axes.legend(frameon=True, fontsize=8)


def _setting(axes: Any, rows: pd.DataFrame, name: str, metric: str, falling: bool) -> None:
    numeric = pd.to_numeric(rows[name], errors="coerce")
    worded = numeric.isna().any() or isinstance(rows[name].iloc[0], bool)
    for level, part in rows.groupby(LEVEL):
        means = part[metric].groupby(rows[name].astype(str) if worded else numeric).mean()
        axes.plot(means - (means.min() if falling else means.max()), label=level_name(*level))
    axes.set(
        title=rows["method"].iloc[0],
        xlabel=name[:-1],
        ylabel=f"{metric_title(metric)} from the best",
    )


def against_settings(results: SweepResults, summary: pd.DataFrame, best: pd.DataFrame) -> Figure:
    """For each metric, a panel for each noise, and for each setting that took several values."""
    varied = [
        (name, rows.dropna(subset=name))
        for _, rows in summary.groupby("method", sort=False)
        for name in results.swept
        if rows[name].nunique() > 1
    ]
    caption = (
        "Means over all the images. A setting's curve is the mean over the method's other "
        "settings, minus the curve's own best point."
    )
    metrics, noises = ["psnr", *results.metrics], summary["noise"].unique()
    count = len(metrics) * (len(noises) + len(varied))
    figure, panels = _grid("Quality against each setting", caption, count)
    places = iter(panels)
    for metric in metrics:
        for noise, axes in zip(noises, places, strict=False):
            for method in summary["method"].unique():
                rows = best[(best["noise"] == noise) & (best["method"] == method)]
                axes.plot(rows["sigma"], rows[metric], label=f" {method}")
            sigmas = summary.loc[summary["noise"] == noise, "sigma"].unique()
            axes.set(title=f"Each method at its best, {noise} noise", ylabel=metric_title(metric))
            axes.set(xlabel="sigma" * bool(sigmas.any()), xticks=sigmas[sigmas > 0])
        for (name, rows), axes in zip(varied, places, strict=False):
            _setting(axes, rows, name, metric, metric in results.falling)
    for axes in panels:
        _legend(axes)
    return figure


def _label_points(axes: Any, rows: pd.DataFrame, metric: str) -> None:
    """By what tells a method's variants apart."""
    terms = rows["label"].str.replace(",", "").str.split()
    shared = {name: set.intersection(*map(set, own)) for name, own in terms.groupby(rows["method"])}
    best = rows.sort_values("psnr").drop_duplicates("method", keep="last")
    points = rows[["seconds", metric]]
    for index, row in (rows if len(rows) <= _LABELLED else best).to_dict("index").items():
        text = "\n".join(t for t in terms.to_dict()[index] if t not in shared[row["method"]])
        point = row["seconds"], row[metric]
        label_point(axes, text or row["method"], point, points, fontsize=7.5)


def against_time(results: SweepResults, summary: pd.DataFrame) -> Figure:
    caption = (
        "One point for each variant, as a mean over all the images. Times include adaptation to "
        "the image, but not shared pretraining."
    )
    cases = [(m, *level) for m in ("psnr", *results.metrics) for level in summary.groupby(LEVEL)]
    figure, panels = _grid("Quality against time", caption, len(cases))
    for axes, (metric, level, rows) in zip(panels, cases, strict=True):
        rows = rows.assign(seconds=rows["seconds"].clip(lower=1e-4))
        for method, part in rows.groupby("method", sort=False):
            axes.plot(part["seconds"], part[metric], linestyle="", markersize=6, label=f" {method}")
        axes.set(title=level_name(*level), xlabel="CPU seconds a cell", ylabel=metric_title(metric))
        if rows["n"].any():
            _label_points(axes, rows.dropna(subset="psnr"), metric)
            plain_log_axis(axes)
            axes.set_xlim(rows["seconds"].min() / 2.3, rows["seconds"].max() * 2.3)
        axes.margins(y=0.25)
        _legend(axes)
    return figure


def _titled(name: str, scores: dict[str, float]) -> str:
    first = f"{scores.pop('psnr'):.2f} dB, SSIM {scores.pop('ssim'):.3f}"
    others = (f"{metric} {value:.4g}" for metric, value in scores.items())
    return "\n".join([textwrap.fill(name, 28), first, *others])


def comparison(results: SweepResults) -> Figure:
    metrics, rows = ["psnr", "ssim", *results.metrics], dict[str, dict[str, Any]]()
    cells = results.cells[results.cells["label"].isin(results.leading)]
    by_result = cells.drop_duplicates("result").set_index("result")
    for sample in results.samples:
        if (path := str(sample["result"])) in by_result.index:
            cell: Any = by_result.loc[path]
            clean, noisy, result = sample["crops"]
            level = level_name(cell["noise"], cell["sigma"])
            before = dict(zip(metrics, sample["noisy_scores"], strict=True))
            first = {
                f"{textwrap.fill(cell['image'], 28)}\nclean": clean,
                _titled(level, before): noisy,
            }
            views = rows.setdefault(f"{cell['image']} {level}", first)
            views[_titled(cell["label"], cell[metrics].to_dict())] = result
    caption = "Each image's most detailed square, enlarged. The scores are of the whole image."
    columns, height = max(map(len, rows.values()), default=1), 2.25 + 0.14 * len(metrics)
    size = max(2.1 * columns, 6.5), height * len(rows) + 0.8
    figure = new_figure("Clean, noisy and denoised", caption, size)
    for number, views in enumerate(rows.values()):
        for place, (title, view) in enumerate(views.items(), number * columns + 1):
            axes = figure.add_subplot(len(rows), columns, place)
            axes.imshow(view, vmin=0, vmax=255, interpolation="nearest")
            axes.set_title(title, fontsize=8.5)
            axes.set_axis_off()
    return figure
