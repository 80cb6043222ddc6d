import os
from contextlib import redirect_stdout

from msdl_job import job

# What moved is the whole point, so it goes to the terminal.
with os.fdopen(os.dup(1), "w", 1) as terminal, job(snakemake) as params, redirect_stdout(terminal):
    params["function"](snakemake.params.planned["root"], snakemake.input)
