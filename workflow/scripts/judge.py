from pathlib import Path

import pandas as pd
from msdl_job import job

from msdl.audit.anomalies import explain_rows
from msdl.audit.cells import judge_cells
from msdl.audit.claims import Tests, judge_claims
from msdl.audit.evidence import Evidence, by_role
from msdl.audit.variants import measure_variants
from msdl.report.formats import read_csv, write_csv
from msdl.report.summary import headline, summary
from msdl.runtime.archives import read_arrays
from msdl.runtime.atomic import write_text
from msdl.study.as_typed import read_typed

with job(snakemake) as params:
    given, note = snakemake.input, params["note"]
    scores, timings, provenance = map(read_csv, given.cells)
    experiments = {Path(file).stem: read_arrays(file) for file in given.experiments}
    evidence = Evidence(
        by_role(scores.merge(timings).merge(provenance)), experiments, params["design"]
    )
    printed = pd.read_csv(given.printed)
    anomalies = explain_rows(printed, evidence)
    cells = judge_cells(printed, evidence, anomalies)
    worth = measure_variants(params["variants"], evidence)
    claims = judge_claims(read_typed(Path(given.claims)), Tests(evidence, cells, worth))
    if not params["comparable"]:
        cells, claims, anomalies = cells[:0], claims[:0], anomalies[:0]
    for path, table in zip(
        snakemake.output.verdicts, (cells, claims, anomalies, worth), strict=True
    ):
        write_csv(path, table.round(4), note)
    findings = headline(note, cells, claims, anomalies, worth)
    write_text(snakemake.output.summary, summary(findings, claims))
