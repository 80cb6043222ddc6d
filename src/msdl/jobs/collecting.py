"""The study's long tables."""

import json
from typing import Any

import pandas as pd

from msdl.report.formats import write_csv

IDENTITY = ["image", "sigma", "seed", "method", "variant"]
_STAGES = ("decompose", "adapt", "denoise")
_OWN_COLUMNS = {*IDENTITY, "psnr", "ssim", "pixels", "status", "log", "seconds", "note"}


def long_tables(cells: list[dict[str, Any]], settings: dict[str, Any]) -> list[pd.DataFrame]:
    """Return scores, timings and provenance. Each cell holds its score's record."""
    scores, timings, provenance = [], [], []
    for cell in cells:
        identity, record = {key: cell[key] for key in IDENTITY}, cell["score"]
        swept = {
            f"setting_{k}" if k in _OWN_COLUMNS else k: v for k, v in cell.get("swept", {}).items()
        }
        scores.append(
            identity | swept | {key: record.get(key) for key in ("psnr", "ssim", "pixels")}
        )
        seconds = record.get("seconds", {})
        timings.append(
            identity
            | {stage: seconds.get(stage) for stage in _STAGES}
            | {"seconds": sum(seconds.values())}
        )
        trace = {key: cell[key] for key in ("sha256", "code", "job")}
        trace["versions"] = " ".join(
            f"{name}={number}" for name, number in record.get("versions", {}).items()
        )
        provenance.append(
            identity
            | trace
            | {"settings": json.dumps(settings[f"{cell['method']} {cell['variant']}"])}
        )
    long = pd.DataFrame(scores)
    measured = ["psnr", "ssim", "pixels"]
    long = long[[*long.columns.drop(measured), *measured]].astype({"psnr": float, "ssim": float})
    return [
        long.round({"psnr": 4, "ssim": 6}),
        pd.DataFrame(timings).round(4),
        pd.DataFrame(provenance),
    ]


def collect(
    outputs: list[str], cells: list[dict[str, Any]], settings: dict[str, Any], note: str
) -> None:
    for path, table in zip(outputs, long_tables(cells, settings), strict=True):
        write_csv(path, table, note)
