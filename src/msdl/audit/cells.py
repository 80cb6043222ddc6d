"""A verdict on each printed cell."""

from typing import Any

import numpy as np
import pandas as pd

from msdl.audit.evidence import Evidence, variant_in

TOLERANCES = {"psnr": 0.1, "ssim": 0.005}
TRACED = ("seed", "sha256", "settings", "code", "job", "versions")
_METHOD_FLAGS = {
    "hierarchical": "generic dictionary from Berkeley crops, not Pascal VOC",
    "epll": "prior retrained; the authors' is not available",
    "multiscale-ksvd": "reimplemented from an outline",
}
_IMAGE_FLAGS = {
    ("shen", "bridge"): "bridge is the likely original, not a confirmed one",
    ("chen", "airplane"): "the paper does not say which Airplane",
    ("chen", "cameraman"): "the paper does not say which Cameraman",
}


def verdict(difference: float, uncertainty: float, metric: str, printed: float = 0) -> str:
    """A positive difference is in our favour. A user's metric may be off by 1% of `printed`."""
    if np.isnan(difference):
        return "not comparable"
    if abs(difference) <= max(TOLERANCES.get(metric, abs(printed) / 100), 2 * uncertainty):
        return "matches"
    return "better" if difference > 0 else "worse"


def compared(
    rows: pd.DataFrame, metric: str, printed: float, spread: float, falling: bool = False
) -> dict[str, Any]:
    """Our cells' mean against one printed value, and what it can be traced to."""
    difference = rows[metric].mean() - printed
    # The print is one noise draw too.
    uncertainty = spread * (1 + 1 / rows["seed"].nunique()) ** 0.5
    return {
        "ours": rows[metric].mean(),
        "difference": difference,
        "uncertainty": uncertainty,
        "verdict": verdict(-difference if falling else difference, uncertainty, metric, printed),
        "variant": rows["label"].iloc[0],
    } | {name: "; ".join(map(str, dict.fromkeys(rows[name]))) for name in TRACED}


def _images(cell: Any, evidence: Evidence, printed: pd.DataFrame) -> list[str] | None:
    """The images behind a cell; None if the study's set is not the paper's."""
    if cell.image != "mean":
        return [cell.image]
    twelve = set(printed.query("paper == 'shen' and image != 'mean'")["image"])
    expected = (
        twelve - {"bridge", "fingerprint", "flinstones", "man"} if cell.table == 3 else twelve
    )
    images: list[str] = evidence.design["shen.table3_images" if cell.table == 3 else "shen.images"]
    return images if set(images) == expected else None


def _judge(
    cell: Any, evidence: Evidence, printed: pd.DataFrame, anomalies: pd.DataFrame
) -> dict[str, Any]:
    images, variant = _images(cell, evidence, printed), variant_in(cell.paper, cell.method)
    rows = evidence.cells(cell.method, variant, cell.sigma, images) if images else None
    if images is None or rows is None:
        return {"verdict": "not comparable", "flags": "this study does not compute the cell"}
    flags = [
        _METHOD_FLAGS.get(cell.method),
        *(_IMAGE_FLAGS.get((cell.paper, image)) for image in images),
    ]
    result = compared(rows, cell.metric, cell.printed, evidence.spread(rows, cell.metric))
    if cell.paper == "chen":
        flags.append("the five training images are not named" if variant != "default" else None)
        tried = anomalies[
            (anomalies["image"] == cell.image) & (anomalies["stated_sigma"] == cell.sigma)
        ]
        fitting = tried[tried["fits"]].sort_values("misfit")
        if len(tried) > 1 and fitting.empty:
            result["verdict"] = "not comparable"
            flags.append("no size of this image explains the row")
        elif len(fitting) and cell.sigma != fitting["best_sigma"].iloc[0]:
            best = fitting["best_sigma"].iloc[0]
            flags.append(f"the printed row fits sigma {best:g}")
            result["ours_at_fitted_sigma"] = evidence.mean(
                cell.method, variant, best, images, cell.metric
            )
    return result | {"flags": "; ".join(filter(None, flags)), "images": "; ".join(images)}


def judge_cells(printed: pd.DataFrame, evidence: Evidence, anomalies: pd.DataFrame) -> pd.DataFrame:
    judged = pd.DataFrame(
        [_judge(cell, evidence, printed, anomalies) for cell in printed.itertuples()]
    )
    columns = [
        "ours",
        "difference",
        "uncertainty",
        "verdict",
        "ours_at_fitted_sigma",
        "flags",
        "variant",
        "images",
    ]
    return printed.join(judged.reindex(columns=[*columns, *TRACED]))
