"""The parts of a study's scores that claims are judged on."""

from collections.abc import Collection

import pandas as pd

from msdl.audit.evidence import Evidence
from msdl.denoisers.registry import METHODS


def _at_printed_level(rows: pd.DataFrame, printed: pd.DataFrame) -> pd.DataFrame:
    """Shift each rival to its printed mean: the authors speak of the rivals that they ran."""
    keys = ["method", "sigma"]
    means = rows[keys].merge(printed.query("method != 'hierarchical'"), "left")["printed"]
    shift = means.to_numpy() - rows.groupby(keys)["psnr"].transform("mean")
    return rows.assign(psnr_as_printed=rows["psnr"] + shift.fillna(0))


def score_tables(
    evidence: Evidence, printed: pd.DataFrame, variants: Collection[str]
) -> dict[str, pd.DataFrame]:
    """`variants` are all that have a name, so that one left out differs from one mistyped."""
    design, rows = evidence.design, evidence.own_seeds

    def part(key: str, sigmas: list[float]) -> pd.DataFrame:
        return rows[rows["image"].isin(design[key]) & rows["sigma"].isin(sigmas)]

    def as_in_table(number: int, key: str) -> pd.DataFrame:
        table = printed.query(f"paper == 'shen' and table == {number}")
        chosen = part(key, design["shen.sigmas"]).query("variant == 'default'")
        return _at_printed_level(chosen, table.astype({"sigma": chosen["sigma"].dtype}))

    tables = {
        "shen_table2": as_in_table(2, "shen.images"),
        "shen_table3": as_in_table(3, "shen.table3_images"),
        "shen_parts": part("audit.shen_images", [design["audit"]["sigma"]]),
        "chen": part("audit.chen_images", design["chen.sigmas"]),
        "chen_at_ten": part("audit.chen_images", [10]),
        "chen_parts": part("audit.chen_images", [design["audit"]["sigma"]]),
    }
    names = {"method": {*METHODS, *rows["method"]}, "variant": {*variants, *rows["variant"]}}
    kinds = {column: pd.CategoricalDtype(sorted(known)) for column, known in names.items()}
    return {name: table.astype(kinds) for name, table in tables.items()}
