"""The papers' tables, from scores alone."""

from collections.abc import Sequence

import pandas as pd

from msdl.denoisers.registry import METHODS
from msdl.report.formats import Table


def _title(method: str) -> str:
    return METHODS[method].title if method in METHODS else f"{method} (added; not in the paper)"


def _means(cells: pd.DataFrame, rows: list[str], column: str, metric: str) -> pd.DataFrame:
    """An oracle's score is labelled as one, wherever it lands."""
    long = cells.astype({"sigma": float})
    oracles = long["variant"].str.contains("oracle").groupby(long["method"]).transform("any")
    long["method"] = long["method"].map(_title) + oracles.map({True: ", oracle", False: ""})
    return long.pivot_table(index=rows, columns=column, values=metric, sort=False)


def by_image(cells: pd.DataFrame) -> Table:
    values = _means(cells, ["image"], "sigma", "psnr")
    values = pd.concat([values, values.mean().to_frame("Average").T]).rename_axis("image")
    return Table(
        "Shen et al., Table 1, regenerated: PSNR (dB) of their method by image and sigma.", values
    )


def by_method(
    cells: pd.DataFrame, title: str, images: Sequence[str] = (), with_ssim: bool = False
) -> Table:
    cells = cells[cells["image"].isin(images)] if images else cells
    count = cells["image"].nunique()
    what, values = "PSNR (dB)", _means(cells, ["method"], "sigma", "psnr")
    if not with_ssim:
        caption = (
            f"{title}, regenerated: mean {what} over {count} images by sigma; the best is bold."
        )
        return Table(caption, values, bold=values.round(2) == values.round(2).max())
    both = pd.concat(
        {"psnr": values, "ssim": _means(cells, ["method"], "sigma", "ssim")}, names=["metric"]
    )
    caption = f"{title}: mean {what} and SSIM over {count} images by sigma; the best is bold."
    decimals = pd.Series([2] * len(values) + [4] * len(values))
    return Table(caption, both, decimals, both == both.groupby("metric").transform("max"))


def by_image_and_method(cells: pd.DataFrame, number: int) -> Table:
    metric = "psnr" if number == 1 else "ssim"
    values = _means(cells, ["image", "sigma"], "method", metric)
    values = values.reindex(cells["image"].unique(), level="image")
    what, decimals = ("PSNR (dB)", 2) if metric == "psnr" else ("SSIM", 4)
    caption = (
        f"Chen et al., Table {number}, regenerated: {what}; the best is bold. Learning is on "
        "other, clean images. Figures 7 and 8 learn from the noisy image, so their scores differ."
    )
    shown = values.round(decimals)
    bold = shown.eq(shown.max(axis=1), axis=0)
    return Table(
        caption, values.assign(metric=metric).set_index("metric", append=True), decimals, bold
    )
