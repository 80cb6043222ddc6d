from msdl_job import job

from msdl.report.audit_page import write_audit
from msdl.report.comparisons import panels_of
from msdl.report.inputs import read_inputs

with job(snakemake) as params:
    given = dict(snakemake.input.items())
    verdicts, exhibits = given.pop("verdicts"), given.pop("exhibits")
    viewer = [panels for images in read_inputs(given).values() for panels in panels_of(images)]
    write_audit(snakemake.output[0], verdicts, exhibits, viewer, **params)
