"""Statistics of a sweep's scores. Cells that did not finish have no PSNR, and are left out."""

from collections.abc import Iterator, Sequence
from typing import Any

import pandas as pd

from msdl.audit.intervals import interval

LEVEL = ["noise", "sigma"]
FEWEST_IMAGES = 5  # to say whether a lead is real
_DRAW = ["image", "seed"]
_SETTING = ["method", "variant"]


def summarise(scores: pd.DataFrame, swept: list[str], metrics: Sequence[str] = ()) -> pd.DataFrame:
    rows = []
    for _, group in scores.groupby([*_SETTING, *LEVEL], sort=False):
        cells = group.dropna(subset="psnr").set_index(_DRAW)
        first = group.iloc[0]
        row = first[[*_SETTING, *swept, "sigma"]].to_dict() | {
            "n": len(cells),
            "planned": len(group),
        }
        for metric in ("psnr", "ssim", *metrics):
            row[metric], row[f"{metric}_ci95"] = interval(cells[metric])
            if metric == "ssim":
                row |= {"seconds": cells["seconds"].mean(), "noise": first["noise"]}
        rows.append(row)
    return pd.DataFrame(rows)


def _by_level(scores: pd.DataFrame, metrics: Sequence[str]) -> Iterator[tuple[Any, dict[str, Any]]]:
    """Each metric's finished values, with a row for each draw and a column for each variant."""
    for level, cells in scores.dropna(subset="psnr").groupby(LEVEL):
        yield (
            level,
            {metric: cells.pivot_table(metric, _DRAW, _SETTING, sort=False) for metric in metrics},
        )


def best_settings(scores: pd.DataFrame, metrics: Sequence[str] = ()) -> pd.DataFrame:
    """Each method's best PSNR at each level, on the cells that all its variants finished."""
    rows, names = [], ["psnr", *metrics]
    for (noise, sigma), wide in _by_level(scores, names):
        for method in wide["psnr"].columns.unique("method"):
            if count := len(wide["psnr"][method].dropna()):
                psnr, *others = (
                    wide[m][method].dropna().groupby("image").mean().mean() for m in names
                )
                best = psnr.idxmax()
                rows.append(
                    (method, sigma, best, psnr[best], count, noise, *(v[best] for v in others))
                )
    return pd.DataFrame(
        rows, columns=["method", "sigma", "variant", "psnr", "n", "noise", *metrics]
    )


def paired_differences(
    scores: pd.DataFrame, best: pd.DataFrame, metrics: Sequence[str] = ()
) -> pd.DataFrame:
    """Every variant minus each method's best, on the cells that both finished."""
    rows = []
    for (noise, sigma), wide in _by_level(scores, ["psnr", *metrics]):
        rivals = best.loc[(best["noise"] == noise) & (best["sigma"] == sigma), _SETTING]
        for rival in rivals.itertuples(index=False, name=None):
            for setting in wide["psnr"].columns.drop(rival):
                psnr, *others = ((v[setting] - v[rival]).dropna() for v in wide.values())
                further = (value for other in others for value in interval(other))
                rows.append((*setting, sigma, *rival, len(psnr), *interval(psnr), noise, *further))
    names = ["sigma", "against_method", "against_variant", "n", "psnr_difference", "ci95", "noise"]
    names += [f"{metric}_{part}" for metric in metrics for part in ("difference", "ci95")]
    return pd.DataFrame(rows, columns=[*_SETTING, *names])


def ranking(scores: pd.DataFrame, metrics: Sequence[str] = ()) -> pd.DataFrame:
    """At one level, each method's best variant, best first, on the cells that all finished.

    `behind` is its distance from the first, and `lead` says what the first's lead over it is.
    """
    chosen = scores.merge(best_settings(scores)[_SETTING]).dropna(subset="psnr")
    shared = chosen.groupby(_DRAW)["psnr"].transform("size") == chosen["method"].nunique()
    groups = [cells.set_index(_DRAW) for _, cells in chosen[shared].groupby("method", sort=False)]
    groups.sort(key=lambda cells: -interval(cells["psnr"])[0])
    rows = []
    for cells in groups:
        differences, images = groups[0]["psnr"] - cells["psnr"], len(cells.index.unique("image"))
        behind, half = interval(differences)
        unsure = "too few" if images < FEWEST_IMAGES else "real" if behind > half else "tied"
        rows.append(
            cells.iloc[0][_SETTING].to_dict()
            | {name: interval(cells[name])[0] for name in ("psnr", "ssim", *metrics, "seconds")}
            | {"images": images, "behind": behind, "ci95": half}
            | {"lead": unsure if differences.any() else "identical"}
        )
    return pd.DataFrame(rows)
