from msdl_job import job

from msdl.report.inputs import read_inputs
from msdl.report.style import save_figure

with job(snakemake) as params:
    draw, note = params.pop("function"), params.pop("note")
    save_figure(draw(**read_inputs(snakemake.input), **params), snakemake.output, note)
