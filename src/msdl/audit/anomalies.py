"""Which protocol, if any, explains each printed row of Chen et al.'s Tables 1 and 2."""

from collections.abc import Iterator
from typing import Any

import numpy as np
import pandas as pd

from msdl.audit.cells import TOLERANCES
from msdl.runtime.arrays import Array

CHANCE = 0.05
PROTOCOL = ["image", "side", "noise", "sigma", "scoring", "training"]
# Methods that we reproduce elsewhere, so that a misfit lies with the row.
_WITNESSED = [f"{method}{metric}" for metric in ("", "_ssim") for method in ("bm3d", "ksvd")]
_SHOWN = [*_WITNESSED, "remd", "remd_ssim"]
_UNITS = np.repeat([TOLERANCES["psnr"], TOLERANCES["ssim"]], 2)
_MADE_UP, _MADE_UP_ERROR = 2000, 5  # rows, and their standard error in those units
_TRAININGS = {"chen-table": "stand-ins", "chen-classic": "classic", "chen-oracle": "oracle"}
_COLUMNS = ["image", "stated_sigma", "side", "best_sigma", "misfit", "fits"]


def _scorings(cells: pd.DataFrame) -> Iterator[pd.DataFrame]:
    """Wang's ssim.m halves an image of 384 pixels a side or more; a PSNR might follow suit."""
    halved = cells.assign(ssim=cells["ssim_halved"])
    yield cells.assign(scoring="whole")
    yield halved[cells["side"] >= 384].assign(scoring="SSIM halved")
    yield halved.assign(psnr=cells["psnr_halved"], scoring="halved")


def protocol_table(cells: pd.DataFrame) -> pd.DataFrame:
    """A row for each protocol, with each method's PSNR and SSIM under it."""
    scored = pd.concat(_scorings(cells.assign(side=np.sqrt(cells["pixels"]).round().astype(int))))
    untrained = scored["variant"] == "default"
    trained = scored[~untrained].assign(training=lambda rows: rows["variant"].map(_TRAININGS))
    shared = scored[untrained].merge(trained["training"].drop_duplicates(), "cross")
    wide = pd.concat([shared, trained]).pivot_table(["psnr", "ssim"], PROTOCOL, "method")
    both = pd.DataFrame(wide["psnr"]).join(wide["ssim"].add_suffix("_ssim"))
    return both[_SHOWN].dropna().reset_index()


def _distances(rows: Array, protocols: pd.DataFrame) -> Array:
    """RMS over the witnesses' four scores, in tolerances; by row and protocol."""
    errors = (rows[:, None] - protocols[_WITNESSED].to_numpy()) / _UNITS
    return np.asarray(np.sqrt(np.mean(errors**2, axis=2)))


def _made_up(protocols: pd.DataFrame) -> Array:
    """Rows that look plausible and follow no protocol: any noise level, and errors on top."""
    usual = protocols.query("noise == 'gaussian' and scoring == 'whole'")
    curve, random = usual.groupby("sigma")[_WITNESSED].mean(), np.random.default_rng(0)
    known = np.log(curve.index.to_numpy())
    levels = random.uniform(known.min(), known.max(), _MADE_UP)
    rows = np.transpose([np.interp(levels, known, curve[name]) for name in _WITNESSED])
    return np.asarray(random.normal(rows, _MADE_UP_ERROR * _UNITS))


def _explain(printed: dict[str, float], tried: pd.DataFrame) -> Iterator[dict[str, Any]]:
    """The closest protocol at each size, and how often a made-up row comes as close to any."""
    row = np.array([printed[name] for name in _WITNESSED])
    luck = _distances(_made_up(tried), tried).min(axis=1)
    ranked = tried.assign(distance=_distances(row[None], tried)[0]).sort_values("distance")
    for best in ranked.drop_duplicates("image").sort_index().to_dict("records"):
        squares = (row - [best[name] for name in _WITNESSED]) ** 2
        chance = np.mean(luck <= best["distance"])
        yield (
            {"side": best["side"], "best_sigma": best["sigma"], "fits": chance < CHANCE}
            | {"misfit": squares[:2].mean() ** 0.5, "ssim_misfit": squares[2:].mean() ** 0.5}
            | {key: best[key] for key in ("noise", "scoring", "training", "distance")}
            | {"chance": chance, "protocols": len(tried)}
            | {f"printed_{name}": printed.get(name) for name in _SHOWN}
            | {f"our_{name}": best[name] for name in _SHOWN}
        )


def explain_rows(
    printed: pd.DataFrame, protocols: pd.DataFrame, other_sizes: list[tuple[str, str]]
) -> pd.DataFrame:
    """One row for each printed row and size of its image."""
    found = []
    for (image, stated), cells in printed.query("paper == 'chen'").groupby(
        ["image", "sigma"], sort=False
    ):
        names = cells["method"] + cells["metric"].map({"psnr": "", "ssim": "_ssim"})
        sizes = [image, *(other for usual, other in other_sizes if usual == image)]
        plausible = (protocols["noise"] == "gaussian") | (protocols["sigma"] == stated)
        if len(tried := protocols[protocols["image"].isin(sizes) & plausible]):
            explained = _explain(dict(zip(names, cells["printed"], strict=True)), tried)
            found += [{"image": image, "stated_sigma": stated} | row for row in explained]
    table = pd.DataFrame(found)
    return table.reindex(columns=[*dict.fromkeys([*_COLUMNS, *table.columns])])


def closest(anomalies: pd.DataFrame) -> pd.DataFrame:
    """Of each printed row, the better size."""
    ranked = anomalies.sort_values("distance") if len(anomalies) else anomalies
    return ranked.drop_duplicates(["image", "stated_sigma"]).sort_index()
