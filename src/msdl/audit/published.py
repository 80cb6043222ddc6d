"""A verdict on each row of anybody's printed table, from a sweep's cells."""

import re
from collections.abc import Collection, Sequence
from typing import Any

import pandas as pd

from msdl.audit.cells import TRACED, compared
from msdl.audit.evidence import Evidence


def _plain(name: str) -> str:
    """`K-SVD` is `ksvd`, and `PSNR (dB)` is `psnr`. Spreadsheets turn `01` into `1`."""
    return re.sub(r"[-_\s]|\(db\)$|^0+", "", name.casefold())


def _named(names: pd.Series[str], wanted: str) -> pd.Series[bool]:
    """Exactly, if any is."""
    exact = names == wanted
    return exact if exact.any() else names.map(_plain) == _plain(wanted)


def _cells_of(row: dict[str, Any], cells: pd.DataFrame) -> pd.DataFrame | str:
    """Or why there are none."""
    by_set = _named(cells["set"], row["images"])
    image = re.sub(r"(?i)\.(png|jpe?g|tiff?|bmp|p[gp]m|npy)$", "", row["images"])
    by_entry = _named(cells["entry"], row["method"])
    tests = {
        f"no set or image '{row['images']}'": by_set
        if by_set.any()
        else _named(cells["image"], image),
        f"no method '{row['method']}'": by_entry
        if by_entry.any()
        else _named(cells["method"], row["method"]),
        f"no sigma {row['sigma']:g} for these images": cells["sigma"] == row["sigma"],
        f"no {row['noise']} noise": cells["noise"].eq(row["noise"]) | (not row["noise"]),
        f"no variant '{row['variant']}'": cells["variant"].eq(row["variant"])
        | (not row["variant"]),
    }
    for reason, passed in tests.items():
        if (cells := cells[passed[cells.index]]).empty:
            return f"the sweep has {reason}"
    for column, usual in (("noise", "gaussian"), ("variant", "default")):
        if cells[column].nunique() > 1 and (cells := cells[cells[column] == usual]).empty:
            return f"several cells fit; add a column '{column}' to choose between them"
    return cells.drop_duplicates(["image", "seed"])


def _judge(
    row: dict[str, Any], cells: pd.DataFrame, metrics: Sequence[str], falling: Collection[str]
) -> dict[str, Any]:
    metric = next((name for name in metrics if _plain(name) == _plain(row["metric"])), None)
    found = _cells_of(row, cells) if metric else f"the sweep has no metric '{row['metric']}'"
    if isinstance(found, str) or metric is None:
        return row | {"verdict": "not comparable", "flags": found}
    seeds = found["seed"].nunique()
    spread = Evidence(found, {}).spread(found, metric) if seeds > 1 else 0
    flags = {
        "our images were made grey": found["colour"].eq("made grey").any(),
        "our model learnt from some of these images": found["oracle"].any(),
        "one seed, so the spread over draws is not measured": seeds == 1 and row["sigma"],
    }
    return (
        row
        | compared(
            found.assign(label=found["variant"]), metric, row["printed"], spread, metric in falling
        )
        | {"metric": metric, "noise": found["noise"].iloc[0], "images": row["images"]}
        | {"count": found["image"].nunique(), "flags": "; ".join(k for k, v in flags.items() if v)}
    )


def judge_published(
    printed: list[dict[str, Any]],
    cells: pd.DataFrame,
    metrics: Sequence[str],
    falling: Collection[str],
) -> pd.DataFrame:
    """Every row gets an answer. `metrics` are the user's, and `falling` those best when lowest."""
    judged = [_judge(row, cells, ["psnr", "ssim", *metrics], falling) for row in printed]
    measured = ["ours", "difference", "uncertainty", "verdict", "flags", "count", *TRACED]
    return pd.DataFrame(judged).reindex(columns=[*printed[0], *measured])
