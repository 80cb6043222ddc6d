import numpy as np
from msdl_job import job

from msdl.report.inputs import read_inputs
from msdl.runtime.archives import write_arrays
from msdl.runtime.threads import single_threaded_blas

with job(snakemake) as params:
    measure = params.pop("function")
    with single_threaded_blas():
        measured = measure(**read_inputs(snakemake.input), **params)
    write_arrays(snakemake.output[0], {name: np.asarray(value) for name, value in measured.items()})
