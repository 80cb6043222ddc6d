"""What each reading and each part of a method is worth."""

from typing import Any

import numpy as np
import pandas as pd

from msdl.audit.evidence import Evidence
from msdl.audit.intervals import interval

_TEXT = ["name", "method", "kind", "topic", "paper", "ours", "why", "variant", "sigma", "images"]
_MEASURED = ["default_psnr", "variant_psnr", "difference", "low", "high", "share_worse"]
_CREDIT = ["baseline", "idea", "addition"]


def _measured(entry: dict[str, Any], evidence: Evidence) -> list[float]:
    base, other = (
        evidence.cells(entry["method"], entry[key], entry["sigma"], entry["images"])
        for key in ("baseline", "variant")
    )
    if base is None or other is None:
        return [np.nan] * len(_MEASURED)
    before, after = (cells.set_index(["image", "seed"])["psnr"] for cells in (base, other))
    change, half = interval(after - before)
    worse = ((after - before).groupby("image").mean() < 0).mean()
    return [before.mean(), after.mean(), change, change - half, change + half, worse]


def measure_variants(variants: list[dict[str, Any]], evidence: Evidence) -> pd.DataFrame:
    rows = [
        entry
        | dict(zip(_MEASURED, _measured(entry, evidence), strict=True))
        | {"images": "; ".join(entry["images"])}
        for entry in variants
    ]
    return pd.DataFrame(rows, columns=[*_TEXT, *_MEASURED, *_CREDIT])
