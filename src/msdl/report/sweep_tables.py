"""A sweep's tables for a paper. A mean is given only once all its cells are done."""

import pandas as pd

from msdl.report.formats import Table
from msdl.report.sweep_results import SweepResults, level_name, metric_title


def _table(results: SweepResults, what: str, means: dict[str, pd.DataFrame], axis: int) -> Table:
    """The best along `axis` is bold."""
    shown, bold, places = {}, [], []
    for metric, values in means.items():
        rounded = values.round(decimals := 2 if metric == "psnr" else 4)
        signed = -rounded if metric in results.falling else rounded
        bold.append(signed == signed.apply(lambda line: 0 * line + line.max(), axis=axis))  # type: ignore[call-overload]
        shown[metric_title(metric)] = values
        places += [decimals] * len(values)
    lowest = "".join(f" For {name}, lower is better." for name in sorted(results.falling))
    caption = f"{what}; the best is bold.{lowest}"
    return Table(caption, pd.concat(shown, names=["metric"]), pd.Series(places), pd.concat(bold))


def _mean(values: pd.Series[float]) -> float:
    return float(values.mean(skipna=False))


def by_set(results: SweepResults) -> Table:
    parts = {
        (f"{images}, {noise}", f"{sigma:g}" if sigma else "noise"): part.groupby(
            "label", sort=False
        )
        for (images, noise, sigma), part in results.conditions(results.cells)
    }
    means = {
        metric: pd.DataFrame({name: part[metric].agg(_mean) for name, part in parts.items()})
        .reindex(results.cells["label"].unique())
        .rename_axis("method")
        for metric in ("psnr", "ssim", *results.metrics)
    }
    return _table(results, "Mean scores by set of images, noise and sigma", means, 0)


def by_image(results: SweepResults) -> Table:
    cells = pd.concat(part for _, part in results.conditions(results.cells))
    cells = cells[cells["label"].isin(results.leading)]
    cells = cells.assign(noise=list(map(level_name, cells["noise"], cells["sigma"], strict=True)))
    rows = pd.MultiIndex.from_frame(cells[["noise", "image"]].drop_duplicates())
    means = {}
    for metric in ("psnr", "ssim", *results.metrics):
        draws = cells.groupby(["noise", "image", "label"])[metric]
        whole = draws.mean().where(draws.count() == draws.size())
        means[metric] = whole.unstack().reindex(index=rows, columns=results.leading)
    return _table(results, "Scores by image, as means over the seeds", means, 1)
