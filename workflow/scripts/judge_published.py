from msdl_job import job

from msdl.audit.published import judge_published
from msdl.report.audit_page import write_published
from msdl.report.formats import write_csv
from msdl.report.sweep_results import SweepResults

with job(snakemake) as params:
    results = SweepResults.read(*snakemake.input.cells, snakemake.input.samples, params["groups"])
    cells = judge_published(params["printed"], results.cells, results.metrics, results.falling)
    write_csv(snakemake.output.cells, cells.round(5), results.note)
    write_published(snakemake.output.page, cells, params["design"], results.note)
