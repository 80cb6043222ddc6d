"""The audit's two jobs: the verdicts, and the page."""

import io
from pathlib import Path
from typing import Any

import pandas as pd

from msdl.audit.anomalies import explain_rows
from msdl.audit.cells import judge_cells
from msdl.audit.claims import Tests, judge_claims
from msdl.audit.evidence import Evidence
from msdl.audit.variants import measure_variants
from msdl.report.formats import read_csv, write_csv
from msdl.report.summary import NO_VERDICTS, findings, summary
from msdl.runtime.arrays import Arrays
from msdl.runtime.atomic import write_text


def judge(
    outputs: list[str],
    scores: str,
    timings: str,
    provenance: str,
    printed: str,
    claims: list[dict[str, Any]],
    experiments: dict[str, Arrays],
    variants: list[dict[str, Any]],
    design: dict[str, Any],
    note: str,
) -> None:
    """With a `note`, the images are not the papers', and nothing is compared with print."""
    evidence = Evidence(
        read_csv(scores).merge(read_csv(timings)).merge(read_csv(provenance)), experiments, design
    )
    in_print = pd.read_csv(io.StringIO(printed))
    anomalies = explain_rows(in_print, evidence)
    cells, worth = judge_cells(in_print, evidence, anomalies), measure_variants(variants, evidence)
    judged = judge_claims(claims, Tests(evidence, cells, worth))
    if note:
        cells, judged, anomalies = cells[:0], judged[:0], anomalies[:0]
    for path, table in zip(outputs, (cells, judged, anomalies, worth), strict=False):
        write_csv(path, table.round(4), note)
    headline = f"{note} {NO_VERDICTS}\n" if note else findings(cells, judged, anomalies, worth)
    write_text(outputs[-1], summary(headline, judged))


def publish(
    outputs: list[str],
    study: str,
    verdicts: list[str],
    exhibits: list[str],
    viewer: list[dict[str, Any]],
    note: str,
    templates: str,
) -> None:
    """`templates` is here to rerun the job when they change."""
    from msdl.report.pages import viewer_images, write_page

    cells, claims, anomalies, variants = map(read_csv, verdicts[:4])
    write_page(
        outputs[0],
        "audit.html",
        study=study,
        note=note,
        headline=f"{note} {NO_VERDICTS}" if note else findings(cells, claims, anomalies, variants),
        cells=cells.astype(object)
        .where(cells.notna(), None)
        .assign(number=cells.index)
        .to_dict("records"),
        claims=claims.to_dict("records"),
        anomalies=anomalies.to_dict("records"),
        variants=variants.to_dict("records"),
        tables=[
            Path(file).read_text(encoding="utf-8") for file in exhibits if file.endswith(".md")
        ],
        figures=[Path(file) for file in exhibits if file.endswith(".png")],
        viewer=[viewer_images(panels) for panels in viewer],
    )
