"""The whole audit: its tables, from a study's measurements and the printed values."""

from typing import Any, NamedTuple

import pandas as pd

from msdl.audit.anomalies import closest, explain_rows, protocol_table
from msdl.audit.cells import judge_cells
from msdl.audit.claims import judge_claims
from msdl.audit.evidence import Evidence
from msdl.audit.score_tables import score_tables
from msdl.audit.variants import measure_variants


class Findings(NamedTuple):
    """Each is the CSV file of its name."""

    cells: pd.DataFrame
    claims: pd.DataFrame
    readings: pd.DataFrame
    evidence: pd.DataFrame
    anomalies: pd.DataFrame
    protocols: pd.DataFrame
    variants: pd.DataFrame


def find(
    evidence: Evidence,
    tried: pd.DataFrame,
    measured: dict[str, pd.DataFrame],
    printed: pd.DataFrame,
    claims: list[dict[str, Any]],
    variants: list[dict[str, Any]],
    named: list[str],
    comparable: bool,
) -> Findings:
    """On other images than the papers', there are no verdicts."""
    protocols = protocol_table(tried)
    anomalies = explain_rows(printed, protocols, evidence.design["audit"]["other_sizes"])
    best = closest(anomalies)
    cells = judge_cells(printed, evidence, best[best["fits"].astype(bool)])
    judged = judge_claims(claims, measured | score_tables(evidence, printed, named))
    verdicts = [table if comparable else table[:0] for table in (cells, *judged, anomalies)]
    return Findings._make([*verdicts, protocols, measure_variants(variants, evidence)])
