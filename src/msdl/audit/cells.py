"""A verdict on each printed cell."""

from typing import Any

import numpy as np
import pandas as pd

from msdl.audit.evidence import Evidence, variant_in

TOLERANCES = {"psnr": 0.1, "ssim": 0.005}
OWN_METHODS = {"shen": "hierarchical", "chen": "remd"}
WITNESS_MISS = 0.5  # dB. BM3D has nothing to tune or train, so such a row had another protocol.
TRACED = ("seed", "sha256", "settings", "code", "job", "versions")
_METHOD_FLAGS = {
    "hierarchical": "generic dictionary from Berkeley crops, not Pascal VOC",
    "epll": "prior retrained, as the authors' is not available",
    "multiscale-ksvd": "reimplemented from an outline",
}
_IMAGE_FLAGS = {
    ("shen", "bridge"): "bridge is the likely original, not a confirmed one",
    ("chen", "airplane"): "the paper does not say which Airplane",
    ("chen", "cameraman"): "the paper does not say which Cameraman",
}
_CELL_FLAGS = {("chen", 1, "airplane", 20, "ksvd"): "33.32 may be a misprint of 31.32"}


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


def _role(cell: Any) -> str:
    """Shen's means repeat their own cells, so they are counted apart."""
    if cell.method not in OWN_METHODS.values():
        return "baseline"
    return "average" if cell.image == "mean" else "own"


def _judge(cell: Any, evidence: Evidence, printed: pd.DataFrame) -> dict[str, Any]:
    images, variant = _images(cell, evidence, printed), variant_in(cell.paper, cell.method)
    rows = evidence.cells(cell.method, variant, cell.sigma, images) if images else None
    if images is None or rows is None:
        return {"verdict": "not comparable", "flags": "this study does not compute the cell"}
    flags = [
        _METHOD_FLAGS.get(cell.method),
        "the five training images are not named" * (variant == "chen-table"),
        *(_IMAGE_FLAGS.get((cell.paper, image)) for image in images),
        _CELL_FLAGS.get((cell.paper, cell.table, cell.image, cell.sigma, cell.method)),
    ]
    result = compared(rows, cell.metric, cell.printed, evidence.spread(rows, cell.metric))
    if cell.paper == "chen" and cell.method != "bm3d":
        row = printed.set_index(["paper", "table", "image", "sigma", "method"])["printed"].to_dict()
        witness = row["chen", 1, cell.image, cell.sigma, "bm3d"]
        if abs(evidence.mean("bm3d", "default", cell.sigma, images) - witness) > WITNESS_MISS:
            result["verdict"] = "not comparable"
            flags.append(f"BM3D itself misses this row by over {WITNESS_MISS} dB")
    return result | {"flags": "; ".join(filter(None, flags)), "images": "; ".join(images)}


def _at_fit(cell: Any, fits: pd.DataFrame) -> float:
    """Our score under the protocol that explains the cell's row."""
    fit = fits[(fits["image"] == cell.image) & (fits["stated_sigma"] == cell.sigma)]
    column = f"our_{cell.method}{'_ssim' * (cell.metric == 'ssim')}"
    return fit[column].mean() if cell.paper == "chen" and column in fit else np.nan


def judge_cells(printed: pd.DataFrame, evidence: Evidence, fits: pd.DataFrame) -> pd.DataFrame:
    """`fits` are the rows of Chen's tables that some protocol explains."""
    judged = [
        _judge(cell, evidence, printed)
        | {"ours_at_fitted_sigma": _at_fit(cell, fits), "role": _role(cell)}
        for cell in printed.itertuples()
    ]
    measured = ["ours", "difference", "uncertainty", "verdict", "ours_at_fitted_sigma", "flags"]
    columns = [*measured, "variant", "images", *TRACED, "role"]
    return printed.join(pd.DataFrame(judged, columns=columns))
