from msdl_job import job

from msdl.study.folders import Item, read_folder, write_folder
from msdl.study.stages import run_stage


def decomposed(image, notes):
    arrays, notes = run_stage("decompose", work, params["settings"], notes, image, notes["sigma"])
    return Item(
        arrays.pop("modes"), notes | {name: array.tolist() for name, array in arrays.items()}
    )


with job(snakemake) as params:
    work, images = params["function"], read_folder(snakemake.input.images)
    write_folder(snakemake.output[0], (decomposed(*item) for item in images))
