from msdl_job import job

from msdl.report.formats import write_csv
from msdl.report.long_tables import long_tables, read_cells

with job(snakemake) as params:
    note, cells = params.pop("note"), read_cells(snakemake.input)
    for path, table in zip(snakemake.output, long_tables(cells, **params), strict=True):
        write_csv(path, table, note)
