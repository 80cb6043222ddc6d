"""What moved between two runs' tables."""

import numpy as np
import pandas as pd

# Other CPUs round differently, which steers greedy coding and learning onto other paths.
PSNR_TOLERANCE = 0.1
SSIM_TOLERANCE = 0.005
_UNCOMPARED = ["figure", "distance", "share_worse", "flags", "code", "job", "versions"]
_OF_A_CLAIM = ["value", "low", "high", "depends_on"]  # in any unit; its verdict is compared
_PROTOCOL = ["noise", "scoring", "training"]
_KEYS = [
    "paper",
    "table",
    "name",
    "image",
    "stated_sigma",
    "side",
    "sigma",
    "seed",
    "method",
    "variant",
    "metric",
]


def _tolerance(table: pd.DataFrame, column: str) -> pd.Series[float]:
    similarity = (
        table.get("metric", pd.Series(column, table.index)).astype(str).str.contains("ssim")
    )
    return pd.Series(np.where(similarity, SSIM_TOLERANCE, PSNR_TOLERANCE), table.index)


def moved(reference: pd.DataFrame, fresh: pd.DataFrame) -> list[str]:
    """Describe each row that came or went, and each value that left its tolerance.

    Times, and verdicts that rest on them, are not compared. A cell's verdict follows from its
    value, so it may flip at a threshold without the cell having moved.
    """
    ignored = _UNCOMPARED + (["verdict"] if "ours" in reference else [])
    ignored += _OF_A_CLAIM if "criterion" in reference else []
    old, new = (t[~t["timed"]] if "timed" in t else t for t in (reference, fresh))
    keys = [key for key in _KEYS if key in old]
    keys += _PROTOCOL if "remd_ssim" in old else []
    if set(old.columns) != set(new.columns):
        return [f"columns differ: {', '.join(sorted(set(old.columns) ^ set(new.columns)))}"]
    both = old.merge(new, "outer", on=keys, suffixes=("", " now"), indicator=True)
    labels = both[keys].astype(object).map(str).agg(" ".join, axis=1)
    lines = [f"{label}: missing now" for label in labels[both["_merge"] == "left_only"]]
    lines += [f"{label}: not in the reference" for label in labels[both["_merge"] == "right_only"]]
    both = both[both["_merge"] == "both"]
    for column in (c for c in old.columns if c not in keys + ignored):
        was, now = both[column], both[f"{column} now"]
        if pd.api.types.is_float_dtype(was) and pd.api.types.is_float_dtype(now):
            same = (was - now).abs() <= _tolerance(both, column)
        else:
            same = was == now
        changed = both.index[~(same | (was.isna() & now.isna()))]
        lines += [f"{labels[row]}, {column}: {was[row]} -> {now[row]}" for row in changed]
    return lines
