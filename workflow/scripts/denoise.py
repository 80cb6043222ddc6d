from itertools import cycle

from msdl_job import job

from msdl.study.folders import Item, read_folder, write_folder
from msdl.study.stages import run_stage, traced


def denoised(noisy, dictionary):
    notes, model = dictionary.notes | noisy.notes, dictionary.data and dictionary.data.arrays
    made = run_stage(
        "denoise", work, params["settings"], notes, noisy.data, notes["sigma"], model=model
    )
    return traced(made, noisy, dictionary, snakemake)


with job(snakemake) as params:
    work, given = params["function"], snakemake.input
    dictionaries = cycle(read_folder(given.dictionary[0]) if given.dictionary else [Item(None, {})])
    write_folder(
        snakemake.output[0], map(denoised, read_folder(given.noisy), dictionaries, strict=False)
    )
