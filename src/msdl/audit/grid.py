"""Statistics of a sweep's scores. Cells that did not finish have no PSNR, and are left out."""

import numpy as np
import pandas as pd
from scipy.special import stdtrit

_DRAW = ["image", "seed"]
_SETTING = ["method", "variant"]


def _interval(values: "pd.Series[float]") -> dict[str, float]:
    """Mean and 95% half-width of values indexed by image and seed.

    Seeds of one image are not independent evidence about images, so the interval is over the
    images' means; with one image, it is over its seeds.
    """
    units = values.groupby("image").mean()
    units = units if len(units) > 1 else values
    half = (
        stdtrit(len(units) - 1, 0.975) * units.std() / len(units) ** 0.5
        if len(units) > 1
        else np.nan
    )
    return {"mean": float(units.mean()), "ci95": float(half)}


def summarise(scores: pd.DataFrame, swept: list[str]) -> pd.DataFrame:
    rows = []
    for _, group in scores.groupby([*_SETTING, "sigma"], sort=False):
        cells = group.dropna(subset="psnr").set_index(_DRAW)
        row = group.iloc[0][[*_SETTING, *swept, "sigma"]].to_dict() | {
            "n": len(cells),
            "planned": len(group),
        }
        for metric in ("psnr", "ssim"):
            interval = _interval(cells[metric])
            row |= {metric: interval["mean"], f"{metric}_ci95": interval["ci95"]}
        rows.append(row | {"seconds": cells["seconds"].mean()})
    return pd.DataFrame(rows)


def _by_sigma(scores: pd.DataFrame) -> dict[object, pd.DataFrame]:
    groups = scores.dropna(subset="psnr").groupby("sigma")
    return {
        sigma: g.pivot_table(index=_DRAW, columns=_SETTING, values="psnr", sort=False)
        for sigma, g in groups
    }


def best_settings(scores: pd.DataFrame) -> pd.DataFrame:
    """Each method's best variant at each sigma, on the cells that all its variants finished."""
    rows = []
    for sigma, wide in _by_sigma(scores).items():
        for method in wide.columns.unique("method"):
            if len(common := wide.loc[:, method].dropna()):
                means = common.groupby("image").mean().mean()
                rows.append((method, sigma, means.idxmax(), means.max(), len(common)))
    return pd.DataFrame(rows, columns=["method", "sigma", "variant", "psnr", "n"])


def paired_differences(scores: pd.DataFrame, best: pd.DataFrame) -> pd.DataFrame:
    """Every variant minus each method's best, on the cells that both finished."""
    rows = []
    for sigma, wide in _by_sigma(scores).items():
        for rival in best.loc[best["sigma"] == sigma, _SETTING].itertuples(index=False, name=None):
            for setting in wide.columns.drop(rival):
                differences = (wide[setting] - wide[rival]).dropna()
                rows.append(
                    (*setting, sigma, *rival, len(differences), *_interval(differences).values())
                )
    names = ["sigma", "against_method", "against_variant", "n", "psnr_difference", "ci95"]
    return pd.DataFrame(rows, columns=[*_SETTING, *names])
