"""What each reading and each part of a method is worth."""

from typing import Any

import pandas as pd

from msdl.audit.evidence import Evidence

_TEXT = ("name", "method", "kind", "topic", "paper", "ours", "why")


def measure_variants(variants: list[dict[str, Any]], evidence: Evidence) -> pd.DataFrame:
    rows = []
    for entry in variants:
        base, other = (
            evidence.mean(entry["method"], entry[key], entry["sigma"], entry["images"])
            for key in ("baseline", "variant")
        )
        subset = {
            "variant": entry["variant"],
            "sigma": entry["sigma"],
            "images": "; ".join(entry["images"]),
        }
        measured = {"default_psnr": base, "variant_psnr": other, "difference": other - base}
        rows.append({key: entry.get(key, "") for key in _TEXT} | subset | measured)
    return pd.DataFrame(
        rows,
        columns=[
            *_TEXT,
            "variant",
            "sigma",
            "images",
            "default_psnr",
            "variant_psnr",
            "difference",
        ],
    )
