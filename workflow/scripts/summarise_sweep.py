from pathlib import Path

from msdl_job import job

from msdl.report.sweep_page import write_sweep

with job(snakemake):
    write_sweep(Path(snakemake.output.page).parent, snakemake.config["study"], *snakemake.input)
