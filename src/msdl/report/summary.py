"""The audit's findings in Markdown. Every number comes from its tables."""

import pandas as pd

from msdl.report.formats import markdown_table, markdown_text

_PAPERS = {"shen": ("Shen et al.", "hierarchical"), "chen": ("Chen et al.", "remd")}
_CELL_VERDICTS = {
    "matches": "Printed cells that we match",
    "better": "Cells where ours is better",
    "worse": "Cells where ours is worse",
    "not comparable": "Cells that are not comparable",
}
_CLAIM_VERDICTS = {
    "holds": "Claims that hold",
    "fails": "Claims that fail",
    "undecided": "Undecided claims",
}
_NO_VERDICTS = "Comparison with print does not apply, so this audit gives no verdicts."


def _span(values: "pd.Series[float]") -> str:
    return (
        f"{values.min():+.2f} to {values.max():+.2f} dB" if values.notna().any() else "not computed"
    )


def _own_method(paper: str, cells: pd.DataFrame, variants: pd.DataFrame) -> str:
    name, method = _PAPERS[paper]
    own = cells[(cells["paper"] == paper) & (cells["table"] == 1) & (cells["method"] == method)]
    if paper == "shen":
        line = (
            "the means over the images are "
            f"{_span(own.loc[own['image'] == 'mean', 'difference'])} from print."
        )
    else:
        own = own[own["verdict"] != "not comparable"]
        line = f"the comparable PSNRs are {_span(own['difference'])} from print."
        at_ten = own[own["flags"].str.contains(r"fits sigma 10\b", na=False)]
        refitted = at_ten["ours_at_fitted_sigma"] - at_ten["printed"]
        if refitted.notna().any():
            line += (
                f" The {refitted.count()} whose rows fit sigma 10 (below) are, at that level, "
                f"{_span(refitted)} from print."
            )
    for literal in variants[
        (variants["kind"] == "literal") & (variants["method"] == method)
    ].itertuples():
        line += (
            f" Read literally, the method scores {literal.variant_psnr:.2f} dB where our reading "
            f"scores {literal.default_psnr:.2f} dB (on the audit's subset, sigma "
            f"{literal.sigma:g})."
        )
    return f"- **{name}**, their own method: {line}"


def _anomalies(cells: pd.DataFrame, anomalies: pd.DataFrame) -> list[str]:
    lines = []
    best = anomalies.sort_values("misfit").drop_duplicates(["image", "stated_sigma"]).sort_index()
    moved = best[best["fits"] & (best["best_sigma"] != best["stated_sigma"])]
    for (stated, fitted), rows in moved.groupby(["stated_sigma", "best_sigma"]):
        lines.append(
            f"- Chen's rows labelled sigma {stated:g} for {', '.join(rows['image'])} agree with "
            f"BM3D and K-SVD at sigma {fitted:g}, within {rows['misfit'].max():.2f} dB RMS."
        )
    rivals = anomalies.drop(best.index).query("fits and best_sigma == stated_sigma")
    for rival in rivals.to_dict("records"):
        lines.append(
            f"- The row for {rival['image']} also fits its stated sigma {rival['stated_sigma']:g} "
            f"if the image is {rival['side']} pixels a side ({rival['misfit']:.2f} dB RMS)."
        )
    if len(unfit := best[~best["fits"].astype(bool)]):
        listed = ", ".join(
            f"{r.image} at sigma {r.stated_sigma:g} ({r.misfit:.2f} dB)" for r in unfit.itertuples()
        )
        lines.append(f"- No noise level or size that we tried explains Chen's rows for {listed}.")
    printed = cells.query("paper == 'shen' and table == 2").pivot_table(
        index="sigma", columns="method", values="printed"
    )
    for sigma, row in printed.drop(columns="bm3d").iterrows():
        if (leader := row.idxmax()) != "hierarchical":
            lines.append(
                f"- Shen's own Table 2 has {str(leader).upper()} ahead of their method at sigma "
                f"{sigma:g} ({row.max():.2f} against {row['hierarchical']:.2f} dB)."
            )
    return lines


def headline(
    note: str,
    cells: pd.DataFrame,
    claims: pd.DataFrame,
    anomalies: pd.DataFrame,
    variants: pd.DataFrame,
) -> str:
    if cells.empty:
        return f"{markdown_text(note)} {_NO_VERDICTS}\n"

    def counts(table: pd.DataFrame, verdict: str) -> list[str]:
        papers = table.loc[table["verdict"] == verdict, "paper"]
        return [str((papers == paper).sum()) for paper in _PAPERS]

    rows = [[label, *counts(cells, verdict)] for verdict, label in _CELL_VERDICTS.items()]
    rows += [[label, *counts(claims, verdict)] for verdict, label in _CLAIM_VERDICTS.items()]
    header = ["", *(name for name, _ in _PAPERS.values())]
    lines = [_own_method(paper, cells, variants) for paper in _PAPERS] + _anomalies(
        cells, anomalies
    )
    warning = f"**{markdown_text(note)}**\n\n" if note else ""
    return f"{warning}{markdown_table(header, rows)}\n" + "\n".join(lines) + "\n"


def summary(findings: str, claims: pd.DataFrame) -> str:
    columns = ["paper", "section", "claim", "verdict", "figure"]
    rows = [[markdown_text(str(value)) for value in row] for row in claims[columns].to_numpy()]
    listing = (
        f"\n## Claims\n\n{markdown_table([c.title() for c in columns], rows, len(columns))}"
        if rows
        else ""
    )
    return f"# Audit\n\n{findings}{listing}"
