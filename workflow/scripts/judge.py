from pathlib import Path

import pandas as pd
from msdl_job import job

from msdl.audit.evidence import Evidence, by_role
from msdl.audit.findings import find
from msdl.report.formats import read_csv, write_csv
from msdl.report.long_tables import read_cells
from msdl.report.summary import summary
from msdl.runtime.atomic import write_text
from msdl.study.as_typed import read_typed

with job(snakemake) as params:
    given, note = snakemake.input, params.pop("note")
    scores, timings, provenance = map(read_csv, given.cells)
    findings = find(
        Evidence(by_role(scores.merge(timings).merge(provenance)), params.pop("design")),
        tried=by_role(read_cells(given.protocols)),
        measured={Path(file).stem: read_csv(file) for file in given.evidence},
        printed=pd.read_csv(given.printed),
        claims=read_typed(Path(given.claims)),
        **params,
    )
    for path in snakemake.output.verdicts:
        write_csv(path, getattr(findings, Path(path).stem).round(4), note)
    write_text(snakemake.output.summary, summary(findings, note))
