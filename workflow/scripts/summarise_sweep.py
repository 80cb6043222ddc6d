from pathlib import Path

from msdl_job import job

from msdl.report.sweep_page import write_sweep
from msdl.report.sweep_results import SweepResults

with job(snakemake) as params:
    results = SweepResults.read(*snakemake.input.cells, snakemake.input.samples, params["groups"])
    write_sweep(Path(snakemake.output.page).parent, results, params["design"])
