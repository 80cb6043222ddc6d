from msdl_job import job

from msdl.dictionaries.examples import Examples
from msdl.dictionaries.model_file import Model
from msdl.study.folders import read_folder
from msdl.study.stages import run_stage

with job(snakemake) as params:
    images, modes = (
        [data for folder in folders for data, _ in read_folder(folder)]
        for folders in (snakemake.input.images, snakemake.input.modes)
    )
    work, examples = params["function"], Examples(images, 0, modes)
    arrays, notes = run_stage("pretrain", work, params["settings"], {}, examples)
    Model(snakemake.wildcards.method, notes["pretrain_settings"], arrays).save(snakemake.output[0])
