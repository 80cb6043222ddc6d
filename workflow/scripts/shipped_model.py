import shutil

from msdl_job import job

from msdl.runtime.fingerprint import PACKAGE

with job(snakemake) as params:
    shutil.copyfile(PACKAGE / params["model"]["file"], snakemake.output[0])
