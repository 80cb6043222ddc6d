from msdl_job import job

from msdl.report.long_tables import read_cells

with job(snakemake) as params:
    tabulate, note = params.pop("function"), params.pop("note")
    tabulate(read_cells(snakemake.input), **params).write(*snakemake.output, note)
