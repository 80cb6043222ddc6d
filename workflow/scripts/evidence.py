from msdl_job import job

from msdl.report.inputs import read_inputs
from msdl.runtime.spreadsheets import write_rows
from msdl.runtime.threads import single_threaded_blas

with job(snakemake) as params, single_threaded_blas():
    measure = params.pop("function")
    write_rows(snakemake.output[0], list(measure(**read_inputs(snakemake.input), **params)))
